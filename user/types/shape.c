// SPDX-License-Identifier: GPL-2.0
/*
 * Much of the kernel keeps its objects behind void pointers, or points only to a
 * struct that they embed. Such an object still has a shape: the places and widths
 * of the accesses to it, and the structs that are found in it. Many structs fit a
 * shape by chance, so one is taken only if something more ties it to the object.
 */
#include "types/infer.h"

/* The most structs with a tie that may be expected to fit by chance, in percent. */
#define MAX_CHANCE 5
#define MIN_TOUCHES 3
#define MIN_MENTIONS 2
#define MAX_VOICES 32
/* The coldest accesses, this part of all, may be those of an earlier object. */
#define STRAY_SHARE 16

struct shape {
	struct cache *cache;
	const struct profile *profile;
	struct voices heard;
	/* The largest struct that is found in it, unless all are common ones. */
	const struct claim *part;
	s64 part_offset;
	u32 max_dissent;
};

struct fits {
	u32 count[FIT_EXACT + 1];
};

static void count_fits(const struct witness *witness, struct ctype *type, s64 offset,
		       struct fits *fits)
{
	vec_for_each(touch, &witness->touches)
		fits->count[field_fit(type, offset + touch->offset, touch->size)]++;
}

static bool mostly_exact(const struct fits *fits)
{
	return !fits->count[FIT_NONE] && fits->count[FIT_LOOSE] <= fits->count[FIT_EXACT] / 3;
}

bool shape_allows(const struct witness *witness, struct ctype *type, s64 offset)
{
	vec_for_each(touch, &witness->touches) {
		const u64 at = offset + touch->offset;

		if (at < type->size && field_fit(type, at, touch->size) == FIT_NONE)
			return false;
	}
	return true;
}

bool shape_speaks_for(const struct witness *witness, struct ctype *type, s64 offset)
{
	struct fits fits = {};

	count_fits(witness, type, offset, &fits);
	return fits.count[FIT_EXACT] >= MIN_TOUCHES && mostly_exact(&fits);
}

static bool voice_agrees(const struct voice *voice, struct ctype *type, struct fits *total)
{
	const s64 offset = voice->site->object_offset;
	struct fits fits = *total;

	if (field_fit(type, offset, voice->site->size) == FIT_NONE)
		return false;
	vec_for_each(claim, &voice->witness->claims)
		if (!ctype_embeds(type, offset + claim->part.offset, claim->part.type))
			return false;
	count_fits(voice->witness, type, offset, &fits);
	if (fits.count[FIT_NONE])
		return false;
	*total = fits;
	return true;
}

static bool fits(const struct shape *shape, struct ctype *type)
{
	struct fits fits = {};
	u32 dissent = 0;

	if (shape->part && !ctype_embeds(type, shape->part_offset, shape->part->part.type))
		return false;
	vec_for_each(voice, &shape->heard)
		if (!voice_agrees(voice, type, &fits) && ++dissent > shape->max_dissent)
			return false;
	return mostly_exact(&fits);
}

static const char *function_of(const struct shape *shape, const struct voice *voice)
{
	return profile_str(shape->profile, shape->profile->codes.items[voice->site->code].symbol);
}

enum tie {
	TIE_NONE,
	TIE_FUNCTION,
	TIE_SEEN,
	TIE_CACHE
};

/* What @type has to do with this object. *@name is of the cache or the function. */
static enum tie find_tie(const struct shape *shape, struct ctype *type, const char **name)
{
	/* Every struct around a struct sock is some "sock". */
	const char *common = shape->part ? ctype_plain(shape->part->part.type)->tag : "";

	*name = cache_names(shape->cache, type);
	if (*name)
		return TIE_CACHE;
	vec_for_each(voice, &shape->heard) {
		*name = function_of(shape, voice);
		if (voice->witness->touches.len >= MIN_TOUCHES &&
		    names_related(type->tag, *name, common))
			return TIE_FUNCTION;
	}
	vec_for_each(seen, &shape->cache->seen)
		if (!shape->cache->generic && ctype_same(*seen, type))
			return TIE_SEEN;
	return TIE_NONE;
}

static void explain_tie(const struct shape *shape, struct ctype *type,
			struct conclusion *conclusion)
{
	const char *name;

	switch (find_tie(shape, type, &name)) {
	case TIE_CACHE:
		conclude(conclusion, type, CONFIDENCE_LIKELY,
			 "the accesses fit this struct, and its cache serves as %s", name);
		break;
	case TIE_FUNCTION:
		conclude(conclusion, type, CONFIDENCE_LIKELY,
			 "the accesses of %s() fit this struct, and no other of a like name", name);
		break;
	default:
		conclude(conclusion, type, CONFIDENCE_LIKELY,
			 "the accesses fit this struct, of which its cache holds others");
	}
}

/* Some structs, of which only the first and the number matter. */
struct few {
	struct ctype *first;
	u64 count;
};

static void count_in(struct few *few, struct ctype *type)
{
	few->count += !few->first || !ctype_same(few->first, type);
	few->first = few->first ?: type;
}

/* Few structs embed a given one at a given place, so no more is asked of the only one. */
static void match_part(const struct shape *shape, const struct ctypes *types,
		       struct conclusion *conclusion)
{
	struct ctype *part = shape->part->part.type;
	const bool may_be_array = shape->cache->generic && shape->part_offset % part->size == 0;
	struct few all = {}, tied = {};
	const char *name;

	vec_for_each(type, types) {
		if (!fits(shape, *type))
			continue;
		count_in(&all, *type);
		if (find_tie(shape, *type, &name))
			count_in(&tied, *type);
	}
	if (all.count == 1 && !may_be_array)
		conclude(conclusion, all.first, CONFIDENCE_LIKELY,
			 "%s() finds a %s at +%#llx, and no other struct around that fits",
			 shape->part->function, part->name, shape->part_offset);
	else if (tied.count == 1)
		explain_tie(shape, tied.first, conclusion);
}

static void match_tie(const struct shape *shape, const struct ctypes *types,
		      struct conclusion *conclusion)
{
	struct few found = {};
	u64 tied = 0, others = 0;
	const char *name;

	vec_for_each(type, types) {
		if (!find_tie(shape, *type, &name))
			continue;
		tied++;
		if (fits(shape, *type))
			count_in(&found, *type);
	}
	if (found.count != 1)
		return;

	vec_for_each(type, types) {
		others += !ctype_same(*type, found.first) && fits(shape, *type);
		if (100 * tied * others > (u64)MAX_CHANCE * types->len)
			return;
	}
	explain_tie(shape, found.first, conclusion);
}

/* Counts, up to two, the functions that could not be followed and whose prototypes name @type. */
static u32 count_mentions(const struct shape *shape, struct ctype *type, const char **function)
{
	*function = NULL;
	vec_for_each(voice, &shape->heard) {
		vec_for_each(mention, &voice->witness->mentions) {
			if (mention->common || !ctype_same(mention->part.type, type))
				continue;
			if (*function && *function != mention->function)
				return MIN_MENTIONS;
			*function = mention->function;
		}
	}
	return !!*function;
}

/* Where code cannot be read, several prototypes have to agree, and none to differ. */
static void match_prototypes(const struct shape *shape, const struct ctypes *types,
			     struct conclusion *conclusion)
{
	struct few found = {};
	const char *function;

	vec_for_each(type, types)
		if (count_mentions(shape, *type, &function) && fits(shape, *type))
			count_in(&found, *type);
	if (found.count == 1 && count_mentions(shape, found.first, &function) == MIN_MENTIONS)
		conclude(conclusion, found.first, CONFIDENCE_LIKELY,
			 "the prototypes of %s() and others name this struct, which fits its cache",
			 function);
}

static void drop_strays(struct voices *all)
{
	u64 total = 0, dropped = 0;

	vec_for_each(voice, all)
		total += voice->count;
	while (all->len && (dropped += all->items[all->len - 1].count) <= total / STRAY_SHARE)
		all->len--;
}

void infer_shape(struct namer *namer, struct cache *cache, struct sites sites,
		 struct conclusion *conclusion)
{
	struct shape shape = { .cache = cache, .profile = namer->profile };
	bool undescribed = false;

	voices_choose(namer, sites, MAX_VOICES, &shape.heard);
	drop_strays(&shape.heard);
	vec_for_each(voice, &shape.heard) {
		const struct claim *claim = witness_holder(voice->witness, 0);

		undescribed |= voice->witness->undescribed;
		if (claim &&
		    (!shape.part || claim->part.type->size > shape.part->part.type->size)) {
			shape.part = claim;
			shape.part_offset = voice->site->object_offset + claim->part.offset;
		}
	}

	if (shape.heard.len && !undescribed) {
		const struct ctypes *types = cache_fitting(cache, namer);

		(shape.part ? match_part : match_tie)(&shape, types, conclusion);
		if (!conclusion->type && !shape.part)
			match_prototypes(&shape, types, conclusion);
		if (!conclusion->type && shape.part && shape.heard.len >= VOICES_PER_DISSENT) {
			shape.max_dissent = shape.heard.len / VOICES_PER_DISSENT;
			match_part(&shape, types, conclusion);
		}
	}
	vec_free(&shape.heard);
}
