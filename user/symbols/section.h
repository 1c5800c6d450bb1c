/* SPDX-License-Identifier: GPL-2.0 */
/* The sections of an ELF file, by name. */
#ifndef KC2C_SYMBOLS_SECTION_H
#define KC2C_SYMBOLS_SECTION_H

#include <gelf.h>

/* Steps from *@section, NULL at first. Returns the next one's name, or NULL at the end. */
const char *section_next(Elf *elf, Elf_Scn **section, GElf_Shdr *header);

/* NULL if it is missing. */
Elf_Scn *section_find(Elf *elf, const char *name, GElf_Shdr *header);

/* Its bytes, or NULL if it is missing or empty. */
const Elf_Data *section_data(Elf *elf, const char *name);

#endif
