/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A whole recording in fixed memory: lines, and the sites that touched them.
 *
 * Both are dense arrays behind an exact index, so counts are exact until an
 * array fills. Then its colder half goes at once (prune.c). Plain lines go
 * before contended ones.
 *
 * As in Space-Saving, a line that enters is credited with the most that it can
 * have had before, as its error, and lines rank by count plus error. So one
 * that turns hot late is never kept out by those that came first.
 *
 * A page with a contended line is "near", and only near lines reach a report.
 * Most samples are plain and far, and are of use only if their page turns near
 * later. A live recording passes over those that stay far to the end of their
 * epoch, and counts them by page, which bounds the error of a line that does.
 *
 * Process context: these functions reschedule. The caller serialises.
 */
#ifndef KC2C_SUMMARY_H
#define KC2C_SUMMARY_H

#include <kc2c/table.h>

#define KC2C_SUMMARY_MIN_LINES 256U
#define KC2C_SUMMARY_MAX_LINES (1U << 19)

/* The bits of an index slot that hold a row number plus one; the rest is hash. */
#define KC2C_INDEX_ROW_MASK ((1U << 22) - 1)

/* Open addressing, never more than half full. */
struct kc2c_index {
	u32 *slots;
	u32 bits;
};

#define KC2C_MEDIAN_SAMPLES 255

/* In a slot of @pages. The other bits count the samples that were passed over. */
#define KC2C_PAGE_IS_NEAR (1ULL << 63)

struct kc2c_summary_size {
	u32 lines;
	u32 nr_cpus; /* one more than the highest CPU number */
	u32 line_size;
	bool stacks;
};

/* The owner of an address, and its offset there. */
struct kc2c_identity {
	u32 owner;
	u32 offset;
};

struct kc2c_summary {
	/* Optional. */
	struct kc2c_identity (*identify)(void *context, const struct kc2c_entry *entry);
	void *context;
	struct kc2c_cpu *cpus; /* the caller fills these in; "node" is used here */
	u64 far_budget; /* far entries that may yet be merged; endless unless the caller sets it */

	struct kc2c_summary_size size;
	struct kc2c_stats stats;

	struct kc2c_line *lines;
	u64 *line_cpus;
	struct kc2c_index line_index;
	u32 nr_lines;
	u32 cpu_words; /* for each line */

	struct kc2c_site *sites;
	struct kc2c_index site_index;
	u32 nr_sites;
	u32 max_sites;

	struct kc2c_stacks stacks;
	struct kc2c_stacks spare_stacks; /* a prune copies the live ones here, and swaps */

	u64 *pages; /* by the top bits of a tally */
	u32 page_shift;

	bool has_pruned;
	u32 plain_budget; /* plain lines that may yet enter in this epoch */

	/* By sketch slot: the most that any one line not in @lines has had. */
	u64 absent[KC2C_NR_TIERS][KC2C_SKETCH_SIZE];
	/* By sketch slot: all that the tables lost. */
	u64 lost[KC2C_NR_TIERS][KC2C_SKETCH_SIZE];

	/* Scratch space, too large for a kernel stack. */
	u32 *moved_to; /* for each line: its new row plus one, or 0 */
	u64 scores[KC2C_MEDIAN_SAMPLES];
};

/* Returns the summary, or NULL if @arena is only measuring. */
struct kc2c_summary *kc2c_summary_layout(struct kc2c_arena *arena,
					 const struct kc2c_summary_size *size);

/*
 * The first plain samples of a line may come an epoch or two before its first
 * contended one. A live recording merges this many far entries, so that the
 * lines that are contended from its start have exact counts.
 */
#define KC2C_LIVE_FAR_BUDGET 8192

/* Call this once before merging the tables of an epoch. */
void kc2c_summary_begin_epoch(struct kc2c_summary *summary);

/* Optional: done for every table of an epoch first, it lets no table's writers be passed over. */
void kc2c_summary_merge_contended(struct kc2c_summary *summary, struct kc2c_table *table);

/* Takes in @table, and resets it. Its CPUs must be below size.nr_cpus, or KC2C_MANY_CPUS. */
void kc2c_summary_merge(struct kc2c_summary *summary, struct kc2c_table *table);

/*
 * A snapshot has the contended lines and the plain ones near them. Select says
 * how many lines and sites that makes; export, called next, copies them out.
 */
void kc2c_summary_select(struct kc2c_summary *summary, u32 *nr_lines, u32 *nr_sites);
void kc2c_summary_export(const struct kc2c_summary *summary, struct kc2c_line *lines,
			 u64 *line_cpus, struct kc2c_site *sites);

#endif
