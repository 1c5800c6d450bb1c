// SPDX-License-Identifier: GPL-2.0
/* Sorts the kernel's untyped memory into groups, and applies the rules that suit each. */
#include "types/infer.h"

/* Only the hottest objects are worth a search through every struct of their size. */
#define MAX_SHAPES 64
#define MIN_SHAPE_SHARE 5000 /* one part in this many */

static bool wants_evidence(const struct namer *namer, const struct site *site)
{
	const struct object *object = object_of(namer, site);

	if (!site_is_on_contended_line(namer, site) && !object->size)
		return false;
	return object->class == OBJECT_PAGE_STRUCT ||
	       (!object->type_name && site_may_hold_structs(namer, site));
}

static int cache_cmp(const struct object *a, const struct object *b)
{
	if (a == b)
		return 0;
	return kc2c_cmp(a->class, b->class)	  ?:
		       kc2c_cmp(a->name, b->name) ?:
		       kc2c_cmp(a->size, b->size) ?:
						    kc2c_cmp(a->detail, b->detail);
}

/* Memory of unknown bounds is one group, whatever lines it was cut into. */
static int group_cmp(const struct object *a, const struct object *b)
{
	return cache_cmp(a, b) ?: a->size ? kc2c_cmp(a, b) : 0;
}

static int by_group(const void *a, const void *b)
{
	return group_cmp(*(struct object *const *)a, *(struct object *const *)b);
}

static int by_address(const void *a, const void *b)
{
	const struct site *x = *(struct site *const *)a, *y = *(struct site *const *)b;

	return kc2c_cmp(x->addr, y->addr) ?: kc2c_cmp(x, y);
}

/* For each object, the place of its group among all. The caller frees it. */
static u32 *rank_groups(const struct profile *profile)
{
	const u32 len = profile->objects.len;
	const struct object **sorted __free = xcalloc(len, sizeof(*sorted));
	u32 *ranks = xcalloc(len, sizeof(*ranks));

	for (u32 i = 0; i < len; i++)
		sorted[i] = &profile->objects.items[i];
	qsort(sorted, len, sizeof(*sorted), by_group);
	for (u32 i = 1, rank = 0; i < len; i++) {
		rank += group_cmp(sorted[i - 1], sorted[i]) != 0;
		ranks[vec_index(&profile->objects, sorted[i])] = rank;
	}
	return ranks;
}

/* Those that want evidence, by group and then by address. The caller frees the items. */
static struct sites sort_sites(const struct namer *namer)
{
	const struct profile *profile = namer->profile;
	u32 *ranks __free = rank_groups(profile);
	u32 *places __free = xcalloc(profile->objects.len + 1, sizeof(*places));
	struct sites sites = {};

	vec_for_each(site, &profile->sites)
		places[ranks[site->object] + 1] += wants_evidence(namer, site);
	for (u32 rank = 0; rank < profile->objects.len; rank++)
		places[rank + 1] += places[rank];

	sites.len = places[profile->objects.len];
	sites.items = xcalloc(sites.len, sizeof(*sites.items));
	vec_for_each(site, &profile->sites)
		if (wants_evidence(namer, site))
			sites.items[places[ranks[site->object]]++] = site;

	/* Each place has moved to the end of its group. */
	for (u32 rank = 0, first = 0; first < sites.len; first = places[rank++])
		qsort(sites.items + first, places[rank] - first, sizeof(*sites.items), by_address);
	return sites;
}

/* Cuts the sites of one cache or one group, as @cmp has it, off the start of @rest. */
static struct sites take(const struct namer *namer, struct sites *rest,
			 int (*cmp)(const struct object *, const struct object *))
{
	const struct object *first = object_of(namer, rest->items[0]);
	struct sites taken = { rest->items, 1 };

	while (taken.len < rest->len && !cmp(first, object_of(namer, rest->items[taken.len])))
		taken.len++;
	rest->items += taken.len;
	rest->len -= taken.len;
	return taken;
}

struct leftover {
	struct sites sites;
	u64 contended;
};

static int hottest_first(const void *a, const void *b)
{
	const struct leftover *x = a, *y = b;

	return kc2c_cmp(y->contended, x->contended) ?: kc2c_cmp(x->sites.items, y->sites.items);
}

static u64 contention_of(struct sites sites)
{
	u64 contended = 0;

	sites_for_each(site, sites)
		contended += site->kind & KC2C_KIND_CONTENDED ? site->count : 0;
	return contended;
}

/* Most of a profile is the neighbours of contended lines, which are not worth reading code for. */
static bool matters(const struct namer *namer, struct sites sites)
{
	sites_for_each(site, sites)
		if (site_is_on_contended_line(namer, site))
			return true;
	return false;
}

static void type_each_object(struct namer *namer, struct cache *cache, struct sites rest)
{
	VEC(struct leftover) leftovers = {};

	while (rest.len) {
		const struct sites sites = take(namer, &rest, group_cmp);

		if (matters(namer, sites) && !infer_pieces(namer, cache, sites, EFFORT_WHOLE))
			*vec_push(&leftovers) = (struct leftover){ sites, contention_of(sites) };
	}

	vec_sort(&leftovers, hottest_first);
	vec_for_each(leftover, &leftovers) {
		const bool worth_it = leftover->contended > 1 + namer->profile->stats.contended /
									    MIN_SHAPE_SHARE &&
				      vec_index(&leftovers, leftover) < MAX_SHAPES;

		infer_pieces(namer, cache, leftover->sites, worth_it ? EFFORT_SHAPE : EFFORT_PARTS);
	}
	vec_free(&leftovers);
}

static void type_cache(struct namer *namer, struct sites sites)
{
	struct conclusion conclusion = {};
	struct cache cache;

	if (!matters(namer, sites))
		return;
	cache_init(&cache, namer, object_of(namer, sites.items[0]));
	if (!cache.shared)
		infer_cache(namer, &cache, sites, &conclusion);

	if (!conclusion.type)
		type_each_object(namer, &cache, sites);
	else
		while (sites.len)
			namer_set_type(namer, take(namer, &sites, group_cmp).items[0]->object,
				       &conclusion);
	cache_free(&cache);
}

/* The size of a symbol may include padding, as far as the next line. */
static bool fills_variable(const struct namer *namer, const struct site *site,
			   const struct claim *claim)
{
	const u64 padding = object_of(namer, site)->size - claim->part.type->size;

	return claim->part.offset + site->object_offset == 0 &&
	       padding < (claim->common ? 1 : namer->profile->meta.line_size);
}

static void type_variable(struct namer *namer, struct sites sites)
{
	const struct claim *found = NULL;
	struct conclusion conclusion;

	if (!matters(namer, sites))
		return;
	sites_for_each(site, sites) {
		const struct claim *claim = witness_holder(witness_of(&namer->witnesses, site),
							   CLAIMS_COMMON | CLAIMS_WIDENED);

		if (claim && fills_variable(namer, site, claim) &&
		    (!found || claim->part.type->size > found->part.type->size))
			found = claim;
	}
	if (!found)
		return;

	sites_for_each(site, sites)
		if (site->object_offset >= found->part.type->size ||
		    !witness_allows(witness_of(&namer->witnesses, site), found->part.type,
				    site->object_offset))
			return;
	conclude(&conclusion, found->part.type, CONFIDENCE_LIKELY,
		 "%s() treats it as this struct, which fits its symbol", found->function);
	namer_set_type(namer, sites.items[0]->object, &conclusion);
}

void type_by_evidence(struct namer *namer)
{
	const struct sites all = sort_sites(namer);

	for (struct sites rest = all; rest.len;) {
		const struct object *object = object_of(namer, rest.items[0]);

		if (object->class == OBJECT_SLAB && object->size)
			type_cache(namer, take(namer, &rest, cache_cmp));
		else if (object->class == OBJECT_PAGE_STRUCT)
			infer_page(namer, take(namer, &rest, group_cmp));
		else if (object_is_variable(object))
			type_variable(namer, take(namer, &rest, group_cmp));
		else
			infer_pieces(namer, NULL, take(namer, &rest, group_cmp), EFFORT_PARTS);
	}
	free(all.items);
}
