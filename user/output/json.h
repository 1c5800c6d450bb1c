/* SPDX-License-Identifier: GPL-2.0 */
/* The report as JSON. docs/report.md lists the keys. */
#ifndef KC2C_OUTPUT_JSON_H
#define KC2C_OUTPUT_JSON_H

#include "analysis/advice.h"
#include "output/options.h"
#include "output/writer.h"

#define JSON_FORMAT 1

void json_report(FILE *out, const struct analysis *analysis, const struct report_options *options);

/* One line or type, as an element of an array. */
void json_finding(struct writer *writer, const struct finding *finding);

/* Members that the layout has too. */
void json_counts(struct writer *writer, const struct counts *counts);
void json_split(struct writer *writer, const u64 split[NR_SHARINGS]);
void json_placements(struct writer *writer, const char *key, struct placements placements);

#endif
