/* SPDX-License-Identifier: GPL-2.0 */
/* The rankings of an analysis, for outputs that treat lines and types alike. */
#ifndef KC2C_ANALYSIS_VIEW_H
#define KC2C_ANALYSIS_VIEW_H

#include "analysis/finding.h"

enum view {
	VIEW_LINE,
	VIEW_TYPE,
	VIEW_FUNCTION,
	NR_VIEWS
};

/* These are for the views by line and by type; functions.h has the third. */
u32 view_size(const struct analysis *analysis, enum view view);
u64 view_contended(const struct analysis *analysis, enum view view, u32 rank);
void view_finding(struct finding *finding, const struct analysis *analysis, enum view view,
		  u32 rank);

#endif
