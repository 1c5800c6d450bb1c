/* SPDX-License-Identifier: GPL-2.0 */
/* One profile of a comparison, reduced to names: nothing in here is an address. */
#ifndef KC2C_DIFF_SIDE_H
#define KC2C_DIFF_SIDE_H

#include "analysis/analysis.h"

/* The contention on one field, over all the instances of its type. */
struct entry {
	str_id type; /* these are ids in the names that both sides share */
	str_id field;
	str_id writer; /* the field that most often evicts it, or 0 */
	u64 split[NR_SHARINGS];
	u64 count;
	u64 top_count; /* that @writer accounts for */
	VEC(str_id) evictors; /* the full names of the other fields that do */
};

struct side {
	const char *path;
	struct profile profile;
	struct analysis analysis;
	double exposure; /* seconds, or operations */
	u64 avoidable; /* false sharing, and locks beside their data */
	VEC(struct entry) entries;
	struct map index; /* by type and field */
};

/* @ops is a pattern for the count of operations in the command's output, or NULL. */
int side_load(struct side *side, const char *path, const char *ops, struct strings *names);
void side_free(struct side *side);

/* An empty entry if there is none. */
const struct entry *side_entry(const struct side *side, str_id type, str_id field);

/* Whether the two fields were sampled in one line. @neighbour is a full name. */
bool side_saw_together(const struct side *side, const char *type, const char *field,
		       const char *neighbour);

#endif
