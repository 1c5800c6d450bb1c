// SPDX-License-Identifier: GPL-2.0
#include "output/accesses.h"

#include "analysis/advice.h"
#include "analysis/place.h"

#define MAX_PER_FIELD 4

char *access_by(const struct analysis *analysis, const struct group *access)
{
	const struct profile *profile = analysis->profile;
	const u32 code = group_caller(analysis, access);
	char *function __free = code_name(profile, access->top->code);
	char *caller __free = code ? code_name(profile, code) : NULL;

	return caller ? xasprintf("%s < %s", function, caller) : xstrdup(function);
}

char *cell_name(const struct finding *finding, const struct cell *cell)
{
	const struct profile *profile = finding->analysis->profile;
	const struct site *site = cell->group.top;

	if (site_field(profile, site)->path)
		return pair_end_name(finding, site);
	if (!finding->line || !site_object(profile, site)->size)
		return xstrdup("");
	return (finding->objects.len == 1 ? place_name : place_full_name)(profile, site);
}

/* A field that matters shows its hottest access and its busiest writer, at the least. */
static bool is_shown(const struct finding *finding, const struct cell *cell, u32 index)
{
	const struct group *accesses = &finding->accesses.items[cell->first_access];
	u32 writer = 0;

	if (!finding_stands_out(finding, &cell->group.counts))
		return false;
	for (u32 i = 0; i < cell->nr_accesses; i++)
		if (accesses[i].counts.writes > accesses[writer].counts.writes)
			writer = i;
	return !index || index == writer ||
	       (index < MAX_PER_FIELD && finding_stands_out(finding, &accesses[index].counts));
}

static void add_place(struct grid *grid, const struct finding *finding, const struct cell *cell)
{
	grid_take(grid, cell ? xasprintf("%u", cell->offset) : NULL);
	grid_nonzero(grid, cell ? cell->size : 0);
	grid_take(grid, cell ? cell_name(finding, cell) : NULL);
}

static void add_counts(struct grid *grid, const struct counts *counts)
{
	grid_count(grid, counts->contended);
	grid_count(grid, counts->writes);
	grid_nonzero(grid, counts_latency(counts, LATENCY_CONTENDED));
}

static void add_access(struct grid *grid, const struct finding *finding, const struct group *access,
		       const struct report_options *options)
{
	const struct profile *profile = finding->analysis->profile;
	const u32 source = code_source(profile, site_code(profile, access->top));

	add_counts(grid, &access->counts);
	grid_cell(grid, "%s", group_access(access));
	grid_take(grid, access_by(finding->analysis, access));
	grid_take(grid, options->no_source ? NULL : source_position(profile, source, false));
}

void text_accesses(FILE *out, const struct finding *finding, const struct report_options *options)
{
	struct counts rest = finding->other;
	struct grid grid = {};

	grid_column(&grid, "offset", COLUMN_NUMBER);
	grid_column(&grid, "size", COLUMN_OPTIONAL);
	grid_column(&grid, "field", COLUMN_NAME | COLUMN_OPTIONAL);
	grid_column(&grid, finding->analysis->summary.unit, COLUMN_NUMBER);
	grid_column(&grid, "writes", COLUMN_NUMBER);
	grid_column(&grid, "cycles", COLUMN_OPTIONAL);
	grid_column(&grid, "access", COLUMN_LEFT);
	grid_column(&grid, "by", COLUMN_NAME);
	grid_column(&grid, "source", COLUMN_NAME | COLUMN_OPTIONAL);
	vec_for_each(cell, &finding->cells) {
		const struct cell *unnamed = cell;

		for (u32 i = 0; i < cell->nr_accesses; i++) {
			const struct group *access =
				&finding->accesses.items[cell->first_access + i];

			if (!options->show_all && !is_shown(finding, cell, i)) {
				counts_add(&rest, &access->counts);
				continue;
			}
			add_place(&grid, finding, unnamed);
			add_access(&grid, finding, access, options);
			unnamed = NULL;
		}
	}
	if (rest.contended || rest.writes) {
		add_place(&grid, finding, NULL);
		add_counts(&grid, &rest);
		grid_take(&grid, NULL);
		grid_cell(&grid, "(others)");
		grid_take(&grid, NULL);
	}
	grid_flush(&grid, out, 1, report_cut(options));
}
