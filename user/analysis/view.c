// SPDX-License-Identifier: GPL-2.0
#include "analysis/view.h"

u32 view_size(const struct analysis *analysis, enum view view)
{
	return view == VIEW_TYPE ? analysis->types.len : analysis->lines.len;
}

u64 view_contended(const struct analysis *analysis, enum view view, u32 rank)
{
	return view == VIEW_TYPE ? analysis->types.items[rank].contended :
				   analysis->lines.items[rank].contended;
}

void view_finding(struct finding *finding, const struct analysis *analysis, enum view view,
		  u32 rank)
{
	if (view == VIEW_TYPE)
		finding_of_type(finding, analysis, rank);
	else
		finding_of_line(finding, analysis, rank);
}
