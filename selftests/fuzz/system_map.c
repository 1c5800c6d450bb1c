// SPDX-License-Identifier: GPL-2.0
/* Any text either is refused, or gives a table whose look-ups agree with a plain search. */
#include "symbols/anchors.h"
#include "symbols/listing.h"

#define MAX_CHECKED 200

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void check_address(const struct symtab *symtab, u64 addr)
{
	const struct symbol *found = symtab_find(symtab, addr);
	const struct symbol *innermost = NULL;

	vec_for_each(symbol, &symtab->symbols)
		if (addr - symbol->start < symbol->size)
			innermost = symbol;
	if (!found != !innermost || (found && found->start != innermost->start))
		abort();
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct anchors anchors = {};
	struct symtab symtab = {};
	struct fit fit;

	if (listing_parse_kernel(memcpy(xcalloc(size + 1, 1), data, size), "input", &symtab))
		return 0;

	for (u32 i = 0; i < symtab.symbols.len && i < MAX_CHECKED; i++) {
		const struct symbol *symbol = &symtab.symbols.items[i];

		check_address(&symtab, symbol->start - 1);
		check_address(&symtab, symbol->start);
		check_address(&symtab, symbol->start + symbol->size);
	}

	/* A table is never foreign to itself. */
	anchors_add_symtab(&anchors, &symtab);
	if (anchors_fit(&anchors, &symtab, "input", &fit) == -ESTALE || fit.slide)
		abort();
	vec_free(&anchors.list);
	symtab_free(&symtab);
	return 0;
}
