/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel that is running. Each fact is read on first use and then kept. */
#ifndef KC2C_SYMBOLS_RUNNING_H
#define KC2C_SYMBOLS_RUNNING_H

#include "symbols/listing.h"

/* NULL if the addresses are hidden. Any part of /proc/kallsyms but its head is slow to read. */
const struct symtab *running_kallsyms(enum listing_part part);

/* "" if unknown. */
const char *running_build_id(void);
/* That of a loaded module, read anew each time, or NULL. The caller frees it. */
char *running_module_build_id(const char *module);

#endif
