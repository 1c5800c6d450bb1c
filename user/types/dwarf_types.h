/* SPDX-License-Identifier: GPL-2.0 */
/* Types from DWARF. They last as long as their pool, and need the Dwarf until then. */
#ifndef KC2C_TYPES_DWARF_TYPES_H
#define KC2C_TYPES_DWARF_TYPES_H

#include <elfutils/libdw.h>

#include "types/ctype.h"

struct dwarf_types {
	struct ctype_pool pool;
	VEC(Dwarf_Die) records; /* a record's ref leads here */
	struct map record_of;
};

void dwarf_types_init(struct dwarf_types *types);
void dwarf_types_free(struct dwarf_types *types);

/* The type of a variable. */
struct ctype *dwarf_type_of(struct dwarf_types *types, Dwarf_Die *die);

/* As declared, or 0. */
u32 dwarf_alignment_of(Dwarf_Die *die);

/* The struct with this tag, as the source file of the code at @addr has it, or NULL. */
struct ctype *dwarf_struct_near(struct dwarf_types *types, Dwarf *dwarf, u64 addr, const char *tag);

#endif
