/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_OUTPUT_ACCESSES_H
#define KC2C_OUTPUT_ACCESSES_H

#include "output/options.h"

/* The table of who touches which field. */
void text_accesses(FILE *out, const struct finding *finding, const struct report_options *options);

/* "fput < ksys_read": the function, and its caller if stacks tell. The caller frees it. */
char *access_by(const struct analysis *analysis, const struct group *access);

/* The field of a cell, or "" where its offset says as much. The caller frees it. */
char *cell_name(const struct finding *finding, const struct cell *cell);

#endif
