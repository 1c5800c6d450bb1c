// SPDX-License-Identifier: GPL-2.0
#include "symbols/section.h"

#include <string.h>

const char *section_next(Elf *elf, Elf_Scn **section, GElf_Shdr *header)
{
	size_t names;

	*section = elf_nextscn(elf, *section);
	if (!gelf_getshdr(*section, header) || elf_getshdrstrndx(elf, &names))
		return NULL;
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

Elf_Scn *section_find(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	for (const char *next; (next = section_next(elf, &section, header));)
		if (!strcmp(next, name))
			return section;
	return NULL;
}

const Elf_Data *section_data(Elf *elf, const char *name)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_getdata(section_find(elf, name, &header), NULL);

	return data && data->d_buf && data->d_size ? data : NULL;
}
