// SPDX-License-Identifier: GPL-2.0
#include "symbols/symtab.h"

#include <ctype.h>

#include "symbols/patterns.h"

#define MODULE_PAGE 4096ULL

bool symbol_is_marker(const struct symbol *symbol)
{
	/* Lock class keys, which are empty without lockdep, and those of the linker scripts. */
	static const char *const markers[] = {
		"__key.*",	  "__start_*",	"__stop_*", "__end_*", "__brk_base", "__brk_limit",
		"__per_cpu_load", "_text",	"_stext",   "_etext",  "_sdata",     "_edata",
		"_sinittext",	  "_einittext", "_end",	    NULL
	};
	static const char *const endings[] = { "_start", "_end", "_begin", "_stop", NULL };
	const char *name = symbol->name;

	if (name[0] != '_')
		return false;
	return matches_any(name, markers) ||
	       (name[1] == '_' && matches_any(strrchr(name, '_'), endings));
}

bool symbol_may_be_code(const struct symbol *symbol)
{
	return !symbol->type || strchr("tTwW", symbol->type);
}

/* Lower is more natural. As in kallsyms, markers and underscores count against a name. */
static u64 alias_rank(const struct symbol *symbol)
{
	const char *name = symbol->name;
	const bool old_version = strchr(name, '@') && !strstr(name, "@@");
	const bool weak = tolower((unsigned char)symbol->type) == 'w';

	return (u64)symbol_is_marker(symbol) << 50 | (u64)old_version << 49 |
	       min(strspn(name, "_"), 255UL) << 41 | (u64)weak << 40 | strcspn(name, "@");
}

static bool is_better_alias(const struct symbol *a, const struct symbol *b)
{
	return (kc2c_cmp(alias_rank(a), alias_rank(b)) ?: strcmp(a->name, b->name)) < 0;
}

static bool same_module(const struct symbol *a, const struct symbol *b)
{
	return a->module == b->module || (a->module && b->module && !strcmp(a->module, b->module));
}

static int by_start(const void *a, const void *b)
{
	return kc2c_cmp(((const struct symbol *)a)->start, ((const struct symbol *)b)->start);
}

/* How far a symbol of no stated size may extend. @next is NULL after the last. */
static u64 implied_size(const struct symbol *symbol, const struct symbol *next)
{
	const u64 rest_of_page = MODULE_PAGE - symbol->start % MODULE_PAGE;

	if (next && same_module(symbol, next))
		return kc2c_is_kernel(symbol->start) == kc2c_is_kernel(next->start) ?
			       next->start - symbol->start :
			       0;
	if (!symbol->module)
		return 0;
	return next ? min(rest_of_page, next->start - symbol->start) : rest_of_page;
}

void symtab_finish(struct symtab *symtab)
{
	struct symbol *symbols = symtab->symbols.items;
	const u32 len = symtab->symbols.len;
	bool sorted = true;
	u64 reach = 0;

	for (u32 i = 1; i < len && sorted; i++)
		sorted = symbols[i - 1].start <= symbols[i].start;
	if (!sorted)
		vec_sort(&symtab->symbols, by_start);

	for (u32 first = 0, next; first < len; first = next) {
		u64 size = 0;

		for (next = first; next < len && symbols[next].start == symbols[first].start;
		     next++)
			size = max(size, symbols[next].size);
		if (!size)
			size = implied_size(&symbols[first], next < len ? &symbols[next] : NULL);

		for (struct symbol *symbol = &symbols[first]; symbol < &symbols[next]; symbol++) {
			symbol->size = min(symbol->size ?: size, ~symbol->start);
			reach = max(reach, symbol->start + symbol->size);
			symbol->reach = reach;
		}
	}
}

void symtab_free(struct symtab *symtab)
{
	if (symtab->module_percpu)
		vec_free(&symtab->module_percpu->symbols);
	free(symtab->module_percpu);
	vec_free(&symtab->symbols);
	free(symtab->text);
	*symtab = (struct symtab){};
}

u32 symtab_after(const struct symtab *symtab, u64 addr)
{
	u32 low = 0, high = symtab->symbols.len;

	while (low < high) {
		const u32 middle = low + (high - low) / 2;

		if (symtab->symbols.items[middle].start <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct symbol *symtab_find(const struct symtab *symtab, u64 addr)
{
	const struct symbol *best = NULL;

	for (u32 i = symtab_after(symtab, addr); i && symtab->symbols.items[i - 1].reach > addr;
	     i--) {
		const struct symbol *symbol = &symtab->symbols.items[i - 1];

		if (addr - symbol->start >= symbol->size)
			continue;
		if (!best) {
			best = symbol;
			continue;
		}
		switch (symtab->overlap) {
		case SYMTAB_ALIASES:
			if (symbol->start != best->start)
				return best;
			if (is_better_alias(symbol, best))
				best = symbol;
			break;
		case SYMTAB_RIVALS:
			if (symbol->start != best->start || strcmp(symbol->name, best->name) != 0 ||
			    !same_module(symbol, best))
				return NULL;
			break;
		case SYMTAB_LATEST:
			if (symbol->name > best->name)
				best = symbol;
			break;
		}
	}
	return best;
}

const struct symbol *symtab_find_name(const struct symtab *symtab, const char *name)
{
	const struct symbol *found = NULL;

	vec_for_each(symbol, &symtab->symbols) {
		if (symbol->module || symbol->name[0] != name[0] || strcmp(symbol->name, name) != 0)
			continue;
		if (found && found->start != symbol->start)
			return NULL;
		found = symbol;
	}
	return found;
}
