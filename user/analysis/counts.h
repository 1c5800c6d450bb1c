/* SPDX-License-Identifier: GPL-2.0 */
/* Sums of samples. */
#ifndef KC2C_ANALYSIS_COUNTS_H
#define KC2C_ANALYSIS_COUNTS_H

#include "profile/profile.h"

/* What counts as contention: perf c2c's --display. */
enum display {
	DISPLAY_ALL, /* HITM, peer and inferred samples, each once */
	DISPLAY_HITM,
	DISPLAY_LOCAL,
	DISPLAY_REMOTE,
	DISPLAY_PEER,
	NR_DISPLAYS
};

enum latency_kind {
	LATENCY_CONTENDED,
	LATENCY_LOCAL_HITM,
	LATENCY_REMOTE_HITM,
	LATENCY_LOCAL_PEER,
	LATENCY_REMOTE_PEER,
	LATENCY_LOAD, /* loads that were not contended */
	NR_LATENCIES
};

struct counts {
	u64 samples;
	u64 contended; /* by the display */
	u64 writes; /* stores, and locked loads */
	u64 of[KC2C_NR_CLASSES];
	struct {
		u64 cycles;
		u64 samples;
	} latency[NR_LATENCIES];
};

/* Declares @site. */
#define line_for_each_site(site, profile, line)                                     \
	for (const struct site *site = (profile)->sites.items + (line)->first_site; \
	     (site) < (profile)->sites.items + (line)->first_site + (line)->nr_sites; (site)++)

/* The kinds of sample that count as contention. */
static inline u32 display_kinds(enum display display)
{
	static const u32 kinds[NR_DISPLAYS] = {
		[DISPLAY_ALL] = KC2C_KIND_CONTENDED,
		[DISPLAY_HITM] = KC2C_KIND_HITM,
		[DISPLAY_LOCAL] = KC2C_KIND(KC2C_LOCAL_HITM),
		[DISPLAY_REMOTE] = KC2C_KIND(KC2C_REMOTE_HITM),
		[DISPLAY_PEER] = KC2C_KIND_PEER,
	};

	return kinds[display];
}

/* Some AMD samples are local and remote HITM at once. perf c2c's total has them twice. */
static inline u64 site_contended(const struct site *site, enum display display)
{
	const u32 kinds = site->kind & display_kinds(display);

	if (!kinds)
		return 0;
	return display == DISPLAY_ALL ? site->count : site->count * __builtin_popcount(kinds);
}

u64 line_contended(const struct line *line, enum display display);

static inline u64 site_writes(const struct site *site)
{
	return site->kind & KC2C_KIND_WRITE ? site->count : 0;
}

void counts_add_site(struct counts *counts, const struct site *site, enum display display);
/* Adds what @line counts and its sites do not. */
void counts_add_other(struct counts *counts, const struct profile *profile, const struct line *line,
		      enum display display);
void counts_add(struct counts *counts, const struct counts *more);
void counts_of_stats(struct counts *counts, const struct kc2c_stats *stats, enum display display);

static inline u64 counts_hitm(const struct counts *counts)
{
	return counts->of[KC2C_LOCAL_HITM] + counts->of[KC2C_REMOTE_HITM];
}

static inline u64 counts_peer(const struct counts *counts)
{
	return counts->of[KC2C_LOCAL_PEER] + counts->of[KC2C_REMOTE_PEER];
}

/* Of the contended samples, those served from afar. */
u64 counts_remote(const struct counts *counts, enum display display);

/* As perf c2c counts them. */
#define KIND_LLC_MISS                                                         \
	(KC2C_KIND(KC2C_LOAD_LOCAL_DRAM) | KC2C_KIND(KC2C_LOAD_REMOTE_DRAM) | \
	 KC2C_KIND(KC2C_LOAD_REMOTE_HIT) | KC2C_KIND(KC2C_REMOTE_HITM))

u64 counts_llc_misses(const struct counts *counts);

/* The mean in cycles, or 0 if no sample had one. */
u64 counts_latency(const struct counts *counts, enum latency_kind kind);

static inline double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * part / whole : 0;
}

/* What the outputs call a member of an enum. */
struct wording {
	const char *key; /* in JSON */
	const char *words;
};

extern const struct wording class_names[KC2C_NR_CLASSES];
extern const struct wording discard_names[KC2C_NR_DISCARDS];

#endif
