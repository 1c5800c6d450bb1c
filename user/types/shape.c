// SPDX-License-Identifier: GPL-2.0
/*
 * Much of the kernel keeps its objects behind void pointers. Such an object still
 * has a shape: the places and widths of the accesses to it, and the locks and
 * lists that are found in it. Many structs fit a shape by chance, so one is taken
 * only if it also has a tie to the cache or to the code, and chance is unlikely.
 */
#include "types/infer.h"

/* The most structs with a tie that may be expected to fit by chance, in percent. */
#define MAX_CHANCE 5
#define MIN_TOUCHES 3
#define MAX_SITES 32
#define MIN_MENTIONS 2

struct sample {
	const struct site *site;
	const struct witness *witness;
};

struct shape {
	struct cache *cache;
	const struct profile *profile;
	struct sample samples[MAX_SITES];
	u32 len;
};

bool shape_allows(const struct witness *witness, struct ctype *type, s64 offset)
{
	vec_for_each(touch, &witness->touches) {
		const u64 at = offset + touch->offset;

		if (at < type->size && field_fit(type, at, touch->size) == FIT_NONE)
			return false;
	}
	return true;
}

static bool fits(const struct shape *shape, struct ctype *type)
{
	u32 exact = 0, loose = 0;

	for (const struct sample *sample = shape->samples; sample < shape->samples + shape->len;
	     sample++) {
		const s64 offset = sample->site->object_offset;

		if (field_fit(type, offset, sample->site->size) == FIT_NONE)
			return false;
		vec_for_each(claim, &sample->witness->claims)
			if (!ctype_embeds(type, offset + claim->part.offset, claim->part.type))
				return false;
		vec_for_each(touch, &sample->witness->touches) {
			const enum fit fit = field_fit(type, offset + touch->offset, touch->size);

			if (fit == FIT_NONE)
				return false;
			exact += fit == FIT_EXACT;
			loose += fit == FIT_LOOSE;
		}
	}
	return loose <= exact / 3;
}

static const char *function_of(const struct shape *shape, const struct sample *sample)
{
	return profile_str(shape->profile, shape->profile->codes.items[sample->site->code].symbol);
}

/* The functions that could not be followed and have @type in their prototypes. */
static u32 count_mentions(const struct shape *shape, struct ctype *type, const char **function)
{
	u32 count = 0;

	*function = NULL;
	for (const struct sample *sample = shape->samples; sample < shape->samples + shape->len;
	     sample++)
		vec_for_each(mention, &sample->witness->mentions)
			if (!sample->witness->followed && !mention->common &&
			    mention->function != *function &&
			    ctype_same(mention->part.type, type)) {
				*function = *function ?: mention->function;
				count++;
			}
	return count;
}

/* Says what @type has to do with this object, if anything. */
static bool find_tie(const struct shape *shape, struct ctype *type, struct conclusion *conclusion)
{
	const char *name = cache_names(shape->cache, type);

	if (name) {
		conclude(conclusion, type, CONFIDENCE_LIKELY,
			 "the accesses fit this struct, and its cache serves as %s", name);
		return true;
	}
	vec_for_each(seen, &shape->cache->seen)
		if (!shape->cache->generic && ctype_same(*seen, type)) {
			conclude(conclusion, type, CONFIDENCE_LIKELY,
				 "the accesses fit this struct, which its cache holds others of");
			return true;
		}
	for (const struct sample *sample = shape->samples; sample < shape->samples + shape->len;
	     sample++) {
		name = function_of(shape, sample);
		if (sample->witness->touches.len >= MIN_TOUCHES && names_related(type->tag, name)) {
			conclude(
				conclusion, type, CONFIDENCE_LIKELY,
				"the accesses of %s() fit this struct, and no other of a like name",
				name);
			return true;
		}
	}
	return false;
}

static void match_shape(const struct shape *shape, const ctypes *types,
			struct conclusion *conclusion)
{
	struct conclusion found = {}, tie;
	u64 tied = 0, fitting = 0;

	vec_for_each(type, types) {
		if (!find_tie(shape, *type, &tie))
			continue;
		tied++;
		if (!fits(shape, *type))
			continue;
		if (found.type && !ctype_same(found.type, *type))
			return;
		found = tie;
	}
	if (!found.type)
		return;

	vec_for_each(type, types)
		fitting += !ctype_same(*type, found.type) && fits(shape, *type);
	if (100 * tied * fitting <= (u64)MAX_CHANCE * types->len)
		*conclusion = found;
}

/* Where code cannot be read, several prototypes have to agree, and none to differ. */
static void match_prototypes(const struct shape *shape, const ctypes *types,
			     struct conclusion *conclusion)
{
	struct ctype *found = NULL;
	const char *function, *first = NULL;
	u32 most = 0;

	vec_for_each(type, types) {
		const u32 count = count_mentions(shape, *type, &function);

		if (!count || !fits(shape, *type))
			continue;
		if (found && !ctype_same(found, *type))
			return;
		found = *type;
		first = function;
		most = count;
	}
	if (found && most >= MIN_MENTIONS)
		conclude(conclusion, found, CONFIDENCE_LIKELY,
			 "the prototypes of %s() and others name this struct, which fits its cache",
			 first);
}

void infer_shape(struct namer *namer, struct cache *cache, struct sites sites,
		 struct conclusion *conclusion)
{
	struct shape shape = { .cache = cache, .profile = namer->profile };
	struct map seen = {};
	bool undescribed = false;

	sites_for_each(site, sites)
	{
		const struct witness *witness = witness_of(&namer->witnesses, site);

		undescribed |= witness->undescribed;
		if (shape.len < MAX_SITES && !(*map_slot(&seen, site->code, site->object_offset))++)
			shape.samples[shape.len++] = (struct sample){ site, witness };
	}
	map_free(&seen);
	if (undescribed)
		return;

	match_shape(&shape, cache_fitting(cache, namer), conclusion);
	if (!conclusion->type)
		match_prototypes(&shape, cache_fitting(cache, namer), conclusion);
}
