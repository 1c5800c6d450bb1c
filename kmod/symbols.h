/* SPDX-License-Identifier: GPL-2.0 */
/* What kallsyms says of the addresses in a summary. */
#ifndef KC2C_SYMBOLS_H
#define KC2C_SYMBOLS_H

#include <linux/module.h>

#include <kc2c/summary.h>
#include <uapi/kc2c_owner.h>

/* All zeroes is empty. */
struct kc2c_symbols {
	struct kc2c_symbol *items;
	u32 len;
	u32 capacity;
};

/* Where to look for addresses. */
struct kc2c_symbol_query {
	const struct kc2c_site *sites;
	u32 nr_sites;
	const struct kc2c_owner *owners;
	const u64 *frames;
	u32 nr_frames;
	u32 line_size;
	/* If set, only the addresses in this module count. */
	const struct module *module;
	bool init_only;
};

/* Adds the symbols of all code, and of every global on a line that has one. May sleep. */
int kc2c_symbols_add(struct kc2c_symbols *symbols, const struct kc2c_symbol_query *query);
/* Returns how many symbols hold @addr, 0 or 1, or -ENOMEM. May sleep. */
int kc2c_symbols_find(u64 addr, struct kc2c_symbol *symbol);
int kc2c_symbols_append(struct kc2c_symbols *symbols, const struct kc2c_symbols *more);
void kc2c_symbols_free(struct kc2c_symbols *symbols);

#endif
