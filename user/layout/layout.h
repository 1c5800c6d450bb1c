/* SPDX-License-Identifier: GPL-2.0 */
/* One struct of a profile: how its members are used, and how they might be arranged. */
#ifndef KC2C_LAYOUT_LAYOUT_H
#define KC2C_LAYOUT_LAYOUT_H

#include "analysis/advice.h"

/* The accesses to some part of the struct, over all its instances. */
struct heat {
	struct counts counts;
	VEC(const struct site *) reads;
	VEC(const struct site *) writes;
};

/* The accesses to one field. */
struct spot {
	u32 piece;
	struct extent extent; /* in the struct, as it is now */
	char *path;
	struct heat heat;
};

/* What moves as one: a member, or a run of bitfields. Anonymous structs are opened up. */
struct piece {
	const struct member *members;
	u32 nr_members;
	u32 base; /* that the offsets of those members count from */
	u32 offset;
	u32 size;
	u32 align;
	u32 gap; /* before it, that its alignment does not explain */
	struct heat heat;
};

/* Writes to one spot evicted another, in the same instance. */
struct clash {
	u32 writer;
	u32 victim;
	u64 count;
	enum sharing kind;
};

struct layout {
	const struct analysis *analysis;
	const struct type *type;
	VEC(struct piece) pieces;
	VEC(struct spot) spots; /* by offset */
	VEC(struct clash) clashes; /* hottest first */
	struct counts counts;
	u64 most_writes; /* of any spot */
	u64 split[NR_SHARINGS];
	u64 from_outside; /* false sharing with a neighbour or with the struct around it */
	u32 nr_instances;
	bool inferred; /* the type of the hottest instance is only likely */
	/* The hottest instance lies @shift bytes after some multiple of @align. */
	u32 align;
	u32 shift;
};

/* @name is "struct file", "file", a typedef, or a variable. */
int layout_init(struct layout *layout, const struct analysis *analysis, const char *name);
void layout_free(struct layout *layout);

/* Whether it is written more than to set an instance up. */
bool heat_is_written(const struct layout *layout, const struct heat *heat);

/* "f_count", or "union { f_llist, ... }". The caller frees it. */
char *piece_name(const struct layout *layout, const struct piece *piece);

/* The functions of @heat that write, or else that read, hottest first. */
struct tallies heat_functions(const struct layout *layout, const struct heat *heat, bool writers);

#endif
