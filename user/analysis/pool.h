/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_ANALYSIS_POOL_H
#define KC2C_ANALYSIS_POOL_H

#include "analysis/analysis.h"

/*
 * Decides those of @pairs that their own line had too few samples for, from how
 * all the instances of their type are used. @sites are the type's, by line.
 */
void pool_evidence(const struct analysis *analysis, const struct site *const *sites, u32 nr_sites,
		   struct pairs *pairs);

#endif
