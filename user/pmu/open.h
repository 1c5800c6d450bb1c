/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_PMU_OPEN_H
#define KC2C_PMU_OPEN_H

#include <linux/perf_event.h>

#include "util/base.h"

/* Opens an event for all tasks on @cpu. Returns its descriptor, or -1 and errno. */
int event_open(struct perf_event_attr *attr, u32 cpu);

#endif
