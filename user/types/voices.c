// SPDX-License-Identifier: GPL-2.0
#include "types/infer.h"

static int busiest_first(const void *a, const void *b)
{
	const struct voice *x = a, *y = b;

	return kc2c_cmp(y->count, x->count) ?: kc2c_cmp(x->site, y->site);
}

/* The allocator and memset() know nothing of what they handle. */
static bool has_opinion(const struct voice *voice)
{
	const struct witness *witness = voice->witness;

	return witness->claims.len || !(witness->allocator || witness->bulk);
}

void voices_choose(struct namer *namer, struct sites sites, u32 limit, struct voices *chosen)
{
	struct map numbers = {};
	struct voices all = {};

	sites_for_each(site, sites) {
		u32 *number = map_slot(&numbers, site->code, site->object_offset);

		if (!*number) {
			vec_push(&all)->site = site;
			*number = all.len;
		}
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the map has only real rows */
		all.items[*number - 1].count += site->count;
	}
	map_free(&numbers);

	vec_sort(&all, busiest_first);
	for (u32 i = 0; i < all.len && chosen->len < limit; i++) {
		all.items[i].witness = witness_of(&namer->witnesses, all.items[i].site);
		if (has_opinion(&all.items[i]))
			*vec_push(chosen) = all.items[i];
	}
	vec_free(&all);
}
