// SPDX-License-Identifier: GPL-2.0
/*
 * A piece is a struct that some code points to. Pieces that nest make one, and
 * lend their type to the other accesses that fall inside. Pieces that overlap in
 * any other way show that the memory was reused: each then keeps only the
 * accesses that vouch for it.
 */
#include "types/infer.h"

struct piece {
	u64 start;
	u64 size;
	struct claim claim;
	struct piece *outer; /* itself, unless it lies in another */
	bool contested;
	u32 object; /* once it has one */
};

struct puzzle {
	struct namer *namer;
	struct cache *cache;
	struct sites sites;
	struct object parent;
	VEC(struct piece) pieces; /* by start, the larger first */
	struct piece **holders; /* by site */
};

static int outermost_first(const void *a, const void *b)
{
	const struct piece *x = a, *y = b;

	return kc2c_cmp(x->start, y->start)	  ?:
		       kc2c_cmp(y->size, x->size) ?:
		       strcmp(x->claim.part.type->name, y->claim.part.type->name);
}

/* The struct that the code of @site takes itself to be accessing. */
static bool piece_of(const struct puzzle *puzzle, const struct site *site, struct piece *piece)
{
	const struct witness *witness = witness_of(&puzzle->namer->witnesses, site);
	const struct claim *claim = witness_holder(witness, false);
	const struct object *parent = &puzzle->parent;
	u64 room;

	*piece = (struct piece){ .start = claim ? site->addr + claim->part.offset : parent->start };
	if (!claim && puzzle->cache && witness->indexed.part.type && !witness->indexed.common &&
	    cache_fits(puzzle->cache, witness->indexed.part.type) &&
	    field_in_array(witness->indexed.part.type, site->object_offset))
		claim = &witness->indexed;
	if (!claim)
		return false;

	piece->claim = *claim;
	piece->size = claim->part.type->size;
	if (!parent->size)
		return piece->start % sizeof(u32) == 0;

	room = parent->start + parent->size - piece->start;
	if (piece->start < parent->start || piece->size > room)
		return false;
	if (piece->start == parent->start && ctype_is_flexible(claim->part.type))
		piece->size = room;
	return true;
}

static void collect(struct puzzle *puzzle)
{
	struct map seen = {};
	struct piece piece;

	sites_for_each(site, puzzle->sites) if (piece_of(puzzle, site, &piece) &&
						!(*map_slot(&seen, piece.start,
							    (uintptr_t)ctype_plain(
								    piece.claim.part.type)))++) *
		vec_push(&puzzle->pieces) = piece;
	map_free(&seen);
	vec_sort(&puzzle->pieces, outermost_first);
}

static bool nests_in(const struct piece *inner, const struct piece *outer)
{
	return ctype_embeds(outer->claim.part.type, inner->start - outer->start,
			    inner->claim.part.type);
}

static void contest(struct puzzle *puzzle, struct piece *piece)
{
	piece->contested = true;
	if (puzzle->cache)
		puzzle->cache->reused = true;
}

static void nest(struct puzzle *puzzle)
{
	struct piece *reach = NULL; /* the piece so far that ends last */

	vec_for_each(piece, &puzzle->pieces) {
		piece->outer = piece;
		if (reach && piece->start - reach->start < reach->size) {
			if (nests_in(piece, reach)) {
				piece->outer = reach;
				continue;
			}
			contest(puzzle, piece);
			contest(puzzle, reach);
		}
		if (!reach || piece->start + piece->size > reach->start + reach->size)
			reach = piece;
	}
}

/* Finds the holder of each site. Both are in order of their addresses. */
static void assign(struct puzzle *puzzle)
{
	struct piece *next = puzzle->pieces.items, *around = NULL;

	for (u32 i = 0; i < puzzle->sites.len; i++) {
		const struct site *site = puzzle->sites.items[i];
		const struct witness *witness = witness_of(&puzzle->namer->witnesses, site);
		struct piece own;

		for (;
		     next < puzzle->pieces.items + puzzle->pieces.len && next->start <= site->addr;
		     next++)
			around = next->outer;

		if (piece_of(puzzle, site, &own))
			puzzle->holders[i] = bsearch(&own, puzzle->pieces.items, puzzle->pieces.len,
						     sizeof(own), outermost_first);
		else if (!around || site->addr - around->start >= around->size)
			continue;
		else if (witness_allows(witness, around->claim.part.type,
					site->addr - around->start))
			puzzle->holders[i] = around;
		else
			contest(puzzle, around);
	}
}

/* Whether a site that does not vouch for @piece may still be taken to lie in it. */
static bool may_inherit(const struct puzzle *puzzle, const struct site *site,
			const struct piece *piece)
{
	const struct witness *witness = witness_of(&puzzle->namer->witnesses, site);
	struct ctype *type = piece->claim.part.type;
	const u64 offset = site->addr - piece->start;

	/* A module with no BTF has structs that nothing here could name. */
	if (piece->contested || (witness->undescribed && !witness->claims.len) ||
	    field_fit(type, offset, site->size) == FIT_NONE || !shape_allows(witness, type, offset))
		return false;
	return !puzzle->cache || !puzzle->cache->reused || witness->claims.len;
}

/* The one struct of the cache's size that has @piece where it was found. */
static struct ctype *find_container(const struct puzzle *puzzle, const struct piece *piece)
{
	const u64 offset = piece->start - puzzle->parent.start;
	struct ctype *found = NULL;

	/* It may just as well be an element of an array. */
	if (!puzzle->cache || piece->contested ||
	    (puzzle->cache->generic && offset % piece->size == 0))
		return NULL;

	vec_for_each(type, cache_fitting(puzzle->cache, puzzle->namer)) {
		bool allowed = ctype_embeds(*type, offset, piece->claim.part.type);

		for (u32 i = 0; allowed && i < puzzle->sites.len; i++) {
			const struct site *site = puzzle->sites.items[i];
			const struct witness *witness = witness_of(&puzzle->namer->witnesses, site);

			allowed = !witness->undescribed &&
				  witness_allows(witness, *type, site->object_offset);
		}
		if (allowed && found && !ctype_same(found, *type))
			return NULL;
		found = allowed ? *type : found;
	}
	return found;
}

static bool is_whole(const struct puzzle *puzzle, const struct piece *piece)
{
	return puzzle->cache && piece->start == puzzle->parent.start &&
	       cache_fits(puzzle->cache, piece->claim.part.type);
}

/* Lets a lone part of a slab object grow into the struct around it. */
static void complete(struct puzzle *puzzle)
{
	struct piece *first = puzzle->pieces.items;
	struct ctype *container = is_whole(puzzle, first) ? NULL : find_container(puzzle, first);
	struct conclusion conclusion;

	if (!container)
		return;
	conclude(&conclusion, container, CONFIDENCE_LIKELY,
		 "%s() finds a %s at +%#llx, as in no other struct of its cache's size",
		 first->claim.function, first->claim.part.type->name,
		 first->start - puzzle->parent.start);
	namer_set_type(puzzle->namer, puzzle->sites.items[0]->object, &conclusion);
}

static u32 object_for(const struct puzzle *puzzle, struct piece *piece, const struct site *site)
{
	struct profile *profile = puzzle->namer->profile;
	const u64 offset = piece->start - puzzle->parent.start;
	struct conclusion conclusion;
	struct object object;

	if (piece->object)
		return piece->object;

	object = *object_of(puzzle->namer, site);
	object.start = piece->start;
	if (is_whole(puzzle, piece)) {
		conclude(&conclusion, piece->claim.part.type, CONFIDENCE_LIKELY,
			 "%s() treats it as this struct, which fits its cache",
			 piece->claim.function);
		*vec_push(&puzzle->cache->seen) = conclusion.type;
	} else if (puzzle->parent.size) {
		conclude(&conclusion, piece->claim.part.type, CONFIDENCE_LIKELY,
			 "%s() treats +%#llx of a larger object as this struct",
			 piece->claim.function, offset);
		object.size = piece->size;
		object.align = object.align && offset % object.align == 0 ? object.align : 0;
	} else {
		conclude(&conclusion, piece->claim.part.type, CONFIDENCE_LIKELY,
			 "%s() treats it as this struct", piece->claim.function);
		object.size = piece->size;
	}

	piece->object = profile->objects.len;
	*vec_push(&profile->objects) = object;
	namer_set_type(puzzle->namer, piece->object, &conclusion);
	return piece->object;
}

static void move_sites(const struct puzzle *puzzle)
{
	for (u32 i = 0; i < puzzle->sites.len; i++) {
		struct site *site = puzzle->sites.items[i];
		struct piece *piece = puzzle->holders[i], own;

		if (!piece || (!piece_of(puzzle, site, &own) && !may_inherit(puzzle, site, piece)))
			continue;
		if (!piece->outer->contested)
			piece = piece->outer;
		site->object = object_for(puzzle, piece, site);
		site->object_offset = site->addr - piece->start;
		site->field = 0;
	}
}

void infer_pieces(struct namer *namer, struct cache *cache, struct sites sites)
{
	struct puzzle puzzle = { namer, cache, sites, *object_of(namer, sites.items[0]) };

	collect(&puzzle);
	if (puzzle.pieces.len) {
		puzzle.holders = xcalloc(sites.len, sizeof(*puzzle.holders));
		nest(&puzzle);
		assign(&puzzle);
		complete(&puzzle);
		if (!object_of(namer, sites.items[0])->type)
			move_sites(&puzzle);
	}
	vec_free(&puzzle.pieces);
	free(puzzle.holders);
}
