/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the names of one table on the kernel addresses of a profile. */
#ifndef KC2C_SYMBOLS_KERNEL_H
#define KC2C_SYMBOLS_KERNEL_H

#include "symbols/resolver.h"

/* Which of a table's symbols hold for the recording. */
enum kernel_scope {
	SCOPE_VMLINUX,
	SCOPE_MAPPED_MODULES, /* and those of modules that perf saw at the same address */
	SCOPE_ALL,
	SCOPE_PERCPU, /* per-CPU variables alone, with those of modules */
};

/* An address that @symtab does not hold keeps the name that it has. */
void kernel_apply(struct resolver *resolver, const struct symtab *symtab, u64 slide,
		  enum kernel_scope scope);

/* A module's name, from the path of its file or from "[name]". */
void module_name_of(const char *path, char name[KC2C_MODULE_LEN]);

/* Gives a binary to the codes that no table named. */
void kernel_fill_gaps(struct resolver *resolver);

#endif
