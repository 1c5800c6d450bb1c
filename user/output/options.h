/* SPDX-License-Identifier: GPL-2.0 */
/* How much of an analysis to show, in any form. */
#ifndef KC2C_OUTPUT_OPTIONS_H
#define KC2C_OUTPUT_OPTIONS_H

#include "analysis/view.h"
#include "output/table.h"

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

static inline u32 report_width(const struct report_options *options)
{
	return options->width ?: TEXT_WIDTH;
}

/* The width at which to cut names: 0 for none. */
static inline u32 report_cut(const struct report_options *options)
{
	return options->full_symbols ? 0 : report_width(options);
}

#endif
