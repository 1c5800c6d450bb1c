/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_OUTPUT_HTML_H
#define KC2C_OUTPUT_HTML_H

#include "output/options.h"

/* One page, with no script and nothing to fetch. */
void html_report(FILE *out, const struct analysis *analysis, const struct report_options *options);

#endif
