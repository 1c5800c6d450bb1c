// SPDX-License-Identifier: GPL-2.0
#include "diff/print.h"

#include <math.h>

#include "output/json.h"
#include "util/stream.h"

#define COMMIT_WIDTH 72
#define OPS_SHOWN 1e6
#define QUOTED_STAYERS 3

static const char *const side_names[NR_SIDES] = { "before", "after" };
static const char *const fate_names[NR_FATES] = { "new", "went", "stayed" };

static const char *unit_of(const struct comparison *comparison)
{
	const struct summary *before = &comparison->sides[BEFORE].analysis.summary;

	return before->nr_lines ? before->unit : comparison->sides[AFTER].analysis.summary.unit;
}

static const char *rate_unit(const struct comparison *comparison)
{
	return comparison->per_op ? "per million operations" : "per second";
}

static void add_rates(struct grid *grid, const struct comparison *comparison,
		      const struct rates *rates)
{
	const double growth = rates_growth(rates);

	for (u32 i = 0; i < NR_SIDES; i++) {
		const double rate = rates->rate[i] * (comparison->per_op ? OPS_SHOWN : 1);

		if ((rate && rate < 10) || rate >= 1e15)
			grid_cell(grid, "%.2g", rate);
		else
			grid_count(grid, llround(rate));
	}
	if (rates->trend == TREND_NOISE)
		grid_cell(grid, "noise");
	else if (isinf(growth))
		grid_cell(grid, "new");
	else if (growth >= 900)
		grid_cell(grid, "%.0fx", growth / 100 + 1);
	else
		grid_cell(grid, "%+.0f%%", growth);
}

/* The field of a variable starts with its name, which is also its "type". */
static bool names_its_type(const struct field_change *change)
{
	const size_t len = strlen(change->type);

	return !strncmp(change->field, change->type, len) && strchr(".[+", change->field[len]);
}

static char *field_of(const struct field_change *change)
{
	if (names_its_type(change))
		return xstrdup(change->field);
	return xasprintf("%s: %s", change->type, change->field);
}

static void print_neighbours(FILE *out, const struct comparison *comparison, u32 width)
{
	const char *gap = "\n";

	vec_for_each(change, &comparison->changes) {
		char *field __free = field_of(change);

		vec_for_each(neighbour, &change->neighbours) {
			char *text __free = xasprintf(
				"%s has a new neighbour: %s now shares its line, and is written.",
				field, *neighbour);

			fputs(gap, out);
			gap = "";
			print_wrapped(out, "", text, width);
		}
	}
}

static char *describe_side(const struct comparison *comparison, const struct side *side)
{
	const struct profile *profile = &side->profile;
	char *path __free = text_printable(side->path);
	char *ops __free = xasprintf(", %s operations", grouped(side->exposure));

	return xasprintf("%s: %s%s%.1f s, %s %s%s", path,
			 profile_str(profile, profile->meta.kernel_release),
			 profile->meta.kernel_release ? ", " : "",
			 (double)profile->meta.duration_ns / NSEC_PER_SEC,
			 grouped(side->analysis.summary.totals.contended), unit_of(comparison),
			 comparison->per_op ? ops : "");
}

static void print_caveats(FILE *out, const struct comparison *comparison, u32 width)
{
	const struct profile *a = &comparison->sides[BEFORE].profile;
	const struct profile *b = &comparison->sides[AFTER].profile;

	if ((a->meta.flags | b->meta.flags) & PROFILE_SIMULATED)
		print_wrapped(out, "", "The PMU is simulated: no figure comes from hardware.",
			      width);
	if (!(a->meta.flags & PROFILE_MEASURED))
		print_wrapped(out, "", "Contention is inferred from timer samples and watchpoints.",
			      width);
	if (strcmp(profile_str(a, a->meta.events), profile_str(b, b->meta.events)))
		print_wrapped(out, "Warning: ", "The two were recorded with different events.",
			      width);
	for (u32 i = 0; i < NR_SIDES; i++) {
		char *lead __free = xasprintf("Warning (%s): ", side_names[i]);

		vec_for_each(remark, &comparison->sides[i].analysis.summary.remarks)
			if (remark->kind == NOTE_BLIND)
				print_wrapped(out, lead, remark->text, width);
	}
}

static void add_total(struct grid *grid, const struct comparison *comparison,
		      const struct rates *rates, const char *name)
{
	grid_take(grid, NULL);
	grid_take(grid, NULL);
	add_rates(grid, comparison, rates);
	grid_cell(grid, "%s", name);
	grid_take(grid, NULL);
}

static void print_table(FILE *out, const struct comparison *comparison)
{
	struct grid grid = {};

	grid_column(&grid, "", COLUMN_LEFT | COLUMN_OPTIONAL);
	grid_column(&grid, "sharing", COLUMN_LEFT | COLUMN_OPTIONAL);
	grid_column(&grid, "before", COLUMN_NUMBER);
	grid_column(&grid, "after", COLUMN_NUMBER);
	grid_column(&grid, "change", COLUMN_NUMBER);
	grid_column(&grid, "field", COLUMN_NAME);
	grid_column(&grid, "evicted by", COLUMN_NAME | COLUMN_OPTIONAL);
	vec_for_each(change, &comparison->changes) {
		grid_cell(&grid, "%s", fate_names[change->fate]);
		if (change->old_kind == change->kind)
			grid_cell(&grid, "%s", sharing_name(change->kind));
		else
			grid_cell(&grid, "%s, was %s", sharing_name(change->kind),
				  sharing_name(change->old_kind));
		add_rates(&grid, comparison, &change->rates);
		grid_take(&grid, field_of(change));
		grid_cell(&grid, "%s", change->writer ?: "");
	}
	add_total(&grid, comparison, &comparison->avoidable, "all that a layout can remove");
	add_total(&grid, comparison, &comparison->total, "all contention");
	grid_flush(&grid, out, 1, TEXT_WIDTH);
}

void diff_text(FILE *out, const struct comparison *comparison)
{
	for (u32 i = 0; i < NR_SIDES; i++) {
		char *text __free = describe_side(comparison, &comparison->sides[i]);

		print_wrapped(out, i == BEFORE ? "before  " : "after   ", text, TEXT_WIDTH);
	}
	print_caveats(out, comparison, TEXT_WIDTH);
	fprintf(out, "\nSampled %s %s:\n", unit_of(comparison), rate_unit(comparison));
	print_table(out, comparison);
	print_neighbours(out, comparison, TEXT_WIDTH);
	if (!comparison->changed)
		fputs("\nNo change beyond noise.\n", out);
}

/* The hottest few stand for the fields that did not change. */
static bool is_quoted(const struct comparison *comparison, const struct field_change *change)
{
	const u32 index = vec_index(&comparison->changes, change);

	return change_is_news(change) || index < QUOTED_STAYERS ||
	       change[-QUOTED_STAYERS].fate != FATE_STAYED;
}

static void tell_change(FILE *out, const struct field_change *change)
{
	static const char *const subjects[NR_SHARINGS] = {
		[SHARING_FALSE] = "False sharing",
		[SHARING_TRUE] = "True sharing",
		[SHARING_LOCK] = "Sharing between a lock and data",
	};
	static const char *const ends[NR_FATES] = { "is new", "is gone", "remains" };

	fprintf(out, "%s on %s", subjects[change->kind], change->field);
	if (!names_its_type(change))
		fprintf(out, " in %s", change->type);
	if (change->writer)
		fprintf(out, ", caused by writes to %s,", change->writer);
	fprintf(out, " %s. ", ends[change->fate]);
}

static void print_story(FILE *out, const struct comparison *comparison)
{
	char *text __free = NULL;
	bool stayed = false;
	size_t size;
	FILE *story = xmemstream(&text, &size);

	vec_for_each(change, &comparison->changes) {
		if (change->kind == SHARING_UNKNOWN)
			continue;
		if (change->fate == FATE_STAYED && stayed)
			break;
		stayed = change->fate == FATE_STAYED;
		tell_change(story, change);
	}
	if (!comparison->changed)
		fputs("No change is beyond noise. ", story);
	fclose(story);
	if (!size)
		return;
	text[size - 1] = '\0';
	fputc('\n', out);
	print_wrapped(out, "", text, COMMIT_WIDTH);
}

void diff_commit_message(FILE *out, const struct comparison *comparison)
{
	const struct side *side = &comparison->sides[AFTER];
	const struct profile *profile = &side->profile;
	const struct profile_meta *meta = &profile->meta;
	char *intro __free =
		xasprintf("Cache line contention%s%s%s on %u CPUs%s%s%s, in %s sampled by kc2c %s:",
			  meta->command ? " under \"" : "", profile_str(profile, meta->command),
			  meta->command ? "\"" : "", cpus_count(&side->analysis.summary.online),
			  meta->cpu_model ? " (" : "", profile_str(profile, meta->cpu_model),
			  meta->cpu_model ? ")" : "", unit_of(comparison), rate_unit(comparison));
	struct grid grid = {};

	print_wrapped(out, "", intro, COMMIT_WIDTH);
	fputc('\n', out);
	grid_column(&grid, "", COLUMN_NAME);
	grid_column(&grid, "before", COLUMN_NUMBER);
	grid_column(&grid, "after", COLUMN_NUMBER);
	grid_column(&grid, "change", COLUMN_NUMBER);
	vec_for_each(change, &comparison->changes) {
		if (!is_quoted(comparison, change))
			continue;
		grid_take(&grid, field_of(change));
		add_rates(&grid, comparison, &change->rates);
	}
	grid_cell(&grid, "total");
	add_rates(&grid, comparison, &comparison->total);
	grid_flush(&grid, out, 2, COMMIT_WIDTH);

	print_story(out, comparison);
	print_neighbours(out, comparison, COMMIT_WIDTH);
	print_caveats(out, comparison, COMMIT_WIDTH);
}

static void put_rates(struct writer *writer, const struct rates *rates)
{
	static const char *const trends[] = { "noise", "down", "up" };

	for (u32 i = 0; i < NR_SIDES; i++) {
		put_open(writer, side_names[i], '{');
		put_u64(writer, "count", rates->count[i]);
		put_double(writer, "rate", rates->rate[i]);
		put_close(writer, '}');
	}
	put_string(writer, "trend", trends[rates->trend]);
}

static void put_change(struct writer *writer, const struct field_change *change)
{
	put_open(writer, NULL, '{');
	put_string(writer, "status", fate_names[change->fate]);
	put_string(writer, "type", change->type);
	put_string(writer, "field", change->field);
	put_string(writer, "kind", sharing_name(change->kind));
	put_string(writer, "old_kind", sharing_name(change->old_kind));
	put_string(writer, "writer", change->writer);
	put_rates(writer, &change->rates);
	put_open(writer, "new_neighbours", '[');
	vec_for_each(neighbour, &change->neighbours)
		put_string(writer, NULL, *neighbour);
	put_close(writer, ']');
	put_close(writer, '}');
}

void diff_json(FILE *out, const struct comparison *comparison)
{
	const u32 flags = comparison->sides[BEFORE].profile.meta.flags |
			  comparison->sides[AFTER].profile.meta.flags;
	struct writer writer = { .out = out };

	put_open(&writer, NULL, '{');
	put_u64(&writer, "format", JSON_FORMAT);
	put_bool(&writer, "measured", flags & PROFILE_MEASURED);
	put_bool(&writer, "simulated", flags & PROFILE_SIMULATED);
	put_string(&writer, "unit", unit_of(comparison));
	put_string(&writer, "per", comparison->per_op ? "operation" : "second");
	put_bool(&writer, "changed", comparison->changed);
	put_open(&writer, "total", '{');
	put_rates(&writer, &comparison->total);
	put_close(&writer, '}');
	put_open(&writer, "avoidable", '{');
	put_rates(&writer, &comparison->avoidable);
	put_close(&writer, '}');
	put_open(&writer, "fields", '[');
	vec_for_each(change, &comparison->changes)
		put_change(&writer, change);
	put_close(&writer, ']');
	put_close(&writer, '}');
}
