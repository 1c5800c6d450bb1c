/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_TYPES_DWARF_VARIABLES_H
#define KC2C_TYPES_DWARF_VARIABLES_H

#include <elfutils/libdw.h>

#include "util/base.h"

struct dwarf_variable {
	u64 addr; /* where it starts, in the file */
	u64 size; /* that it cannot exceed */
	bool found;
	Dwarf_Die die;
};

/* Finds the entries of some variables, whose addresses all differ. */
void dwarf_find_variables(Dwarf *dwarf, struct dwarf_variable *variables, u32 count);

#endif
