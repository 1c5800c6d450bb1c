// SPDX-License-Identifier: GPL-2.0
#include "output/detail.h"

static void add_both(struct grid *grid, const char *name, u64 all, u64 shared)
{
	grid_cell(grid, "%s", name);
	grid_count(grid, all);
	grid_count(grid, shared);
}

static void add_total(struct grid *grid, const char *prefix, const char *name, u64 count)
{
	grid_cell(grid, "%s%s", prefix, name);
	grid_count(grid, count);
	grid_take(grid, NULL);
}

static void add_samples(struct grid *grid, const struct analysis *analysis)
{
	const struct kc2c_stats *stats = &analysis->profile->stats;

	add_both(grid, "samples", stats->seen, analysis->summary.shared.samples);
	add_total(grid, "  ", "kept", stats->kept);
	for (u32 i = 0; i < KC2C_NR_DISCARDS; i++)
		add_total(grid, i < KC2C_FIRST_DROP ? "  filtered: " : "  dropped: ",
			  discard_names[i].words, stats->discarded[i]);
	add_total(grid, "", "times throttled", stats->throttled);
}

static void add_llc_misses(struct grid *grid, const struct summary *summary)
{
	const u64 all = counts_llc_misses(&summary->totals);
	const u64 shared = counts_llc_misses(&summary->shared);

	add_both(grid, "last-level cache misses", all, shared);
	for (u32 i = 0; i < KC2C_NR_CLASSES; i++) {
		if (!(KIND_LLC_MISS & KC2C_KIND(i)))
			continue;
		grid_cell(grid, "  %s", class_names[i].words);
		grid_cell(grid, "%.1f%%", percent(summary->totals.of[i], all));
		grid_cell(grid, "%.1f%%", percent(summary->shared.of[i], shared));
	}
}

void text_stats(FILE *out, const struct analysis *analysis)
{
	const struct summary *summary = &analysis->summary;
	struct grid grid = {};

	grid_column(&grid, "", COLUMN_LEFT);
	grid_column(&grid, "all", COLUMN_NUMBER);
	grid_column(&grid, "on contended lines", COLUMN_NUMBER);
	add_samples(&grid, analysis);
	for (u32 i = 0; i < KC2C_NR_CLASSES; i++)
		add_both(&grid, class_names[i].words, summary->totals.of[i], summary->shared.of[i]);
	add_llc_misses(&grid, summary);
	add_total(&grid, "", "contended lines", summary->nr_lines);
	grid_flush(&grid, out, 1, 0);
}
