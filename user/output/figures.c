// SPDX-License-Identifier: GPL-2.0
#include "analysis/place.h"
#include "output/accesses.h"
#include "output/detail.h"
#include "util/stream.h"

#define MAX_SYMBOL 40

static const struct {
	const char *title;
	enum kc2c_class class;
} count_columns[] = {
	{ "lcl HITM", KC2C_LOCAL_HITM },    { "rmt HITM", KC2C_REMOTE_HITM },
	{ "lcl peer", KC2C_LOCAL_PEER },    { "rmt peer", KC2C_REMOTE_PEER },
	{ "points", KC2C_INFERRED },	    { "loads", KC2C_LOAD },
	{ "locked", KC2C_LOCKED },	    { "stores", KC2C_STORE },
	{ "st L1 hit", KC2C_STORE_L1_HIT }, { "st L1 miss", KC2C_STORE_L1_MISS },
	{ "st N/A", KC2C_STORE_NO_LEVEL },
};

static const char *const latency_titles[NR_LATENCIES] = {
	[LATENCY_LOCAL_HITM] = "lcl cycles",	  [LATENCY_REMOTE_HITM] = "rmt cycles",
	[LATENCY_LOCAL_PEER] = "lcl peer cycles", [LATENCY_REMOTE_PEER] = "rmt peer cycles",
	[LATENCY_LOAD] = "load cycles",
};

static void print_counts(FILE *out, const struct counts *counts, u32 width)
{
	char *text __free = NULL;
	size_t size;
	FILE *list = xmemstream(&text, &size);

	fprintf(list, "%s samples", grouped(counts->samples));
	for (u32 i = 0; i < KC2C_NR_CLASSES; i++)
		if (counts->of[i])
			fprintf(list, "; %s %s", grouped(counts->of[i]), class_names[i].words);
	fclose(list);
	print_wrapped(out, " ", text, width);
}

/* "0{2 40.0% 12.5%}" or "0{0-1}", as perf c2c has them. */
static void print_node(FILE *out, const struct tally *node, const struct group *access,
		       u32 node_info)
{
	struct cpus cpus = {};
	char *list __free = NULL;

	group_node_cpus(access, node->key, &cpus);
	list = cpus_format(&cpus);
	if (node_info > 1)
		fprintf(out, "%llu{%s}", node->key, list);
	else
		fprintf(out, "%llu{%u %.1f%% %.1f%%}", node->key, cpus_count(&cpus),
			percent(node->contended, access->counts.contended),
			percent(node->writes, access->counts.writes));
}

static char *describe_nodes(const struct analysis *analysis, const struct group *access,
			    u32 node_info)
{
	struct tallies nodes = group_tally(analysis, access, TALLY_NODE);
	char *text = NULL;
	size_t size;
	FILE *out = xmemstream(&text, &size);

	vec_for_each(node, &nodes) {
		if (node->key == KC2C_NO_NODE)
			continue;
		if (ftell(out))
			fputc(' ', out);
		print_node(out, node, access, node_info);
	}
	fclose(out);
	vec_free(&nodes);
	return text;
}

/* "atomic.h:60 (atomic_inc) < file.c:12" */
static char *describe_source(const struct profile *profile, u32 source)
{
	char *text = NULL;
	size_t size;
	FILE *out = xmemstream(&text, &size);

	while (source) {
		const struct source_line *row = &profile->sources.items[source];
		char *position __free = source_position(profile, source, false);

		fputs(position ?: "?", out);
		if (row->inlined_at)
			fprintf(out, " (%s) < ", profile_str(profile, row->function));
		source = row->inlined_at;
	}
	fclose(out);
	return text;
}

static void add_columns(struct grid *grid, const struct report_options *options)
{
	static const char *const node_titles[] = { "nodes", "node{CPUs share writes}",
						   "node{CPU list}" };

	grid_column(grid, "offset", COLUMN_NUMBER);
	grid_column(grid, "field", COLUMN_LEFT | COLUMN_OPTIONAL);
	grid_column(grid, "share", COLUMN_NUMBER);
	for (u32 i = 0; i < ARRAY_SIZE(count_columns); i++)
		grid_column(grid, count_columns[i].title, COLUMN_OPTIONAL);
	for (u32 kind = LATENCY_LOCAL_HITM; kind < NR_LATENCIES; kind++)
		grid_column(grid, latency_titles[kind], COLUMN_OPTIONAL);
	grid_column(grid, "CPUs", COLUMN_NUMBER);
	grid_column(grid, node_titles[min(options->node_info, 2U)], COLUMN_LEFT);
	grid_column(grid, "pid", COLUMN_OPTIONAL);
	grid_column(grid, "tid", COLUMN_LEFT | COLUMN_OPTIONAL);
	grid_column(grid, "code address", COLUMN_OPTIONAL);
	grid_column(grid, "symbol", COLUMN_LEFT | COLUMN_OPTIONAL);
	grid_column(grid, "binary", COLUMN_LEFT | COLUMN_OPTIONAL);
	grid_column(grid, "source", COLUMN_LEFT | COLUMN_OPTIONAL);
}

static void add_actors(struct grid *grid, const struct analysis *analysis,
		       const struct group *access, u32 node_info)
{
	const u32 by = analysis->options.coalesce;
	const struct group_task task = group_task(access);
	struct cpus cpus = {}, nodes = {};

	group_where(access, &cpus, &nodes);
	grid_nonzero(grid, cpus_count(&cpus));
	grid_take(grid,
		  node_info ? describe_nodes(analysis, access, node_info) : cpus_format(&nodes));
	if (!(by & (COALESCE_PID | COALESCE_TID)))
		grid_take(grid, NULL);
	else if (task.pid == KC2C_MANY_TASKS)
		grid_cell(grid, "many");
	else
		grid_cell(grid, "%u", task.pid);
	if (!(by & COALESCE_TID))
		grid_take(grid, NULL);
	else if (task.tid == KC2C_MANY_TASKS)
		grid_cell(grid, "many");
	else
		grid_cell(grid, "%u:%s", task.tid, profile_str(analysis->profile, task.comm));
}

static void add_code(struct grid *grid, const struct analysis *analysis, const struct group *access,
		     const struct report_options *options)
{
	const struct profile *profile = analysis->profile;
	const struct code *code = site_code(profile, access->top);
	const char *binary = binary_path(profile, code->binary);
	const bool exact = analysis->options.coalesce & COALESCE_IADDR;
	char *by __free = access_by(analysis, access);

	grid_take(grid, exact ? xasprintf("%#llx", code->addr) : NULL);
	grid_take(grid,
		  exact ? text_cut(by, options->full_symbols ? UINT32_MAX : MAX_SYMBOL) : NULL);
	grid_cell(grid, "%s",
		  exact || analysis->options.coalesce & COALESCE_DSO ? basename(binary) : "");
	grid_take(grid, exact && code->source && !options->no_source ?
				describe_source(profile, code->source) :
				NULL);
}

static void add_counts(struct grid *grid, const struct finding *finding,
		       const struct counts *counts)
{
	grid_cell(grid, "%.1f%%", percent(counts->contended, finding->counts.contended));
	for (u32 i = 0; i < ARRAY_SIZE(count_columns); i++)
		grid_nonzero(grid, counts->of[count_columns[i].class]);
	for (u32 kind = LATENCY_LOCAL_HITM; kind < NR_LATENCIES; kind++)
		grid_nonzero(grid, counts_latency(counts, kind));
}

void text_figures(FILE *out, const struct finding *finding, const struct report_options *options)
{
	struct grid grid = {};

	print_counts(out, &finding->counts, report_width(options));
	add_columns(&grid, options);
	vec_for_each(cell, &finding->cells) {
		for (u32 i = 0; i < cell->nr_accesses; i++) {
			const struct group *access =
				&finding->accesses.items[cell->first_access + i];

			grid_cell(&grid, "%u", cell->offset);
			grid_take(&grid, cell_name(finding, cell));
			add_counts(&grid, finding, &access->counts);
			add_actors(&grid, finding->analysis, access, options->node_info);
			add_code(&grid, finding->analysis, access, options);
		}
	}
	if (finding->other.samples) {
		grid_cell(&grid, "other");
		grid_take(&grid, NULL);
		add_counts(&grid, finding, &finding->other);
		grid_skip(&grid, 0);
	}
	grid_flush(&grid, out, 1, 0);
}
