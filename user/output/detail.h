/* SPDX-License-Identifier: GPL-2.0 */
/* What the default report leaves out. */
#ifndef KC2C_OUTPUT_DETAIL_H
#define KC2C_OUTPUT_DETAIL_H

#include "output/options.h"

/* Every count of the recording, and of its contended lines. */
void text_stats(FILE *out, const struct analysis *analysis);

/* Every figure of every access. It is as wide as it needs to be. */
void text_figures(FILE *out, const struct finding *finding, const struct report_options *options);

/* The hottest stacks of each field. */
void text_stacks(FILE *out, const struct finding *finding, const struct report_options *options);

#endif
