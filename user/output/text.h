/* SPDX-License-Identifier: GPL-2.0 */
/* The report as text. */
#ifndef KC2C_OUTPUT_TEXT_H
#define KC2C_OUTPUT_TEXT_H

#include "analysis/finding.h"

enum view {
	VIEW_LINE,
	VIEW_TYPE,
	VIEW_FUNCTION,
	NR_VIEWS
};

/* All zeroes asks for the defaults. */
struct report_options {
	enum view view;
	u32 top; /* findings to list and to explain */
	u32 width;
	u32 node_info; /* as often as -N was given */
	bool show_all;
	bool full_symbols;
	bool no_source;
	bool verbose; /* every figure of every access */
	bool stacks;
	bool stats; /* in place of the findings */
};

/* The default report. */
void report_print(FILE *out, const struct profile *profile);

void text_report(FILE *out, const struct analysis *analysis, const struct report_options *options);

/* Its parts. */
void text_header(FILE *out, const struct analysis *analysis, const struct report_options *options);
/* A line of titles, and one for each of @ranks. If that is NULL, they count up from 0. */
void text_ranking(FILE *out, const struct analysis *analysis, const struct report_options *options,
		  const u32 *ranks, u32 count);
void text_finding(FILE *out, const struct finding *finding, u32 rank,
		  const struct report_options *options);
void text_remarks(FILE *out, const struct analysis *analysis, const struct report_options *options);

/* Its label, with the hottest field of an object that has several lines. The caller frees it. */
char *ranking_label(const struct finding *finding);
/* "physical 0x1226ae00, node 0", or "12 instances". The caller frees it. */
char *text_whereabouts(const struct finding *finding);
/* What to say in place of an empty ranking. */
const char *text_conclusion(const struct analysis *analysis);

u32 report_width(const struct report_options *options);
/* The width at which to cut names: 0 for none. */
u32 report_cut(const struct report_options *options);

/* For the views by line and by type. */
u32 view_size(const struct analysis *analysis, enum view view);
void view_finding(struct finding *finding, const struct analysis *analysis, enum view view,
		  u32 rank);

#endif
