// SPDX-License-Identifier: GPL-2.0
/*
 * A piece is a struct that some code points to. Pieces that nest make one, and
 * lend their type to the other accesses that fall inside. Pieces that overlap in
 * any other way show that the memory was reused: each then takes only the
 * accesses that speak for it and for no rival.
 */
#include "types/infer.h"

/* How far back to look for the pieces that overlap an address. */
#define MAX_RIVALS 16

struct piece {
	u64 start;
	u64 size;
	struct ctype *type;
	const char *function; /* that points to it; NULL if its shape gave it away */
	bool in_array;
	struct piece *outer; /* itself, unless it lies in another */
	bool disputed;
	u32 object; /* once it has one */
};

struct puzzle {
	struct namer *namer;
	struct cache *cache;
	struct sites sites;
	struct object parent;
	struct conclusion shape;
	VEC(struct piece) pieces; /* by start, the larger first */
	VEC(struct piece *) outers; /* likewise */
};

static int outermost_first(const void *a, const void *b)
{
	const struct piece *x = a, *y = b;

	return kc2c_cmp(x->start, y->start)	  ?:
		       kc2c_cmp(y->size, x->size) ?:
						    strcmp(x->type->name, y->type->name);
}

/* An index hides where a struct starts, but a slab object's bounds may show it. */
static const struct claim *place_indexed(const struct puzzle *puzzle, const struct site *site,
					 const struct claim *claim, struct piece *piece)
{
	struct ctype *type = claim->part.type;
	const s64 offset = site->object_offset + claim->part.offset;

	if (!puzzle->cache || !type || claim->common)
		return NULL;
	piece->start = puzzle->parent.start;
	if (cache_fits(puzzle->cache, type) && field_in_array(type, site->object_offset))
		return claim;

	piece->start += offset;
	piece->in_array = true;
	if (puzzle->cache->generic && offset % type->size == 0 &&
	    (u64)-claim->part.offset < type->size && !field_in_array(type, -claim->part.offset))
		return claim;
	return NULL;
}

/* Only the bounds of a slab object can show that a widened pointer was right. */
static const struct claim *holder_of(const struct puzzle *puzzle, const struct site *site,
				     const struct witness *witness)
{
	const struct claim *claim = witness_holder(witness, CLAIMS_WIDENED);

	if (claim && puzzle->cache && site->addr + claim->part.offset == puzzle->parent.start &&
	    cache_fits(puzzle->cache, claim->part.type))
		return claim;
	return witness_holder(witness, 0);
}

/* The struct that the code of @site takes itself to be accessing. */
static bool piece_of(const struct puzzle *puzzle, const struct site *site, struct piece *piece)
{
	const struct witness *witness = witness_of(&puzzle->namer->witnesses, site);
	const struct claim *claim = holder_of(puzzle, site, witness);
	const struct object *parent = &puzzle->parent;
	u64 room;

	*piece = (struct piece){ .start = claim ? site->addr + claim->part.offset : 0 };
	claim = claim ?: place_indexed(puzzle, site, &witness->indexed, piece);
	if (!claim)
		return false;

	piece->type = ctype_plain(claim->part.type);
	piece->function = claim->function;
	piece->size = piece->type->size;
	if (!parent->size)
		return piece->start % sizeof(u32) == 0;

	room = parent->start + parent->size - piece->start;
	if (piece->start < parent->start || piece->size > room)
		return false;
	if (piece->start == parent->start && ctype_is_flexible(piece->type))
		piece->size = room;
	return true;
}

static bool is_whole(const struct puzzle *puzzle, const struct piece *piece)
{
	return puzzle->cache && piece->start == puzzle->parent.start && !piece->in_array &&
	       cache_fits(puzzle->cache, piece->type);
}

/* Sites that differ only in their task, CPU or outer callers have the same to say. */
static bool repeats(const struct puzzle *puzzle, u32 index)
{
	struct witnesses *witnesses = &puzzle->namer->witnesses;
	struct site *const *site = &puzzle->sites.items[index];

	return index && site[0]->addr == site[-1]->addr && site[0]->size == site[-1]->size &&
	       site[0]->object_offset == site[-1]->object_offset &&
	       witness_of(witnesses, site[0]) == witness_of(witnesses, site[-1]);
}

/* Returns whether a piece is the whole of its slab object. */
static bool collect(struct puzzle *puzzle)
{
	struct map seen = {};
	struct piece piece;
	bool whole = false;

	for (u32 i = 0; i < puzzle->sites.len; i++) {
		if (repeats(puzzle, i) || !piece_of(puzzle, puzzle->sites.items[i], &piece) ||
		    (*map_slot(&seen, piece.start, (uintptr_t)piece.type))++)
			continue;
		*vec_push(&puzzle->pieces) = piece;
		whole |= is_whole(puzzle, &piece);
	}
	map_free(&seen);
	return whole;
}

static bool covers(const struct piece *piece, u64 addr)
{
	return addr - piece->start < piece->size;
}

static u32 first_rival(u32 end)
{
	return end - min_t(u32, end, MAX_RIVALS);
}

static void nest(struct puzzle *puzzle)
{
	vec_sort(&puzzle->pieces, outermost_first);
	vec_for_each(piece, &puzzle->pieces) {
		struct piece **outers = puzzle->outers.items;
		const u32 end = puzzle->outers.len;
		u32 holders = 0;

		for (u32 i = first_rival(end); i < end; i++) {
			if (covers(outers[i], piece->start) &&
			    ctype_embeds(outers[i]->type, piece->start - outers[i]->start,
					 piece->type)) {
				piece->outer = outers[i];
				holders++;
			}
		}
		if (holders == 1)
			continue;

		piece->outer = piece;
		for (u32 i = first_rival(end); i < end; i++) {
			if (covers(outers[i], piece->start)) {
				outers[i]->disputed = true;
				piece->disputed = true;
			}
		}
		*vec_push(&puzzle->outers) = piece;
	}
}

static bool may_lie_in(const struct witness *witness, const struct site *site,
		       const struct piece *piece)
{
	const u64 offset = site->addr - piece->start;

	return field_fit(piece->type, offset, site->size) != FIT_NONE &&
	       shape_allows(witness, piece->type, offset);
}

/* The one piece that a site with none of its own can lie in. Those before @end start by it. */
static struct piece *find_holder(const struct puzzle *puzzle, const struct site *site, u32 end)
{
	const struct witness *witness = witness_of(&puzzle->namer->witnesses, site);
	struct piece *found = NULL;
	u32 count = 0;

	for (u32 i = first_rival(end); i < end; i++) {
		struct piece *piece = puzzle->outers.items[i];

		if (!covers(piece, site->addr))
			continue;
		if (!witness_allows(witness, piece->type, site->addr - piece->start)) {
			piece->disputed = true;
		} else if (may_lie_in(witness, site, piece)) {
			found = piece;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

static bool may_inherit(const struct puzzle *puzzle, const struct site *site,
			const struct piece *piece)
{
	const struct witness *witness = witness_of(&puzzle->namer->witnesses, site);

	if (witness->claims.len)
		return true;
	/* A module with no BTF has structs that nothing here could name. */
	if (witness->undescribed || witness->allocator)
		return false;
	/* What lies on a stack is gone when its function returns. */
	if (puzzle->parent.class == OBJECT_STACK)
		return false;
	return !piece->disputed ||
	       shape_speaks_for(witness, piece->type, site->addr - piece->start);
}

static void explain(const struct puzzle *puzzle, const struct piece *piece,
		    struct conclusion *conclusion)
{
	const u64 offset = piece->start - puzzle->parent.start;

	if (!piece->function)
		*conclusion = puzzle->shape;
	else if (is_whole(puzzle, piece) || !puzzle->parent.size)
		conclude(conclusion, piece->type, CONFIDENCE_LIKELY,
			 "%s() treats it as this struct%s", piece->function,
			 puzzle->cache ? ", which fits its cache" : "");
	else
		conclude(conclusion, piece->type, CONFIDENCE_LIKELY,
			 "%s() treats +%#llx of %s as this struct", piece->function, offset,
			 piece->in_array		      ? "an array" :
			 puzzle->parent.class == OBJECT_STACK ? "a stack" :
								"a larger object");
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
		cache_saw(puzzle->cache, piece->type);
	} else {
		object.size = piece->size;
		object.align = object.align && offset % object.align == 0 ? object.align : 0;
	}

	piece->object = profile->objects.len;
	*vec_push(&profile->objects) = object;
	explain(puzzle, piece, &conclusion);
	namer_set_type(puzzle->namer, piece->object, &conclusion);
	return piece->object;
}

static struct piece *own_piece(const struct puzzle *puzzle, const struct site *site)
{
	struct piece key, *piece;

	if (!piece_of(puzzle, site, &key))
		return NULL;
	piece = bsearch(&key, puzzle->pieces.items, puzzle->pieces.len, sizeof(key),
			outermost_first);
	return piece ? piece->outer : NULL;
}

struct home {
	struct piece *piece;
	bool is_own; /* the code of the site points to it */
};

/* Every site has its say on each piece before any is moved. */
static void move_sites(const struct puzzle *puzzle)
{
	struct home *homes __free = xcalloc(puzzle->sites.len, sizeof(*homes));
	u32 end = 0;

	for (u32 i = 0; i < puzzle->sites.len; i++) {
		const struct site *site = puzzle->sites.items[i];
		struct piece *own;

		if (repeats(puzzle, i)) {
			homes[i] = homes[i - 1];
			continue;
		}
		while (end < puzzle->outers.len && puzzle->outers.items[end]->start <= site->addr)
			end++;
		own = own_piece(puzzle, site);
		homes[i] = (struct home){ own ?: find_holder(puzzle, site, end), own };
	}

	for (u32 i = 0; i < puzzle->sites.len; i++) {
		struct site *site = puzzle->sites.items[i];
		struct piece *piece = homes[i].piece;

		if (!piece || (!homes[i].is_own && !may_inherit(puzzle, site, piece)))
			continue;
		site->object = object_for(puzzle, piece, site);
		site->object_offset = site->addr - piece->start;
		site->field = 0;
	}
}

bool infer_pieces(struct namer *namer, struct cache *cache, struct sites sites, enum effort effort)
{
	struct puzzle puzzle = { namer, cache, sites, *object_of(namer, sites.items[0]) };
	const bool done = collect(&puzzle) || effort != EFFORT_WHOLE;

	if (effort == EFFORT_SHAPE)
		infer_shape(namer, cache, sites, &puzzle.shape);
	if (puzzle.shape.type)
		*vec_push(&puzzle.pieces) = (struct piece){ puzzle.parent.start, puzzle.parent.size,
							    puzzle.shape.type };
	if (done && puzzle.pieces.len) {
		nest(&puzzle);
		move_sites(&puzzle);
	}
	vec_free(&puzzle.pieces);
	vec_free(&puzzle.outers);
	return done;
}
