/* SPDX-License-Identifier: GPL-2.0 */
/* A few changes to a struct that keep the fields which were seen to clash on different lines. */
#ifndef KC2C_LAYOUT_PROPOSAL_H
#define KC2C_LAYOUT_PROPOSAL_H

#include "layout/layout.h"

enum change_kind {
	CHANGE_MOVE, /* @piece to just before @other, or to the end */
	CHANGE_SWAP,
	CHANGE_PAD, /* a line's worth before @piece, so that what follows keeps its neighbours */
	CHANGE_NEW_LINE, /* @piece starts a line */
	CHANGE_OWN_LINE, /* @piece goes to the end, and starts a line */
	CHANGE_ALIGN, /* the struct starts a line */
};

#define NO_PIECE UINT32_MAX

struct change {
	enum change_kind kind;
	u32 piece;
	u32 other;
};

struct slot {
	u32 piece;
	bool starts_line;
	bool padded;
};

struct arrangement {
	struct slot *slots; /* the pieces in their order */
	u32 *offsets; /* by piece */
	u32 size;
	bool aligned; /* to a line, by a change */
};

/* A written spot and a used one, which share a line more often than before. */
struct pairing {
	u32 writer;
	u32 victim;
	struct placements before;
	struct placements after;
};

struct proposal {
	VEC(struct change) changes; /* none if nothing helps */
	struct arrangement result;
	/* Of the false and lock sharing that was seen. */
	u64 seen;
	u64 remaining;
	u64 inside; /* within single members, which no order of those can part */
	u32 inside_piece; /* the one with most of that */
	VEC(struct pairing) pairings;
};

void proposal_init(struct proposal *proposal, const struct layout *layout);
void proposal_free(struct proposal *proposal);

/* How often two spots share a line. A NULL @arrangement is the present one. */
struct placements spots_together(const struct layout *layout, const struct arrangement *arrangement,
				 u32 a, u32 b);

/* A sentence; the caller frees it. */
char *change_describe(const struct layout *layout, const struct change *change);

#endif
