// SPDX-License-Identifier: GPL-2.0
/* Any text either is refused, or gives a table whose look-ups agree with a plain search. */
#include "lib/outputs.h"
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

/* A text has a buffer of its own size, so that ASan sees an overrun. A part needs a file. */
static int read_listing(const u8 *data, size_t size, struct symtab *symtab)
{
	char *path __free = NULL;
	int fd __close = -1;

	if (size % 4)
		return listing_parse_kernel(memcpy(xcalloc(size + 1, 1), data, size), "input",
					    symtab);
	path = in_memory(data, size, &fd);
	return listing_read_kernel(path, size % 8 ? LISTING_HEAD : LISTING_RARE_VARIABLES, symtab);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct anchors anchors = {};
	struct symtab symtab = {};
	struct fit fit;

	if (read_listing(data, size, &symtab))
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
