/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_DIFF_PRINT_H
#define KC2C_DIFF_PRINT_H

#include "diff/compare.h"

void diff_text(FILE *out, const struct comparison *comparison);
/* The body of a commit message, in 72 columns. */
void diff_commit_message(FILE *out, const struct comparison *comparison);
void diff_json(FILE *out, const struct comparison *comparison);

#endif
