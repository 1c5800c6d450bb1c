/* SPDX-License-Identifier: GPL-2.0 */
/* Verdicts in words: who writes, who suffers, and what to do. */
#ifndef KC2C_ANALYSIS_ADVICE_H
#define KC2C_ANALYSIS_ADVICE_H

#include "analysis/finding.h"

/* Those of the kernel's Documentation/kernel-hacking/false-sharing.rst. */
enum remedy {
	REMEDY_NONE,
	REMEDY_OWN_LINE,
	REMEDY_REORDER,
	REMEDY_TEST_FIRST,
	REMEDY_PER_CPU,
	NR_REMEDIES
};

extern const char *const remedy_keys[NR_REMEDIES];

enum remedy pair_remedy(const struct finding *finding, const struct pair *pair);

/* Where an instance can start within a line, and how often both ends then share one. */
struct placements {
	u32 shared;
	u32 total;
};

struct extent {
	u32 offset; /* in the object */
	u32 size;
};

struct placements count_placements(u32 align, u32 line_size, struct extent a, struct extent b);
/* All zeroes unless the type is known to be unaligned. */
struct placements pair_placements(const struct finding *finding, const struct pair *pair);

/* The name of either end of a pair of @finding, as short as is clear. The caller frees it. */
char *pair_end_name(const struct finding *finding, const struct site *end);

struct advice {
	enum sharing kind;
	double share; /* of the finding's contention, in percent */
	char *text;
};

struct advices {
	struct advice items[NR_SHARINGS];
	u32 len;
};

/* One for each kind of sharing that is worth a sentence. */
struct advices finding_advise(const struct finding *finding);
void advices_free(struct advices *advices);

#endif
