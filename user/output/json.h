/* SPDX-License-Identifier: GPL-2.0 */
/* The report as JSON. docs/report.md lists the keys. */
#ifndef KC2C_OUTPUT_JSON_H
#define KC2C_OUTPUT_JSON_H

#include "output/text.h"
#include "output/writer.h"

#define JSON_FORMAT 1

void json_report(FILE *out, const struct analysis *analysis, const struct report_options *options);

/* The members of a sum, and one line or type as an element of an array. */
void json_counts(struct writer *writer, const struct counts *counts);
void json_finding(struct writer *writer, const struct finding *finding);

#endif
