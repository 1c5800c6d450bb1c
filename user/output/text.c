// SPDX-License-Identifier: GPL-2.0
#include "output/text.h"

#include "analysis/advice.h"
#include "analysis/place.h"
#include "output/accesses.h"
#include "output/detail.h"
#include "output/functions.h"
#include "util/stream.h"

/* By default a finding is listed, and then explained, while both of its limits allow. */
#define MAX_LISTED 15
#define MIN_LISTED_SHARE 0.05
#define MAX_EXPLAINED 5
#define MIN_EXPLAINED_SHARE 3.0

static void describe_recording(FILE *out, const struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	const struct profile_meta *meta = &profile->meta;
	const struct summary *summary = &analysis->summary;

	if (meta->kernel_release)
		fprintf(out, "%s, ", profile_str(profile, meta->kernel_release));
	fprintf(out, "%u/%u CPUs, ", cpus_count(&summary->sampled), cpus_count(&summary->online));
	if (meta->duration_ns)
		fprintf(out, "%.1f s, ", (double)meta->duration_ns / NSEC_PER_SEC);
	fprintf(out, "source: %s", meta->source ? profile_str(profile, meta->source) : "unknown");
	if (meta->pmu)
		fprintf(out, " (%s)", profile_str(profile, meta->pmu));
	if (analysis->options.double_line)
		fprintf(out, ", grouped by %u bytes", analysis->line_size);
}

static void describe_samples(FILE *out, const struct analysis *analysis)
{
	const struct summary *summary = &analysis->summary;

	fprintf(out, "%s samples, %s %s, %s dropped", grouped(summary->totals.samples),
		grouped(summary->totals.contended), summary->unit, grouped(summary->dropped));
	if (summary->nr_lines)
		fprintf(out, "; %.0f%% of contention named",
			analysis_share(analysis, summary->named));
}

static void describe_symptoms(FILE *out, const struct analysis *analysis)
{
	const u64 clears = analysis->profile->meta.machine_clears;

	if (analysis->summary.cpi)
		fprintf(out, "%.2f cycles per instruction%s", analysis->summary.cpi,
			clears ? ", " : "");
	if (clears)
		fprintf(out, "%s machine clears for memory ordering", grouped(clears));
}

static void describe_trust(FILE *out, const struct analysis *analysis)
{
	const u32 flags = analysis->profile->meta.flags;

	if (!(flags & PROFILE_MEASURED))
		fputs("Contention is inferred, not measured: points estimate the time lost.", out);
	else if (flags & PROFILE_SIMULATED)
		fputs("The PMU is simulated: no figure here comes from hardware.", out);
}

void text_header(FILE *out, const struct analysis *analysis, const struct report_options *options)
{
	static void (*const parts[])(FILE *, const struct analysis *) = {
		describe_recording,
		describe_samples,
		describe_symptoms,
		describe_trust,
	};

	for (u32 i = 0; i < ARRAY_SIZE(parts); i++) {
		char *text __free = NULL;
		size_t size;
		FILE *line = xmemstream(&text, &size);

		parts[i](line, analysis);
		fclose(line);
		if (size)
			print_wrapped(out, "", text, report_width(options));
	}
}

char *ranking_label(const struct finding *finding)
{
	const struct profile *profile = finding->analysis->profile;
	const struct cell *top = finding->cells.items;
	char *field __free = NULL;

	vec_for_each(cell, &finding->cells)
		if (cell->group.counts.contended > top->group.counts.contended)
			top = cell;
	if (!finding->line || finding->objects.len != 1 ||
	    !site_object(profile, top->group.top)->type ||
	    site_object(profile, top->group.top)->size <= finding->analysis->line_size)
		return xstrdup(finding->label);
	field = place_name(profile, top->group.top);
	return xasprintf("%s: %s", finding->label, field);
}

static void add_rank(struct grid *grid, const struct finding *finding, u32 rank)
{
	const struct analysis *analysis = finding->analysis;
	const enum display display = analysis->options.display;
	const u64 contended = finding->counts.contended;

	grid_cell(grid, "%u", rank + 1);
	grid_cell(grid, "%.1f%%", analysis_share(analysis, contended));
	grid_count(grid, contended);
	if (counts_remote(&analysis->summary.totals, display))
		grid_cell(grid, "%.0f%%",
			  percent(counts_remote(&finding->counts, display), contended));
	else
		grid_take(grid, NULL);
	grid_cell(grid, "%s", verdict_names[finding->judgement.verdict]);
	grid_count(grid, cpus_count(&finding->cpus));
	grid_nonzero(grid, finding->line ? 0 : finding->nr_instances);
	grid_take(grid, ranking_label(finding));
	grid_take(grid, group_functions(analysis, &finding->all, false, 1));
}

void text_ranking(FILE *out, const struct analysis *analysis, const struct report_options *options,
		  const u32 *ranks, u32 count)
{
	struct grid grid = {};

	grid_column(&grid, "#", COLUMN_NUMBER);
	grid_column(&grid, "share", COLUMN_NUMBER);
	grid_column(&grid, analysis->summary.unit, COLUMN_NUMBER);
	grid_column(&grid, "remote", COLUMN_OPTIONAL);
	grid_column(&grid, "verdict", COLUMN_LEFT);
	grid_column(&grid, "CPUs", COLUMN_NUMBER);
	grid_column(&grid, "instances", COLUMN_OPTIONAL);
	grid_column(&grid, options->view == VIEW_TYPE ? "type" : "object", COLUMN_NAME);
	grid_column(&grid, "mostly in", COLUMN_NAME | COLUMN_MINOR);
	for (u32 i = 0; i < count; i++) {
		const u32 rank = ranks ? ranks[i] : i;
		struct finding finding;

		view_finding(&finding, analysis, options->view, rank);
		add_rank(&grid, &finding, rank);
		finding_free(&finding);
	}
	grid_flush(&grid, out, 1, report_cut(options));
}

char *text_whereabouts(const struct finding *finding)
{
	char *text = NULL;
	size_t size;
	FILE *out = xmemstream(&text, &size);

	if (!finding->line)
		fprintf(out, "%s instance%s", grouped(finding->nr_instances),
			finding->nr_instances == 1 ? "" : "s");
	else if (!finding->physical)
		fprintf(out, "%#llx, no physical address", finding->virt);
	else if (finding->virt)
		fprintf(out, "%#llx, physical %#llx", finding->virt, finding->addr);
	else
		fprintf(out, "physical %#llx", finding->addr);
	if (finding->node != KC2C_NO_NODE)
		fprintf(out, ", node %u", finding->node);
	if (finding->error[KC2C_CONTENDED])
		fprintf(out, ", up to %s %s more", grouped(finding->error[KC2C_CONTENDED]),
			finding->analysis->summary.unit);
	fclose(out);
	return text;
}

void text_finding(FILE *out, const struct finding *finding, u32 rank,
		  const struct report_options *options)
{
	struct advices advices = finding_advise(finding);
	char *where __free = text_whereabouts(finding);
	char *title __free = xasprintf("%s: %s", finding->label, where);
	char *lead __free = xasprintf("#%u  ", rank + 1);

	print_wrapped(out, lead, title, report_width(options));
	(options->verbose ? text_figures : text_accesses)(out, finding, options);
	for (u32 i = 0; i < advices.len; i++) {
		const struct advice *advice = &advices.items[i];
		char *kind __free = xasprintf(" %s %.0f%%: ", sharing_name(advice->kind),
					      advice->share);

		print_wrapped(out, kind, advice->text, report_width(options));
	}
	advices_free(&advices);
	if (options->stacks)
		text_stacks(out, finding, options);
}

void text_remarks(FILE *out, const struct analysis *analysis, const struct report_options *options)
{
	vec_for_each(remark, &analysis->summary.remarks)
		print_wrapped(out,
			      remark->kind == NOTE_BLIND ? "Warning: " : "Note: ", remark->text,
			      report_width(options));
}

const char *text_conclusion(const struct analysis *analysis)
{
	static const char *const sentences[] = {
		[CONCLUSION_CONTENDED] = NULL,
		[CONCLUSION_SPARSE] = "No line stands out: each has a few stray samples at most.",
		[CONCLUSION_CLEAN] = "No contended cache line: the recording is clean.",
		[CONCLUSION_BLIND] = "Could not see whether any cache line is contended.",
	};

	return sentences[analysis->summary.conclusion];
}

static u32 how_many(const struct analysis *analysis, const struct report_options *options,
		    u32 limit, double min_share)
{
	const u32 size = view_size(analysis, options->view);
	u32 count = 1;

	if (options->top || options->show_all)
		return min(options->top ?: size, size);
	while (count < min(limit, size) &&
	       analysis_share(analysis, view_contended(analysis, options->view, count)) >=
		       min_share)
		count++;
	return min(count, size);
}

/* The share that earns an explanation. In a flat ranking, that is one near the first. */
static double least_explained(const struct analysis *analysis, enum view view)
{
	const u64 first = view_size(analysis, view) ? view_contended(analysis, view, 0) : 0;

	return max(min(MIN_EXPLAINED_SHARE, analysis_share(analysis, first - first / 3)),
		   analysis_share(analysis, MIN_CONFIRMED));
}

static void print_rest(FILE *out, const struct analysis *analysis, enum view view, u32 listed)
{
	const u32 size = view_size(analysis, view);
	u64 rest = 0;

	for (u32 rank = listed; rank < size; rank++)
		rest += view_contended(analysis, view, rank);
	if (rest)
		fprintf(out, " and %s more with %.1f%% (--show-all lists them%s)\n",
			grouped(size - listed), analysis_share(analysis, rest),
			view == VIEW_LINE ? ", --by type adds them up" : "");
}

/* A ranking of lines says little when most of the contention lies below it. */
static void print_types_if_spread(FILE *out, const struct analysis *analysis,
				  const struct report_options *options, u32 listed)
{
	struct report_options by_type = *options;
	u64 covered = 0;

	if (options->view != VIEW_LINE || options->top || listed < MAX_LISTED)
		return;
	for (u32 rank = 0; rank < listed; rank++)
		covered += analysis->lines.items[rank].contended;
	if (covered >= analysis->summary.shared.contended / 2 || !analysis->types.len)
		return;
	by_type.view = VIEW_TYPE;
	fputs("\nThe contention is spread over many lines. By type:\n", out);
	text_ranking(out, analysis, &by_type, NULL, min_t(u32, analysis->types.len, MAX_EXPLAINED));
}

static void print_findings(FILE *out, const struct analysis *analysis,
			   const struct report_options *options)
{
	const u32 listed = how_many(analysis, options, MAX_LISTED, MIN_LISTED_SHARE);
	const u32 explained = how_many(analysis, options, MAX_EXPLAINED,
				       least_explained(analysis, options->view));

	text_ranking(out, analysis, options, NULL, listed);
	print_rest(out, analysis, options->view, listed);
	print_types_if_spread(out, analysis, options, listed);
	for (u32 rank = 0; rank < explained && !ferror(out); rank++) {
		struct finding finding;

		view_finding(&finding, analysis, options->view, rank);
		fputc('\n', out);
		text_finding(out, &finding, rank, options);
		finding_free(&finding);
	}
}

static void print_view(FILE *out, const struct analysis *analysis,
		       const struct report_options *options)
{
	const char *conclusion = text_conclusion(analysis);

	if (conclusion)
		print_wrapped(out, "", conclusion, report_width(options));
	if (!analysis->lines.len)
		return;
	if (conclusion)
		fputc('\n', out);
	(options->view == VIEW_FUNCTION ? text_functions : print_findings)(out, analysis, options);
}

void text_report(FILE *out, const struct analysis *analysis, const struct report_options *options)
{
	text_header(out, analysis, options);
	fputc('\n', out);
	if (options->stats)
		text_stats(out, analysis);
	else
		print_view(out, analysis, options);
	if (analysis->summary.remarks.len)
		fputc('\n', out);
	text_remarks(out, analysis, options);
	if (options->stacks && analysis->lines.len && analysis->profile->stacks.len == 1)
		fputs("Note: This profile has no stacks. Record with -g.\n", out);
}
