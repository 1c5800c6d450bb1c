/* SPDX-License-Identifier: GPL-2.0 */
/* What changed between two profiles, and whether that is more than noise. */
#ifndef KC2C_DIFF_COMPARE_H
#define KC2C_DIFF_COMPARE_H

#include "diff/side.h"

/* In percent: how far two runs of one benchmark may differ, sampling aside. */
#define DEFAULT_NOISE 50

enum {
	BEFORE,
	AFTER,
	NR_SIDES
};

enum trend {
	TREND_NOISE,
	TREND_DOWN,
	TREND_UP,
};

/* In the order in which they are shown. */
enum fate {
	FATE_NEW,
	FATE_WENT,
	FATE_STAYED,
	NR_FATES
};

struct rates {
	u64 count[NR_SIDES];
	double rate[NR_SIDES]; /* for each second or operation */
	enum trend trend;
};

struct field_change {
	const char *type;
	const char *field;
	const char *writer; /* for false sharing and locks, the field that evicts it */
	enum sharing kind;
	enum sharing old_kind; /* differs only if both are plain to see */
	enum fate fate;
	struct rates rates;
	VEC(const char *) neighbours; /* that evict it, and were not seen beside it before */
};

static inline bool change_is_news(const struct field_change *change)
{
	return change->rates.trend || change->old_kind != change->kind;
}

struct comparison {
	struct side sides[NR_SIDES];
	struct strings names;
	bool per_op;
	double noise;
	double pace; /* of sampling, after over before, where it should have been 1 */
	struct rates total;
	struct rates avoidable;
	VEC(struct field_change) changes;
	bool changed;
};

/* Needs comparison_free() even if it fails. @ops is as for side_load(). */
int comparison_init(struct comparison *comparison, const char *const paths[NR_SIDES],
		    const char *ops, double noise);
void comparison_free(struct comparison *comparison);

/* In percent; infinite from nothing. */
double rates_growth(const struct rates *rates);

/* Whether all contention, or the avoidable part, grew beyond noise and by more than @limit. */
bool comparison_regressed(const struct comparison *comparison, double limit);

#endif
