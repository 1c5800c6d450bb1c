/* SPDX-License-Identifier: GPL-2.0 */
/* A table from addresses to symbols, whichever file they came from. */
#ifndef KC2C_SYMBOLS_SYMTAB_H
#define KC2C_SYMBOLS_SYMTAB_H

#include "util/vec.h"

struct symbol {
	u64 start;
	u64 size; /* 0 asks symtab_finish() to work it out */
	u64 reach; /* the highest end of this symbol and those before it */
	const char *name;
	const char *module; /* NULL outside a kernel module */
	char type; /* as nm prints it, or 0 if unknown */
};

/* What it means when several symbols hold an address. */
enum symtab_overlap {
	SYMTAB_ALIASES, /* all are right: take the innermost, by its natural name */
	SYMTAB_RIVALS, /* each was right for a while: take none */
	SYMTAB_LATEST, /* each replaced those whose names come before it in @text */
};

/* All zeroes is empty. */
struct symtab {
	VEC(struct symbol) symbols;
	enum symtab_overlap overlap;
	char *text; /* if the names lie in memory of the table's own */
	/* Modules' per-CPU variables, whose addresses may fall within vmlinux. Or NULL. */
	struct symtab *module_percpu;
};

/* Call it between the last change to @symtab->symbols and the first look-up. */
void symtab_finish(struct symtab *symtab);
void symtab_free(struct symtab *symtab);

const struct symbol *symtab_find(const struct symtab *symtab, u64 addr);
/* The index of the first symbol that starts after @addr. */
u32 symtab_after(const struct symtab *symtab, u64 addr);

/* Takes linear time. NULL unless the name stands for exactly one address. */
const struct symbol *symtab_find_name(const struct symtab *symtab, const char *name);

/* Whether it marks a place, such as the end of a section, and holds no data. */
bool symbol_is_marker(const struct symbol *symbol);
bool symbol_may_be_code(const struct symbol *symbol);

/* Zero-based per-CPU variables do not move with the kernel. */
static inline u64 slide_at(u64 addr, u64 slide)
{
	return kc2c_is_kernel(addr) ? slide : 0;
}

#endif
