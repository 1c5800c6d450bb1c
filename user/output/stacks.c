// SPDX-License-Identifier: GPL-2.0
#include "analysis/advice.h"
#include "analysis/place.h"
#include "output/detail.h"
#include "util/stream.h"

#define MAX_STACKS 3 /* for one field */

static char *describe_stack(const struct profile *profile, const struct site *site)
{
	const struct stack *stack = &profile->stacks.items[site->stack];
	char *function __free = code_name(profile, site->code);
	char *text = NULL;
	size_t size;
	FILE *out = xmemstream(&text, &size);

	fputs(function, out);
	for (u32 i = stack_first_caller(profile, site); i < stack->len; i++) {
		char *caller __free = code_name(profile, profile->ids.items[stack->first + i]);

		fprintf(out, " < %s", caller);
	}
	if (stack->cut_in)
		fprintf(out, " [cut in %s: rebuild it with " FRAME_POINTER_FLAG "]",
			basename(binary_path(profile, stack->cut_in)));
	fclose(out);
	return text;
}

static void print_cell(FILE *out, const struct finding *finding, const struct cell *cell,
		       const struct report_options *options)
{
	const struct counts *counts = &cell->group.counts;
	struct tallies stacks = group_tally(finding->analysis, &cell->group, TALLY_STACK);
	char *name __free = pair_end_name(finding, cell->group.top);
	char *title __free = xasprintf("%s, by share of its %s:", name,
				       counts->contended ? finding->analysis->summary.unit :
							   "samples");
	u32 shown = 0;

	vec_for_each(stack, &stacks) {
		const double share = counts->contended ?
					     percent(stack->contended, counts->contended) :
					     percent(stack->samples, counts->samples);
		char *lead __free = xasprintf("  %5.1f%%  ", share);
		char *text __free = NULL;

		if (!stack->key || (!options->show_all && shown && (shown == MAX_STACKS || !share)))
			continue;
		if (!shown++)
			print_wrapped(out, " stacks of ", title, report_width(options));
		text = describe_stack(finding->analysis->profile, stack->site);
		print_wrapped(out, lead, text, report_cut(options) ?: UINT32_MAX);
	}
	vec_free(&stacks);
}

void text_stacks(FILE *out, const struct finding *finding, const struct report_options *options)
{
	vec_for_each(cell, &finding->cells)
		if (options->show_all || finding_stands_out(finding, &cell->group.counts))
			print_cell(out, finding, cell, options);
}
