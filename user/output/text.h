/* SPDX-License-Identifier: GPL-2.0 */
/* The report as text. */
#ifndef KC2C_OUTPUT_TEXT_H
#define KC2C_OUTPUT_TEXT_H

#include "output/options.h"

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
/* What to say of a ranking that is empty or sparse; else NULL. */
const char *text_conclusion(const struct analysis *analysis);

#endif
