/* SPDX-License-Identifier: GPL-2.0 */
/* Symbol tables that are kept as text. Each call fills an empty table, or leaves it empty. */
#ifndef KC2C_SYMBOLS_LISTING_H
#define KC2C_SYMBOLS_LISTING_H

#include "symbols/symtab.h"

enum listing_part {
	LISTING_WHOLE,
	/*
	 * Up to a little after _stext, since the kernel formats /proc/kallsyms as it is
	 * read and the whole takes long. Zero-based per-CPU variables come before that.
	 */
	LISTING_HEAD,
	/* Per-CPU variables and the variables of modules. Other sizes span what was left out. */
	LISTING_RARE_VARIABLES,
};

/* System.map or kallsyms. A stub, or one with hidden addresses, gives -ENODATA. */
int listing_read_kernel(const char *path, enum listing_part part, struct symtab *symtab);

/* The same from a string, which @symtab takes over. @path is for errors. */
int listing_parse_kernel(char *text, const char *path, struct symtab *symtab);

/* A JIT compiler's perf-PID.map. */
int listing_read_jit(const char *path, struct symtab *symtab);

#endif
