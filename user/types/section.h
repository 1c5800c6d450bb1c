/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_TYPES_SECTION_H
#define KC2C_TYPES_SECTION_H

#include <gelf.h>

/* The bytes of a section, or NULL if it is missing or empty. */
const Elf_Data *section_data(Elf *elf, const char *name);

#endif
