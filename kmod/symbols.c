// SPDX-License-Identifier: GPL-2.0
/*
 * The only way into kallsyms that is exported is sprint_symbol(), so its text
 * is taken apart again here. That still costs far less than having the
 * controller read all of /proc/kallsyms.
 */
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "symbols.h"

#define MAX_SYMBOLS 65536U
#define SEEN_BITS 12
#define CODE_SHIFT 8 /* about the size of a function */

struct span {
	u64 start;
	u64 size;
};

struct lookup {
	struct kc2c_symbols *symbols;
	const struct kc2c_symbol_query *query;
	/* Direct-mapped caches, which spare most lookups and most repeats. */
	struct span seen_code[1 << SEEN_BITS];
	u64 seen_lines[1 << SEEN_BITS];
	u64 seen_symbols[1 << SEEN_BITS];
	char text[KSYM_SYMBOL_LEN];
	int err;
};

static bool test_and_remember(u64 *seen, u64 value)
{
	u64 *slot = &seen[hash_64(value, SEEN_BITS)];
	const bool known = *slot == value;

	*slot = value;
	return known;
}

static int reserve(struct kc2c_symbols *symbols, u32 more)
{
	const u32 capacity = max3(symbols->len + more, symbols->capacity * 2, 256U);
	struct kc2c_symbol *items;

	if (symbols->len + more <= symbols->capacity)
		return 0;
	items = kvmalloc_array(capacity, sizeof(*items), GFP_KERNEL);
	if (!items)
		return -ENOMEM;
	if (symbols->len)
		memcpy(items, symbols->items, symbols->len * sizeof(*items));
	kvfree(symbols->items);
	symbols->items = items;
	symbols->capacity = capacity;
	return 0;
}

/* Parses "name+0xoffset/0xsize [module]". Anything else is a bare address. */
static bool parse_symbol(char *text, u64 addr, struct kc2c_symbol *symbol)
{
	const char *name = strsep(&text, "+");
	const char *offset_text = strsep(&text, "/");
	const char *size_text = strsep(&text, " ");
	u64 offset;

	memset(symbol, 0, sizeof(*symbol));
	if (!size_text || kstrtou64(offset_text, 16, &offset) ||
	    kstrtou64(size_text, 16, &symbol->size) || offset >= symbol->size)
		return false;

	symbol->start = addr - offset;
	strscpy(symbol->name, name, sizeof(symbol->name));
	if (text && *text++ == '[')
		strscpy(symbol->module, strsep(&text, "]"), sizeof(symbol->module));
	return true;
}

static bool lies_in(char *text, u64 addr, const struct kc2c_symbol *symbol)
{
	struct kc2c_symbol found;

	sprint_symbol(text, addr);
	return parse_symbol(text, addr, &found) && found.start == symbol->start;
}

/*
 * Linux 6.1 measures every symbol of a module up to the end of its text, which
 * gives data a negative size. Search for the last byte that has the name.
 */
static void mend_size(char *text, struct kc2c_symbol *symbol)
{
	u64 last = symbol->start, step = 1;

	if ((s64)symbol->size > 0)
		return;
	for (; lies_in(text, last + step, symbol); step *= 2)
		last += step;
	while (step /= 2)
		if (lies_in(text, last + step, symbol))
			last += step;
	symbol->size = last + 1 - symbol->start;
}

static bool is_wanted(const struct kc2c_symbol_query *query, u64 addr)
{
	if (query->module)
		return query->init_only ? within_module_init(addr, query->module) :
					  within_module(addr, query->module);
	return kc2c_is_kernel(addr) && addr < (u64)PERF_CONTEXT_MAX;
}

/* Returns the symbol that holds @addr, which is empty if none does. */
static struct span look_up(struct lookup *lookup, u64 addr)
{
	struct kc2c_symbols *symbols = lookup->symbols;
	struct kc2c_symbol *symbol;

	if (lookup->err || symbols->len >= MAX_SYMBOLS || !is_wanted(lookup->query, addr))
		return (struct span){};
	lookup->err = reserve(symbols, 1);
	if (lookup->err)
		return (struct span){};

	cond_resched();
	symbol = &symbols->items[symbols->len];
	sprint_symbol(lookup->text, addr);
	if (!parse_symbol(lookup->text, addr, symbol))
		return (struct span){};
	mend_size(lookup->text, symbol);
	if (!test_and_remember(lookup->seen_symbols, symbol->start))
		symbols->len++;
	return (struct span){ symbol->start, symbol->size };
}

static void look_up_code(struct lookup *lookup, u64 addr)
{
	struct span *seen = &lookup->seen_code[hash_64(addr >> CODE_SHIFT, SEEN_BITS)];

	if (addr - seen->start < seen->size)
		return;
	*seen = look_up(lookup, addr);
	if (!seen->size)
		*seen = (struct span){ addr, 1 };
}

/* The rest is known to be allocated, or is per-CPU. */
static bool may_be_global(const struct kc2c_owner *owner)
{
	return owner->kind == KC2C_OWNER_UNKNOWN || owner->kind == KC2C_OWNER_IMAGE ||
	       owner->kind == KC2C_OWNER_MODULE || owner->kind == KC2C_OWNER_VMALLOC ||
	       owner->kind == KC2C_OWNER_PAGE;
}

static void look_up_line(struct lookup *lookup, u64 addr)
{
	const u64 start = ALIGN_DOWN(addr, lookup->query->line_size);
	struct span span = { start };

	if (test_and_remember(lookup->seen_lines, start))
		return;
	do {
		span = look_up(lookup, span.start + span.size);
	} while (span.size && span.start + span.size - start < lookup->query->line_size);
}

int kc2c_symbols_add(struct kc2c_symbols *symbols, const struct kc2c_symbol_query *query)
{
	struct lookup *lookup = kvzalloc(sizeof(*lookup), GFP_KERNEL);
	int err;

	if (!lookup)
		return -ENOMEM;
	lookup->symbols = symbols;
	lookup->query = query;

	for (u32 i = 0; i < query->nr_sites; i++) {
		look_up_code(lookup, query->sites[i].ip);
		if (may_be_global(&query->owners[query->sites[i].owner]))
			look_up_line(lookup, query->sites[i].addr);
	}

	/*
	 * The lengths of stacks are among these, but are no kernel addresses.
	 * A call that ends its function returns to the start of the next.
	 */
	for (u32 i = 0; i < query->nr_frames; i++) {
		look_up_code(lookup, query->frames[i]);
		look_up_code(lookup, query->frames[i] - 1);
	}

	err = lookup->err;
	kvfree(lookup);
	return err;
}

int kc2c_symbols_find(u64 addr, struct kc2c_symbol *symbol)
{
	char *text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	bool found;

	if (!text)
		return -ENOMEM;
	sprint_symbol(text, addr);
	found = parse_symbol(text, addr, symbol);
	if (found)
		mend_size(text, symbol);
	kfree(text);
	return found;
}

int kc2c_symbols_append(struct kc2c_symbols *symbols, const struct kc2c_symbols *more)
{
	const int err = reserve(symbols, more->len);

	if (err || !more->len)
		return err;
	memcpy(&symbols->items[symbols->len], more->items, more->len * sizeof(*more->items));
	symbols->len += more->len;
	return 0;
}

void kc2c_symbols_free(struct kc2c_symbols *symbols)
{
	kvfree(symbols->items);
}
