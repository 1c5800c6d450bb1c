/* SPDX-License-Identifier: GPL-2.0 */
/* The view by function, as text and as JSON. */
#ifndef KC2C_OUTPUT_FUNCTIONS_H
#define KC2C_OUTPUT_FUNCTIONS_H

#include "analysis/functions.h"
#include "output/options.h"
#include "output/writer.h"

/* A tree for each reader; see text_ranking() for @ranks. With @brief, only the roots. */
void text_readers(FILE *out, const struct analysis *analysis, const struct readers *readers,
		  const u32 *ranks, u32 count, const struct report_options *options, bool brief);

void text_functions(FILE *out, const struct analysis *analysis,
		    const struct report_options *options);
void json_functions(struct writer *writer, const struct analysis *analysis, u32 limit);

#endif
