/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A visit examines one line. The registers cover less than half of it, so that
 * takes several armings, in stages. It ends as soon as the line is cleared.
 */
#ifndef KC2C_SOFT_VISIT_H
#define KC2C_SOFT_VISIT_H

#include "soft/post.h"

enum stage {
	STAGE_ACCESSES, /* who touches each word, and how often */
	STAGE_TURNS, /* whether a writer and another user alternate */
	STAGE_TURNS_AGAIN, /* in case one of them was kept from running */
	STAGE_BYTES, /* where in their word the accesses of unknown address lie */
	STAGE_DONE,
};

struct visit {
	struct sightings sightings;
	VEC(struct post) posts; /* empty between visits */
	enum stage stage;
	enum finding finding;
	u64 armed_at;
	u32 traps; /* on the busiest post, in the last arming */
};

/* False if there are not two actors to watch. */
bool visit_begin(struct visit *visit, struct survey *survey, const struct candidate *line);

/* False if nothing is left to watch: the finding and the hits are then final. */
bool visit_arm(struct visit *visit);
void visit_collect(struct visit *visit, struct survey *survey);

void visit_free(struct visit *visit);

static inline bool visit_is_contended(const struct visit *visit)
{
	return visit->finding == FOUND_CONTENDED || visit->finding == FOUND_STILL_SHARED;
}

#endif
