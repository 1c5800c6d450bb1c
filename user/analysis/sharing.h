/* SPDX-License-Identifier: GPL-2.0 */
/* Says of each contended access whose write caused it. docs/report.md gives the rules. */
#ifndef KC2C_ANALYSIS_SHARING_H
#define KC2C_ANALYSIS_SHARING_H

#include "analysis/counts.h"

enum sharing {
	SHARING_FALSE,
	SHARING_TRUE,
	SHARING_LOCK, /* between a contended lock and the data beside it */
	SHARING_UNKNOWN,
	NR_SHARINGS
};

/* Each kind of sharing is also a verdict, of the same name. */
enum verdict {
	VERDICT_FALSE = SHARING_FALSE,
	VERDICT_TRUE = SHARING_TRUE,
	VERDICT_LOCK = SHARING_LOCK,
	VERDICT_UNKNOWN = SHARING_UNKNOWN,
	VERDICT_MIXED = NR_SHARINGS,
	NR_VERDICTS
};

/* Why sharing is unknown. */
enum doubt {
	DOUBT_NONE,
	DOUBT_FEW_SAMPLES,
	DOUBT_NO_WRITER,
	DOUBT_NO_STORES,
	DOUBT_ONE_TASK,
	DOUBT_WIDTH,
	DOUBT_NO_ROOM,
	NR_DOUBTS
};

enum pair_flags {
	PAIR_SAME_OBJECT = 1 << 0, /* one instance holds both ends */
	PAIR_VICTIM_WRITTEN = 1 << 1,
	PAIR_WRITER_ATOMIC = 1 << 2,
	PAIR_MANY_WRITERS = 1 << 3, /* several CPUs write the writer's bytes */
	PAIR_WRITER_LOCK = 1 << 4,
	PAIR_VICTIM_LOCK = 1 << 5,
	PAIR_VICTIM_ATOMIC = 1 << 6,
};

/*
 * Writes to one field made @count accesses to another, or to itself, miss. Each
 * end is the busiest site of its field, and stands for that field.
 */
struct pair {
	const struct site *writer; /* NULL if the sharing is unknown */
	const struct site *victim;
	u64 count;
	enum sharing kind;
	enum doubt doubt;
	u32 flags;
};

struct pairs {
	struct pair *items;
	u32 len;
	u32 capacity;
};

/* A line, and with --double-cl the other half of its aligned pair. */
struct span {
	const struct line *lines[2]; /* by address; either may be NULL */
};

/* Declares @line. */
#define span_for_each(line, span)                                                  \
	for (const struct line *line = (span)->lines[0] ?: (span)->lines[1]; line; \
	     (line) = (line) == (span)->lines[0] ? (span)->lines[1] : NULL)

static inline u32 span_offset(const struct profile *profile, const struct span *span,
			      const struct site *site)
{
	const bool upper = &profile->lines.items[site->line] == span->lines[1];

	return site_offset(profile, site) + (upper ? profile->meta.line_size : 0);
}

/* The least evidence for any verdict, in samples. */
#define MIN_CONTENDED 8
#define MIN_WRITES 6 /* to one field, before another passes for unwritten */
#define AMPLE_WRITES 100
#define READ_MOSTLY 16 /* writes to its neighbour for each of its own, or for none */
/* Where ample writes back them up, or watchpoints, which see every access while armed. */
#define MIN_CONFIRMED 4

/* Whether they ran on different CPUs, and in different tasks too. */
bool sites_are_strangers(const struct site *a, const struct site *b);

/* Appends pairs whose counts add up to the contention of the span's sites. */
void sharing_attribute(const struct profile *profile, const struct span *span, enum display display,
		       struct pairs *pairs);

struct judgement {
	enum verdict verdict;
	enum doubt doubt; /* the main cause of the unknown part */
	u64 split[NR_SHARINGS];
};

/* @unplaced is the contention that no site accounts for. */
struct judgement sharing_judge(const struct pair *pairs, u32 nr_pairs, u64 unplaced);

/* Whether @part of @whole is enough to shape a verdict. */
static inline bool sharing_matters(u64 part, u64 whole)
{
	return part >= 3 && part >= whole / 10;
}

extern const char *const verdict_names[NR_VERDICTS];
extern const struct wording doubt_names[NR_DOUBTS];

static inline const char *sharing_name(enum sharing kind)
{
	return verdict_names[kind];
}

#endif
