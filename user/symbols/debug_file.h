/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_SYMBOLS_DEBUG_FILE_H
#define KC2C_SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdwfl.h>

/* Finds the separate debug file of an image: a find_debuginfo of Dwfl_Callbacks. */
int debug_file_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    const char *path, const char *link, GElf_Word crc, char **found);

#endif
