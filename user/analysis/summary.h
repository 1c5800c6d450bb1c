/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording saw as a whole, and what it could not see. */
#ifndef KC2C_ANALYSIS_SUMMARY_H
#define KC2C_ANALYSIS_SUMMARY_H

#include "analysis/sharing.h"
#include "util/cpus.h"

enum conclusion {
	CONCLUSION_CONTENDED,
	CONCLUSION_SPARSE, /* no line has enough contention for a verdict */
	CONCLUSION_CLEAN,
	CONCLUSION_BLIND, /* nothing was found, but something could have been missed */
};

struct remark {
	enum note_kind kind;
	char *text;
};

struct summary {
	const char *unit; /* of contended samples: "HITM", "points" */
	struct counts totals;
	struct counts shared; /* on contended lines */
	u32 nr_lines;
	u64 named; /* contention on a known type or variable */
	u64 filtered;
	u64 dropped;
	double cpi; /* cycles per instruction, or 0 */
	struct cpus online;
	struct cpus sampled;
	struct cpus uncovered;
	struct cpus starved;
	enum conclusion conclusion;
	VEC(struct remark) remarks; /* the profile's notes and our own */
};

void summary_init(struct summary *summary, const struct profile *profile, enum display display);
void summary_add_span(struct summary *summary, const struct profile *profile,
		      const struct span *span, enum display display);
/* @hottest is the contention of the first line, or 0. */
void summary_conclude(struct summary *summary, const struct profile *profile, u64 hottest);
void summary_free(struct summary *summary);

#endif
