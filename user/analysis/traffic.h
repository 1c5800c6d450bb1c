/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which CPU takes lines from which. A sample names only the taker, so the giver
 * is an estimate: each miss is shared among the other CPUs that write its line.
 */
#ifndef KC2C_ANALYSIS_TRAFFIC_H
#define KC2C_ANALYSIS_TRAFFIC_H

#include "analysis/analysis.h"

#define TRAFFIC_MAX 32

struct traffic {
	bool by_node; /* there were too many CPUs */
	u32 len; /* 0 if there were too many nodes as well */
	u32 ids[TRAFFIC_MAX];
	double flow[TRAFFIC_MAX][TRAFFIC_MAX]; /* from a writer to a reader */
	double peak;
};

/* Of @count lines from the rank @first. */
void traffic_estimate(struct traffic *traffic, const struct analysis *analysis, u32 first,
		      u32 count);

#endif
