/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel that is running. Each fact is read on first use and then kept. */
#ifndef KC2C_SYMBOLS_RUNNING_H
#define KC2C_SYMBOLS_RUNNING_H

#include "symbols/symtab.h"

/* All of /proc/kallsyms, which is slow to read. NULL if its addresses are hidden. */
const struct symtab *running_kallsyms(void);
/* Its start, up to a little past _stext. NULL likewise. */
const struct symtab *running_kallsyms_head(void);

/* "" if unknown. */
const char *running_build_id(void);
/* The same for a loaded module, read anew each time. The caller frees it. */
char *running_module_build_id(const char *module);

#endif
