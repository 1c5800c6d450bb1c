// SPDX-License-Identifier: GPL-2.0
/* Text from the profile reaches the page only through escape(). */
#include "output/html.h"

#include "analysis/advice.h"
#include "analysis/traffic.h"
#include "output/accesses.h"
#include "output/detail.h"
#include "output/functions.h"
#include "output/text.h"
#include "util/stream.h"

#define MAX_FINDINGS 20
#define OPEN_FINDINGS 3
#define PRE_WIDTH 140
#define MAP_BYTES 64 /* in one row */

static const char head[] =
	"<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
	"<meta name=viewport content='width=device-width'>\n"
	"<meta http-equiv=Content-Security-Policy"
	" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<title>kc2c report</title>\n<style>\n"
	":root{color-scheme:light dark;--rule:#8884}\n"
	"body{font:15px/1.45 system-ui,sans-serif;max-width:76em;margin:2em auto;padding:0 1em}\n"
	"h1{margin-bottom:.3em} h2{margin-top:1.6em} h3{font-size:1em;margin:1.2em 0 .4em}\n"
	"p{margin:.4em 0} pre{font-size:13px;overflow-x:auto} .lines{white-space:pre-line}\n"
	"table{border-collapse:collapse} th{font-weight:600}\n"
	"td,th{padding:.15em .7em;text-align:right;border-bottom:1px solid var(--rule)}\n"
	".name{text-align:left;overflow-wrap:anywhere} meter{width:6em} small{opacity:.7}\n"
	"details{border-top:1px solid var(--rule);padding:.5em 0} summary{cursor:pointer}\n"
	".tag{padding:0 .5em;border-radius:.6em;color:#fff;background:#6b7280;white-space:nowrap}\n"
	".false{background:#c2410c} .true{background:#1d4ed8} .mixed{background:#7e22ce}\n"
	".lock{background:#0f766e} .warning{border-left:4px solid #c2410c;padding-left:.6em}\n"
	".map{display:grid;grid-template-columns:repeat(64,minmax(0,1fr));font-size:12px;"
	"margin:.5em 0;background:linear-gradient(90deg,var(--rule) 1px,#0000 0) 0/12.5%}\n"
	".map div{overflow:hidden;white-space:nowrap;text-overflow:ellipsis;padding:.2em .3em}\n"
	".map small{grid-row:1;grid-column:span 8;padding-left:.3em}\n"
	".read,.written{border:1px solid #888;border-radius:3px}\n"
	".read{background:rgb(59 130 246/calc(.15 + var(--heat)*.5))}\n"
	".written{background:rgb(239 68 68/calc(.15 + var(--heat)*.5))}\n"
	".flow td{background:rgb(234 88 12/calc(var(--heat)*.7));min-width:2.5em}\n"
	".flow{font-size:12px} .flow td,.flow th{padding:.2em .3em}\n"
	"</style>\n<h1>kc2c report</h1>\n";

static void escape(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
}

/* Takes over @text. */
static void element(FILE *out, const char *open, char *text, const char *close)
{
	fputs(open, out);
	escape(out, text);
	fputs(close, out);
	free(text);
}

/* Sets what a text printer writes to @stream into the page. */
struct capture {
	FILE *stream;
	char *text;
	size_t size;
};

static FILE *capture(struct capture *capture)
{
	capture->stream = xmemstream(&capture->text, &capture->size);
	return capture->stream;
}

static void release(FILE *out, const char *open, struct capture *capture, const char *close)
{
	fclose(capture->stream);
	if (capture->size)
		element(out, open, capture->text, close);
	else
		free(capture->text);
}

static void print_tag(FILE *out, const char *verdict)
{
	fprintf(out, "<span class='tag %s'>%s</span>", verdict, verdict);
}

static const char *anchor_of(const struct finding *finding)
{
	return finding->line ? "line" : "type";
}

static void print_rank(FILE *out, const struct finding *finding, u32 rank)
{
	const double share = analysis_share(finding->analysis, finding->counts.contended);

	fprintf(out, "<tr><td>%u<td><meter max=100 value=%.1f></meter><td>%.1f%%<td>%s<td>",
		rank + 1, share, share, grouped(finding->counts.contended));
	print_tag(out, verdict_names[finding->judgement.verdict]);
	fprintf(out, "<td>%u<td class=name><a href='#%s%u'>",
		finding->line ? cpus_count(&finding->cpus) : finding->nr_instances,
		anchor_of(finding), rank + 1);
	element(out, "", ranking_label(finding), "</a>");
	element(out, "<td class=name>", group_functions(finding->analysis, &finding->all, false, 1),
		"\n");
}

/* An access of unknown size is drawn to the end of its word, or up to the next one. */
static u32 box_size(const struct finding *finding, const struct cell *cell)
{
	u32 end = ALIGN(cell->offset + 1, 8);

	if (vec_index(&finding->cells, cell) + 1 < finding->cells.len)
		end = min(end, cell[1].offset);
	return cell->size ?: max(end - cell->offset, 1U);
}

static void print_box(FILE *out, const struct finding *finding, const struct cell *cell)
{
	const struct counts *counts = &cell->group.counts;
	const u32 column = cell->offset % MAP_BYTES;
	char *name __free = pair_end_name(finding, cell->group.top);

	fprintf(out, "<div class=%s style='grid-column:%u/span %u;--heat:%.2f' title='",
		counts->writes ? "written" : "read", column + 1,
		min(box_size(finding, cell), MAP_BYTES - column),
		percent(counts->contended, finding->counts.contended) / 100);
	escape(out, name);
	fputs("'>", out);
	escape(out, name);
	fprintf(out, "<br>%s</div>\n", grouped(counts->contended));
}

static void print_map(FILE *out, const struct finding *finding)
{
	for (u32 start = 0; start < finding->analysis->line_size; start += MAP_BYTES) {
		fputs("<div class=map>", out);
		for (u32 offset = 0; offset < MAP_BYTES; offset += 8)
			fprintf(out, "<small>%u</small>", start + offset);
		vec_for_each(cell, &finding->cells)
			if (cell->offset / MAP_BYTES == start / MAP_BYTES)
				print_box(out, finding, cell);
		fputs("</div>\n", out);
	}
}

static void print_fields(FILE *out, const struct finding *finding)
{
	const struct analysis *analysis = finding->analysis;

	fprintf(out, "<table><tr><th>offset<th class=name>field<th>%s<th>writes",
		analysis->summary.unit);
	fputs("<th class=name>missed by<th class=name>written by\n", out);
	vec_for_each(cell, &finding->cells) {
		const struct counts *counts = &cell->group.counts;

		if (!finding->line && !finding_stands_out(finding, counts))
			continue;
		fprintf(out, "<tr><td>%u", cell->offset);
		element(out, "<td class=name>", cell_name(finding, cell), "");
		fprintf(out, "<td>%s<td>%s", grouped(counts->contended), grouped(counts->writes));
		element(out, "<td class=name>", group_functions(analysis, &cell->group, false, 3),
			"");
		element(out, "<td class=name>", group_functions(analysis, &cell->group, true, 3),
			"\n");
	}
	fputs("</table>\n", out);
}

static void print_traffic(FILE *out, const struct analysis *analysis, u32 first, u32 count)
{
	struct traffic traffic;

	traffic_estimate(&traffic, analysis, first, count);
	if (!traffic.peak)
		return;
	fprintf(out,
		"<h3>From %s to %s <small>(estimated; rows write, columns miss)</small></h3>\n",
		traffic.by_node ? "node" : "CPU", traffic.by_node ? "node" : "CPU");
	fputs("<table class=flow><tr><th>", out);
	for (u32 to = 0; to < traffic.len; to++)
		fprintf(out, "<th>%u", traffic.ids[to]);
	for (u32 from = 0; from < traffic.len; from++) {
		fprintf(out, "\n<tr><th>%u", traffic.ids[from]);
		for (u32 to = 0; to < traffic.len; to++)
			fprintf(out, "<td style=--heat:%.2f>%.0f",
				traffic.flow[from][to] / traffic.peak, traffic.flow[from][to]);
	}
	fputs("</table>\n", out);
}

static void print_finding(FILE *out, const struct finding *finding, u32 rank,
			  const struct report_options *options)
{
	struct advices advices = finding_advise(finding);
	struct capture text;

	/* A link opens the details around its target. */
	fprintf(out, "<details%s><summary>#%u ",
		finding->line && rank < OPEN_FINDINGS ? " open" : "", rank + 1);
	print_tag(out, verdict_names[finding->judgement.verdict]);
	element(out, " <b>", xstrdup(finding->label), "</b>");
	element(out, " <small>", text_whereabouts(finding), "</small></summary>\n");
	fprintf(out, "<div id=%s%u style=scroll-margin:3em>\n", anchor_of(finding), rank + 1);
	for (u32 i = 0; i < advices.len; i++) {
		fputs("<p>", out);
		print_tag(out, sharing_name(advices.items[i].kind));
		element(out, " ",
			xasprintf("%.0f%%: %s", advices.items[i].share, advices.items[i].text),
			"\n");
	}
	advices_free(&advices);

	if (finding->line)
		print_map(out, finding);
	print_fields(out, finding);
	text_accesses(capture(&text), finding, options);
	release(out, "<h3>Accesses</h3><pre>", &text, "</pre>\n");
	text_stacks(capture(&text), finding, options);
	release(out, "<h3>Stacks</h3><pre>", &text, "</pre>\n");
	if (finding->line)
		print_traffic(out, finding->analysis, rank, 1);
	fputs("</div></details>\n", out);
}

static void print_view(FILE *out, const struct analysis *analysis, enum view view,
		       const struct report_options *options)
{
	const u32 size = view_size(analysis, view);
	const u32 count = min(size, options->top ?: options->show_all ? size : MAX_FINDINGS);
	struct capture details;

	fprintf(out, "<h2>%s <small>(%u of %s)</small></h2>\n",
		view == VIEW_LINE ? "Lines" : "Types", count, grouped(size));
	if (view == VIEW_LINE)
		fputs("<p><small>In a byte map, red is written and blue is only read.</small>\n",
		      out);
	fprintf(out, "<table><tr><th>#<th colspan=2>share<th>%s<th>verdict<th>%s",
		analysis->summary.unit, view == VIEW_LINE ? "CPUs" : "instances");
	fputs("<th class=name>object<th class=name>mostly in\n", out);
	capture(&details);
	for (u32 rank = 0; rank < count; rank++) {
		struct finding finding;

		view_finding(&finding, analysis, view, rank);
		print_rank(out, &finding, rank);
		print_finding(details.stream, &finding, rank, options);
		finding_free(&finding);
	}
	fclose(details.stream);
	fprintf(out, "</table><br>\n%s", details.text);
	free(details.text);
}

void html_report(FILE *out, const struct analysis *analysis, const struct report_options *options)
{
	struct report_options wide = *options;
	struct capture text;

	wide.width = PRE_WIDTH;
	fputs(head, out);
	text_header(capture(&text), analysis, &wide);
	release(out, "<p class=lines>", &text, "</p>\n");
	vec_for_each(remark, &analysis->summary.remarks)
		element(out,
			remark->kind == NOTE_BLIND ? "<p class=warning>Warning: " : "<p>Note: ",
			xstrdup(remark->text), "\n");

	if (text_conclusion(analysis))
		fprintf(out, "<p><b>%s</b>\n", text_conclusion(analysis));
	if (analysis->lines.len) {
		print_traffic(out, analysis, 0, analysis->lines.len);
		print_view(out, analysis, VIEW_LINE, &wide);
		print_view(out, analysis, VIEW_TYPE, &wide);
		text_functions(capture(&text), analysis, &wide);
		release(out, "<h2>Functions</h2><pre>", &text, "</pre>\n");
	}
	text_stats(capture(&text), analysis);
	release(out, "<h2>Statistics</h2><pre>", &text, "</pre>\n</html>\n");
}
