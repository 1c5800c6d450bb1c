/* SPDX-License-Identifier: GPL-2.0 */
/* Intel's precise HITM events, which perf.data files may hold too. */
#ifndef KC2C_PMU_INTEL_H
#define KC2C_PMU_INTEL_H

#include "util/base.h"

/*
 * These events report an address but no data source. Returns the one that all
 * samples of the event @config of the PMU @pmu_name have, or 0 for other events.
 */
u64 intel_implied_source(u32 family, u32 model, const char *pmu_name, u64 config);

#endif
