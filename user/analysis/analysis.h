/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one model behind every output. An analysis ranks the lines and the types
 * of a profile and says why each is contended. It is small: the detail of one
 * line or type is worked out on demand, see finding.h.
 */
#ifndef KC2C_ANALYSIS_ANALYSIS_H
#define KC2C_ANALYSIS_ANALYSIS_H

#include "analysis/sharing.h"
#include "analysis/summary.h"

/* What tells the accesses to one field apart. 0 is by function. */
enum coalesce {
	COALESCE_PID = 1 << 0,
	COALESCE_TID = 1 << 1,
	COALESCE_IADDR = 1 << 2,
	COALESCE_DSO = 1 << 3,
};

/* All zeroes asks for the defaults. */
struct analysis_options {
	enum display display;
	u32 coalesce;
	bool double_line;
};

struct hot_line {
	struct span span;
	u64 contended;
	u32 first_pair;
	u32 nr_pairs;
};

/* The instances of a type, or of whatever is known of objects without one. */
struct hot_type {
	u64 key; /* see site_type_key() */
	u64 contended;
	VEC(u32) sites; /* contended or not */
	VEC(u32) pairs;
};

struct analysis {
	const struct profile *profile;
	struct analysis_options options;
	u32 line_size; /* as grouped */
	struct summary summary;
	/* Those with contention, hottest first. */
	VEC(struct hot_line) lines;
	VEC(struct hot_type) types;
	struct pairs pairs; /* by line */
};

/* @profile must outlive the analysis and stay as it is. @options may be NULL. */
void analysis_init(struct analysis *analysis, const struct profile *profile,
		   const struct analysis_options *options);
void analysis_free(struct analysis *analysis);

/* Of all the contention in the profile, in percent. */
static inline double analysis_share(const struct analysis *analysis, u64 contended)
{
	return percent(contended, analysis->summary.totals.contended);
}

#endif
