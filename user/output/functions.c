// SPDX-License-Identifier: GPL-2.0
#include "output/functions.h"

#include "analysis/place.h"

#define MAX_READERS 10
#define MAX_RIVALS 3
#define MAX_LINES 2

/* Takes over @text. */
static void add_branch(struct grid *grid, u64 writes, u32 depth, char *text)
{
	grid_skip(grid, 2);
	grid_count(grid, writes);
	grid_cell(grid, "%*s%s", 2 * depth, "", text);
	free(text);
}

static void add_rival(struct grid *grid, const struct profile *profile, const struct rival *rival,
		      u32 limit)
{
	u64 rest = rival->writes;

	add_branch(grid, rival->writes, 1, code_name(profile, rival->code));
	for (u32 i = 0; i < min(rival->lines.len, limit); i++) {
		const struct written_line *line = &rival->lines.items[i];
		char *place __free = place_full_name(profile, line->site);

		add_branch(grid, line->writes, 2, xasprintf("line #%u: %s", line->rank + 1, place));
		rest -= line->writes;
	}
	if (rest)
		add_branch(grid, rest, 2, xasprintf("(%u more)", rival->lines.len - limit));
}

static void add_rivals(struct grid *grid, const struct profile *profile,
		       const struct rivals *rivals, bool all)
{
	const u32 count = all ? rivals->rows.len : min_t(u32, rivals->rows.len, MAX_RIVALS);
	u64 rest = rivals->writes;

	for (u32 i = 0; i < count; i++) {
		add_rival(grid, profile, &rivals->rows.items[i], all ? UINT32_MAX : MAX_LINES);
		rest -= rivals->rows.items[i].writes;
	}
	if (rest)
		add_branch(grid, rest, 1, xasprintf("(%u more)", rivals->rows.len - count));
}

void text_readers(FILE *out, const struct analysis *analysis, const struct readers *readers,
		  const u32 *ranks, u32 count, const struct report_options *options, bool brief)
{
	struct grid grid = {};

	grid_column(&grid, "#", COLUMN_NUMBER);
	grid_column(&grid, "share", COLUMN_NUMBER);
	grid_column(&grid, analysis->summary.unit, COLUMN_NUMBER);
	grid_column(&grid, "cycles", COLUMN_OPTIONAL);
	grid_column(&grid, "writes", COLUMN_NUMBER);
	grid_column(&grid, brief ? "reader" : "reader / writer of its lines / line", COLUMN_NAME);
	for (u32 i = 0; i < count; i++) {
		const u32 rank = ranks ? ranks[i] : i;
		const struct reader_function *reader = &readers->rows.items[rank];
		struct rivals rivals;

		rivals_init(&rivals, analysis, reader);
		grid_cell(&grid, "%u", rank + 1);
		grid_cell(&grid, "%.1f%%", analysis_share(analysis, reader->contended));
		grid_count(&grid, reader->contended);
		if (readers->cycles)
			grid_cell(&grid, "%.1f%%", percent(reader->cycles, readers->cycles));
		else
			grid_take(&grid, NULL);
		grid_count(&grid, rivals.writes);
		grid_take(&grid, code_name(analysis->profile, reader->code));
		if (!brief)
			add_rivals(&grid, analysis->profile, &rivals, options->show_all);
		rivals_free(&rivals);
	}
	grid_flush(&grid, out, 1, report_cut(options));
}

void text_functions(FILE *out, const struct analysis *analysis,
		    const struct report_options *options)
{
	struct readers readers;
	u32 count;

	readers_init(&readers, analysis);
	count = min(readers.rows.len, options->top ?: options->show_all ? UINT32_MAX : MAX_READERS);
	text_readers(out, analysis, &readers, NULL, count, options, false);
	if (count < readers.rows.len)
		fprintf(out, " and %s more (--show-all lists them)\n",
			grouped(readers.rows.len - count));
	readers_free(&readers);
}

static void put_function(struct writer *writer, const struct profile *profile, u32 code)
{
	put_taken(writer, "symbol", code_name(profile, code));
	put_string(writer, "binary", binary_path(profile, profile->codes.items[code].binary));
}

static void put_rival(struct writer *writer, const struct profile *profile,
		      const struct rival *rival)
{
	put_open(writer, NULL, '{');
	put_function(writer, profile, rival->code);
	put_u64(writer, "writes", rival->writes);
	put_open(writer, "lines", '[');
	vec_for_each(line, &rival->lines) {
		put_open(writer, NULL, '{');
		put_u64(writer, "index", line->rank);
		put_taken(writer, "field", place_full_name(profile, line->site));
		put_u64(writer, "writes", line->writes);
		put_close(writer, '}');
	}
	put_close(writer, ']');
	put_close(writer, '}');
}

void json_functions(struct writer *writer, const struct analysis *analysis, u32 limit)
{
	struct readers readers;

	readers_init(&readers, analysis);
	put_open(writer, "functions", '[');
	for (u32 i = 0; i < min(readers.rows.len, limit); i++) {
		const struct reader_function *reader = &readers.rows.items[i];
		struct rivals rivals;

		rivals_init(&rivals, analysis, reader);
		put_open(writer, NULL, '{');
		put_function(writer, analysis->profile, reader->code);
		put_u64(writer, "contended", reader->contended);
		put_u64(writer, "cycles", reader->cycles);
		put_u64(writer, "writes", rivals.writes);
		put_open(writer, "writers", '[');
		vec_for_each(rival, &rivals.rows)
			put_rival(writer, analysis->profile, rival);
		put_close(writer, ']');
		put_close(writer, '}');
		rivals_free(&rivals);
	}
	put_close(writer, ']');
	readers_free(&readers);
}
