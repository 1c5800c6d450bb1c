/* SPDX-License-Identifier: GPL-2.0 */
/* Data sources for made-up samples. */
#ifndef KC2C_SELFTESTS_DATA_SRC_H
#define KC2C_SELFTESTS_DATA_SRC_H

#include <linux/perf_event.h>

#define LOAD_HIT(level) (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level))

/* A load that hit a modified line in another core, and a store that hit L1. */
#define SRC_HITM (LOAD_HIT(L3) | PERF_MEM_S(SNOOP, HITM))
#define SRC_STORE (PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L1))

#endif
