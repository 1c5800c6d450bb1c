// SPDX-License-Identifier: GPL-2.0
/*
 * The objects of a cache that is not shared have one type, so the evidence on all
 * of them adds up. Each instruction counts once for each offset that it touched.
 */
#include "types/infer.h"

/* The busiest instructions are enough, and spare the analysis of the others. */
#define MAX_VOICES 24

/* Reasons to believe in a type, from the weakest. */
enum ground {
	GROUND_NONE,
	GROUND_NAME,
	GROUND_PROTOTYPE,
	GROUND_PART,
	GROUND_POINTER,
};

struct candidate {
	struct ctype *type;
	enum ground ground;
	const struct claim *claim;
	s64 offset; /* of the claim */
	u32 likeness; /* of the names: 0, 1 for a word or 2 for all */
};

static void raise_ground(struct candidate *candidate, enum ground ground, const struct claim *claim,
			 s64 offset)
{
	if (ground > candidate->ground) {
		candidate->ground = ground;
		candidate->claim = claim;
		candidate->offset = offset;
	}
}

static void listen(struct candidate *candidate, const struct voice *voice)
{
	const struct witness *witness = voice->witness;
	struct ctype *type = candidate->type;

	vec_for_each(claim, &witness->claims) {
		const s64 offset = voice->site->object_offset + claim->part.offset;

		if (!offset && ctype_same(type, claim->part.type))
			raise_ground(candidate, GROUND_POINTER, claim, 0);
		else if (!claim->common && ctype_embeds(type, offset, claim->part.type))
			raise_ground(candidate, GROUND_PART, claim, offset);
	}
	if (witness->indexed.part.type && ctype_same(type, witness->indexed.part.type) &&
	    field_in_array(type, voice->site->object_offset))
		raise_ground(candidate, GROUND_POINTER, &witness->indexed, 0);

	vec_for_each(mention, &witness->mentions)
		if (!mention->common && ctype_same(type, mention->part.type))
			raise_ground(candidate, GROUND_PROTOTYPE, mention, 0);
}

static struct candidate weigh(const struct cache *cache, struct ctype *type,
			      const struct voices *all)
{
	struct candidate candidate = { .type = type };
	u32 dissent = 0, claiming = 0, misfits = 0;

	if (cache_names(cache, type)) {
		candidate.ground = GROUND_NAME;
		candidate.likeness = 2;
	} else {
		candidate.likeness = names_related(cache->name, ctype_plain(type)->tag, "");
	}
	vec_for_each(voice, all)
		listen(&candidate, voice);
	if (!candidate.ground)
		return candidate;

	vec_for_each(voice, all) {
		const struct site *site = voice->site;

		claiming += !!voice->witness->claims.len;
		dissent += !witness_allows(voice->witness, type, site->object_offset);
		misfits += field_fit(type, site->object_offset, site->size) == FIT_NONE;
	}
	if (dissent * VOICES_PER_DISSENT > claiming ||
	    (candidate.ground < GROUND_PART && misfits * VOICES_PER_DISSENT > all->len))
		candidate.ground = GROUND_NONE;
	return candidate;
}

struct contest {
	struct candidate best;
	bool tied;
};

static void enter(struct contest *contest, struct candidate candidate)
{
	const struct candidate *best = &contest->best;
	int order = kc2c_cmp(candidate.ground, best->ground) ?:
			    kc2c_cmp(candidate.likeness, best->likeness);

	if (!candidate.ground)
		return;
	if (order > 0)
		*contest = (struct contest){ candidate };
	else if (!order && !ctype_same(candidate.type, best->type))
		contest->tied = true;
}

/* Some caches add room at boot, for CPU masks or registers, or leave some out. */
static void enter_other_sizes(struct contest *contest, const struct cache *cache,
			      const struct voices *all)
{
	vec_for_each(voice, all) {
		vec_for_each(claim, &voice->witness->claims) {
			struct ctype *type = claim->part.type;

			if (claim->part.offset + voice->site->object_offset == 0 &&
			    !claim->common &&
			    (cache_fits(cache, type) || cache_names(cache, type) == cache->name) &&
			    !contest->best.ground)
				enter(contest, weigh(cache, type, all));
		}
	}
}

static void explain(const struct cache *cache, const struct candidate *best,
		    struct conclusion *conclusion)
{
	const bool exact = best->type->size == cache->max_size;
	const char *how = !exact	      ? "" :
			  best->likeness == 2 ? ", which has its cache's name and size" :
						", which has its cache's size";

	switch (best->ground) {
	case GROUND_POINTER:
		conclude(conclusion, best->type,
			 exact || best->likeness == 2 ? CONFIDENCE_CERTAIN : CONFIDENCE_LIKELY,
			 "%s() treats it as this struct%s", best->claim->function, how);
		break;
	case GROUND_PART:
		conclude(conclusion, best->type,
			 best->likeness == 2 ? CONFIDENCE_CERTAIN : CONFIDENCE_LIKELY,
			 "%s() finds a %s at +%#llx, as in this struct%s", best->claim->function,
			 best->claim->part.type->name, best->offset, how);
		break;
	case GROUND_PROTOTYPE:
		conclude(conclusion, best->type, CONFIDENCE_LIKELY,
			 "the prototype of %s() names this struct%s", best->claim->function, how);
		break;
	default:
		conclude(conclusion, best->type, CONFIDENCE_LIKELY,
			 "the accesses fit this struct%s", how);
	}
}

void infer_cache(struct namer *namer, struct cache *cache, struct sites sites,
		 struct conclusion *conclusion)
{
	struct contest contest = {};
	struct voices all = {};

	voices_choose(namer, sites, MAX_VOICES, &all);
	vec_for_each(type, cache_fitting(cache, namer))
		enter(&contest, weigh(cache, *type, &all));
	enter_other_sizes(&contest, cache, &all);

	if (contest.best.ground && !contest.tied)
		explain(cache, &contest.best, conclusion);
	vec_free(&all);
}
