/* SPDX-License-Identifier: GPL-2.0 */
/* What the software source keeps from one visit to the next. */
#ifndef KC2C_SOFT_SURVEY_H
#define KC2C_SOFT_SURVEY_H

#include "soft/candidates.h"
#include "soft/hazards.h"
#include "soft/roster.h"

struct survey {
	struct scope scope;
	struct kcore *kcore; /* or NULL */
	struct hazards hazards;
	struct passages *passages;
	struct candidates *candidates;
	struct roster roster;
	u64 trap_ns; /* the least time seen between two traps of a slot, or 0 */
	u64 some_stack; /* an address in any kernel stack */
	u64 lost; /* events that found their ring full */
};

/* @survey starts as zeroes, and is to be freed even after a failure. */
int survey_init(struct survey *survey, const struct feeder_target *target);
void survey_free(struct survey *survey);

/* The code around @event, or NULL. */
const struct passage *survey_passage(struct survey *survey, const struct event *event);

/* Nominates the lines that it uses. There is no other way for a line to be watched. */
void survey_nominate(struct survey *survey, const struct passage *passage,
		     const struct event *event, bool is_tick);

#endif
