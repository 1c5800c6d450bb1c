// SPDX-License-Identifier: GPL-2.0
/*
 * A developer reviews every moved member, so this does not sort the struct. It
 * tries each single change to the members that clash, takes the best, and goes
 * on while that pays. Where none pays, it tries one that makes a new pairing, in
 * case a further change mends that.
 */
#include "layout/proposal.h"

#include <math.h>

#define MAX_CHANGES 6
#define MAX_SUSPECTS 8 /* pieces that a round tries to move */
#define MAX_WATCHED 24 /* spots that are checked for new pairings */
#define MAX_CLASHES 64
#define PASSED_ON 0.5 /* of its misses, when a field leaves other readers behind */

/* Costs are in parts of the false sharing that was seen. */
#define COST_OF_CHANGE 0.04
#define STRAY_SAMPLES 2.0 /* which are never worth a change, however few there are in all */
#define COST_OF_LINE 0.05 /* by which the struct grows */
#define COST_OF_DOUBLING 0.3 /* its size */
/* Readers that always hit go unsampled, so it is safer to move the writer. */
#define COST_OF_MOVING_READER 0.02
#define COST_OF_PADDING 0.15 /* a count of bytes goes stale, as an alignment does not */
#define COST_OF_SHIFT 0.0005 /* of a member, which other workloads may mind */

struct planner {
	const struct layout *layout;
	u64 seen;
	double change_cost;
	u32 watched[MAX_WATCHED];
	u32 nr_watched;
	/* Pieces outside this range of slots stay where they are. */
	u32 first;
	u32 end;
	struct arrangement current;
	struct arrangement trial;
	struct change best;
	double best_cost;
	bool bold; /* new pairings cost nothing, for now */
	struct map tried; /* pieces, in this round */
};

static struct extent extent_in(const struct layout *layout, const struct arrangement *arrangement,
			       u32 index)
{
	const struct spot *spot = &layout->spots.items[index];
	struct extent extent = spot->extent;

	if (arrangement)
		extent.offset += arrangement->offsets[spot->piece] -
				 layout->pieces.items[spot->piece].offset;
	if (!arrangement || !arrangement->aligned)
		extent.offset += layout->shift;
	return extent;
}

struct placements spots_together(const struct layout *layout, const struct arrangement *arrangement,
				 u32 a, u32 b)
{
	const u32 line_size = layout->analysis->line_size;

	return count_placements(arrangement && arrangement->aligned ? line_size : layout->align,
				line_size, extent_in(layout, arrangement, a),
				extent_in(layout, arrangement, b));
}

static double share_of(struct placements placements)
{
	return (double)placements.shared / placements.total;
}

/* Of the placements in which two spots met, the part in which they still do. */
static double still_together(const struct layout *layout, const struct arrangement *arrangement,
			     u32 a, u32 b)
{
	const double before = share_of(spots_together(layout, NULL, a, b));
	const double after = share_of(spots_together(layout, arrangement, a, b));

	return after < before ? after / before : after > 0;
}

/*
 * After a write only the first read of the line misses. To take that field away
 * passes the miss on to the next, so any reader that stays counts.
 */
static double readers_left(const struct layout *layout, const struct arrangement *arrangement,
			   u32 writer)
{
	const struct spot *spots = layout->spots.items;
	const u32 offset = spots[writer].extent.offset, line_size = layout->analysis->line_size;
	double most = 0;
	u32 i = writer;

	while (i && offset - spots[i - 1].extent.offset < line_size)
		i--;
	for (; i < layout->spots.len && spots[i].extent.offset < (u64)offset + line_size; i++)
		if (spots[i].piece != spots[writer].piece && spots[i].heat.reads.len &&
		    spots_together(layout, NULL, writer, i).shared)
			most = max(most, still_together(layout, arrangement, writer, i));
	return most;
}

static double remaining(const struct layout *layout, const struct arrangement *arrangement)
{
	double left = arrangement->aligned ? 0 : layout->from_outside;

	vec_for_each(clash, &layout->clashes) {
		double part = 1;

		if (vec_index(&layout->clashes, clash) < MAX_CLASHES)
			part = still_together(layout, arrangement, clash->writer, clash->victim);
		if (part < PASSED_ON)
			part = max(part,
				   PASSED_ON * readers_left(layout, arrangement, clash->writer));
		left += part * clash->count;
	}
	return left;
}

static bool is_new_pairing(const struct layout *layout, const struct arrangement *arrangement,
			   struct pairing *pairing)
{
	const struct spot *writer = &layout->spots.items[pairing->writer];

	if (!heat_is_written(layout, &writer->heat) ||
	    writer->piece == layout->spots.items[pairing->victim].piece)
		return false;
	pairing->after = spots_together(layout, arrangement, pairing->writer, pairing->victim);
	if (!pairing->after.shared)
		return false;
	pairing->before = spots_together(layout, NULL, pairing->writer, pairing->victim);
	return share_of(pairing->after) > share_of(pairing->before);
}

/* No more accesses can miss than there are, nor more than there are writes. */
static double risk(const struct planner *planner, const struct arrangement *arrangement)
{
	const struct spot *spots = planner->layout->spots.items;
	double sum = 0;

	for (u32 i = 0; i < planner->nr_watched; i++) {
		for (u32 j = 0; j < planner->nr_watched; j++) {
			struct pairing pairing = { planner->watched[i], planner->watched[j] };

			if (is_new_pairing(planner->layout, arrangement, &pairing))
				sum += min(spots[pairing.writer].heat.counts.writes,
					   spots[pairing.victim].heat.counts.samples) *
				       (share_of(pairing.after) - share_of(pairing.before));
		}
	}
	return sum;
}

/* Lays the pieces out as a compiler would. */
static void place(const struct layout *layout, struct arrangement *arrangement)
{
	const u32 line_size = layout->analysis->line_size;
	u64 end = 0;

	for (u32 i = 0; i < layout->pieces.len; i++) {
		const struct slot *slot = &arrangement->slots[i];
		const struct piece *piece = &layout->pieces.items[slot->piece];

		end = ALIGN(end, slot->starts_line ? max(line_size, piece->align) : piece->align) +
		      piece->gap;
		end += slot->padded ? line_size : 0;
		arrangement->offsets[slot->piece] = end;
		end += piece->size;
	}
	arrangement->size = ALIGN(end,
				  max(layout->type->align, arrangement->aligned ? line_size : 1));
}

static u32 slot_of(const struct layout *layout, const struct arrangement *arrangement, u32 piece)
{
	u32 i = 0;

	while (i < layout->pieces.len && arrangement->slots[i].piece != piece)
		i++;
	return i;
}

static void move_slot(struct slot *slots, u32 from, u32 before)
{
	const struct slot moved = slots[from];
	const u32 to = before > from ? before - 1 : before;

	if (to > from)
		memmove(&slots[from], &slots[from + 1], (to - from) * sizeof(*slots));
	else
		memmove(&slots[to + 1], &slots[to], (from - to) * sizeof(*slots));
	slots[to] = moved;
}

static void apply(const struct layout *layout, struct arrangement *arrangement,
		  struct change change)
{
	const u32 at = slot_of(layout, arrangement, change.piece);
	const u32 other = slot_of(layout, arrangement, change.other);
	struct slot *slots = arrangement->slots, swapped;

	if (change.kind == CHANGE_SWAP) {
		swapped = slots[at];
		slots[at] = slots[other];
		slots[other] = swapped;
	}
	if (change.kind == CHANGE_PAD)
		slots[at].padded = true;
	if (change.kind == CHANGE_NEW_LINE || change.kind == CHANGE_OWN_LINE)
		slots[at].starts_line = true;
	if (change.kind == CHANGE_MOVE || change.kind == CHANGE_OWN_LINE)
		move_slot(slots, at, other);
	arrangement->aligned |= change.kind >= CHANGE_NEW_LINE;
	place(layout, arrangement);
}

static double fixed_cost(const struct planner *planner, const struct arrangement *arrangement)
{
	const struct layout *layout = planner->layout;
	const u32 growth = arrangement->size - min(arrangement->size, layout->type->size);
	const double cost = remaining(layout, arrangement) / planner->seen +
			    COST_OF_LINE * growth / layout->analysis->line_size +
			    COST_OF_DOUBLING * growth /
				    max(layout->type->size, 4 * layout->analysis->line_size);
	u32 shifted = 0;

	vec_for_each(piece, &layout->pieces)
		shifted += arrangement->offsets[vec_index(&layout->pieces, piece)] != piece->offset;
	return cost + min(COST_OF_SHIFT * shifted, COST_OF_CHANGE);
}

static void try_change(struct planner *planner, struct change change)
{
	const struct layout *layout = planner->layout;
	double cost;

	memcpy(planner->trial.slots, planner->current.slots,
	       layout->pieces.len * sizeof(struct slot));
	planner->trial.aligned = planner->current.aligned;
	apply(layout, &planner->trial, change);

	cost = fixed_cost(planner, &planner->trial);
	if (change.piece != NO_PIECE &&
	    !heat_is_written(layout, &layout->pieces.items[change.piece].heat))
		cost += COST_OF_MOVING_READER;
	if (change.kind == CHANGE_PAD)
		cost += COST_OF_PADDING;
	if (cost < planner->best_cost && !planner->bold)
		cost += risk(planner, &planner->trial) / planner->seen;
	if (cost < planner->best_cost) {
		planner->best = change;
		planner->best_cost = cost;
	}
}

static void try_piece(struct planner *planner, u32 piece)
{
	const struct layout *layout = planner->layout;
	const struct slot *slots = planner->current.slots;
	const u32 last = planner->end < layout->pieces.len ? slots[planner->end].piece : NO_PIECE;
	const u32 at = slot_of(layout, &planner->current, piece);

	if (at < planner->first || at >= planner->end || planner->tried.len == MAX_SUSPECTS ||
	    (*map_slot(&planner->tried, piece, 0))++)
		return;
	for (u32 i = planner->first; i < planner->end; i++) {
		if (i != at && i != at + 1)
			try_change(planner, (struct change){ CHANGE_MOVE, piece, slots[i].piece });
		if (layout->pieces.items[slots[i].piece].size == layout->pieces.items[piece].size)
			try_change(planner, (struct change){ CHANGE_SWAP, piece, slots[i].piece });
	}
	try_change(planner, (struct change){ CHANGE_MOVE, piece, last });
	try_change(planner, (struct change){ CHANGE_NEW_LINE, piece, NO_PIECE });
	try_change(planner, (struct change){ CHANGE_OWN_LINE, piece, last });
	try_change(planner, (struct change){ CHANGE_PAD, piece, NO_PIECE });
}

static void try_pair(struct planner *planner, u32 a, u32 b)
{
	const struct spot *spots = planner->layout->spots.items;

	if (spots[a].piece != spots[b].piece) {
		try_piece(planner, spots[a].piece);
		try_piece(planner, spots[b].piece);
	}
}

static double whole_cost(const struct planner *planner)
{
	return fixed_cost(planner, &planner->current) +
	       risk(planner, &planner->current) / planner->seen;
}

static bool find_change(struct planner *planner, bool bold)
{
	const struct layout *layout = planner->layout;
	const double limit = (bold ? fixed_cost(planner, &planner->current) : whole_cost(planner)) -
			     planner->change_cost;

	planner->bold = bold;
	planner->best_cost = limit;
	for (u32 i = 0; i < planner->nr_watched; i++) {
		for (u32 j = 0; j < planner->nr_watched && planner->tried.len < MAX_SUSPECTS / 2;
		     j++) {
			struct pairing pairing = { planner->watched[i], planner->watched[j] };

			if (is_new_pairing(layout, &planner->current, &pairing))
				try_pair(planner, pairing.writer, pairing.victim);
		}
	}
	vec_for_each(clash, &layout->clashes)
		if (spots_together(layout, &planner->current, clash->writer, clash->victim).shared)
			try_pair(planner, clash->writer, clash->victim);
	try_change(planner, (struct change){ CHANGE_ALIGN, NO_PIECE, NO_PIECE });
	map_free(&planner->tried);
	return planner->best_cost < limit;
}

/* Keeps the changes up to the point at which they had paid best. */
static void search(struct planner *planner, struct proposal *proposal)
{
	double lowest = whole_cost(planner);
	u32 kept = 0;

	while (proposal->changes.len < MAX_CHANGES &&
	       (find_change(planner, false) || find_change(planner, true))) {
		double cost;

		apply(planner->layout, &planner->current, planner->best);
		*vec_push(&proposal->changes) = planner->best;
		cost = whole_cost(planner) + planner->change_cost * proposal->changes.len;
		if (cost < lowest) {
			lowest = cost;
			kept = proposal->changes.len;
		}
	}
	proposal->changes.len = kept;
}

static int busiest_first(const void *a, const void *b, void *spots)
{
	const u32 x = *(const u32 *)a, y = *(const u32 *)b;
	const struct spot *all = spots;

	return kc2c_cmp(all[y].heat.counts.samples, all[x].heat.counts.samples) ?: kc2c_cmp(x, y);
}

static void watch_spots(struct planner *planner)
{
	const struct layout *layout = planner->layout;
	u32 *order __free = xcalloc(layout->spots.len, sizeof(*order));

	for (u32 i = 0; i < layout->spots.len; i++)
		order[i] = i;
	qsort_r(order, layout->spots.len, sizeof(*order), busiest_first, layout->spots.items);
	planner->nr_watched = min_t(u32, layout->spots.len, MAX_WATCHED);
	memcpy(planner->watched, order, planner->nr_watched * sizeof(*order));
}

/* Code may cast a struct to the one that it starts with, and a flexible array must end it. */
static void pin_ends(struct planner *planner)
{
	const struct layout *layout = planner->layout;
	const struct piece *first = layout->pieces.items, *last = first + layout->pieces.len - 1;
	const struct type *types = layout->analysis->profile->types.items;

	planner->first = types[first->members->type].kind == TYPE_STRUCT &&
			 first->size > sizeof(u64);
	planner->end = layout->pieces.len - !last->size;
}

static struct arrangement present(const struct layout *layout)
{
	struct arrangement arrangement = {
		.slots = xcalloc(layout->pieces.len, sizeof(struct slot)),
		.offsets = xcalloc(layout->pieces.len, sizeof(u32)),
		.size = layout->type->size,
	};

	for (u32 i = 0; i < layout->pieces.len; i++) {
		arrangement.slots[i].piece = i;
		arrangement.offsets[i] = layout->pieces.items[i].offset;
	}
	return arrangement;
}

static void arrangement_free(struct arrangement *arrangement)
{
	free(arrangement->slots);
	free(arrangement->offsets);
}

static void count_clashes(struct proposal *proposal, const struct layout *layout)
{
	u64 *inside __free = xcalloc(layout->pieces.len, sizeof(*inside));

	proposal->seen = layout->from_outside;
	vec_for_each(clash, &layout->clashes) {
		const u32 piece = layout->spots.items[clash->writer].piece;

		proposal->seen += clash->count;
		if (piece != layout->spots.items[clash->victim].piece)
			continue;
		proposal->inside += clash->count;
		inside[piece] += clash->count;
		if (inside[piece] > inside[proposal->inside_piece])
			proposal->inside_piece = piece;
	}
}

/* The search watched only the busiest spots; the reader is told of all. */
static void find_pairings(struct proposal *proposal, const struct layout *layout)
{
	struct map told = {};

	for (u32 i = 0; i < layout->spots.len; i++) {
		for (u32 j = 0; j < layout->spots.len; j++) {
			const u32 a = layout->spots.items[i].piece,
				  b = layout->spots.items[j].piece;
			struct pairing pairing = { i, j };

			if (is_new_pairing(layout, &proposal->result, &pairing) &&
			    !(*map_slot(&told, min(a, b), max(a, b)))++)
				*vec_push(&proposal->pairings) = pairing;
		}
	}
	map_free(&told);
}

void proposal_init(struct proposal *proposal, const struct layout *layout)
{
	struct planner planner = { .layout = layout };

	*proposal = (struct proposal){ .result = present(layout) };
	count_clashes(proposal, layout);
	proposal->remaining = proposal->seen;
	if (layout->type->kind != TYPE_STRUCT ||
	    !sharing_matters(proposal->seen, layout->counts.contended))
		return;

	planner.seen = proposal->seen;
	planner.change_cost = max(COST_OF_CHANGE, STRAY_SAMPLES / proposal->seen);
	planner.current = present(layout);
	planner.trial = present(layout);
	watch_spots(&planner);
	pin_ends(&planner);
	search(&planner, proposal);
	arrangement_free(&planner.current);
	arrangement_free(&planner.trial);

	vec_for_each(change, &proposal->changes)
		apply(layout, &proposal->result, *change);
	if (proposal->changes.len) {
		proposal->remaining = llround(remaining(layout, &proposal->result));
		find_pairings(proposal, layout);
	}
}

void proposal_free(struct proposal *proposal)
{
	arrangement_free(&proposal->result);
	vec_free(&proposal->changes);
	vec_free(&proposal->pairings);
}

char *change_describe(const struct layout *layout, const struct change *change)
{
	const struct piece *pieces = layout->pieces.items;
	char *piece __free = change->piece != NO_PIECE ?
				     piece_name(layout, &pieces[change->piece]) :
				     NULL;
	char *other __free = change->other != NO_PIECE ?
				     piece_name(layout, &pieces[change->other]) :
				     NULL;
	char *where __free = other ? xasprintf("just before %s", other) : xstrdup("the end");

	switch (change->kind) {
	case CHANGE_MOVE:
		return xasprintf("Move %s to %s.", piece, where);
	case CHANGE_SWAP:
		return xasprintf("Swap %s and %s.", piece, other);
	case CHANGE_PAD:
		return xasprintf("Put %u bytes of padding before %s.", layout->analysis->line_size,
				 piece);
	case CHANGE_NEW_LINE:
		return xasprintf("Align %s to a cache line.", piece);
	case CHANGE_OWN_LINE:
		return xasprintf("Move %s to %s, and align it to a cache line.", piece, where);
	default:
		return xstrdup("Align the struct to a cache line.");
	}
}
