/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_PMU_OPEN_H
#define KC2C_PMU_OPEN_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "util/base.h"

/* As perf_event_open(), with no group: returns a descriptor, or -1 and errno. */
int event_open(struct perf_event_attr *attr, pid_t pid, int cpu, unsigned long flags);

#endif
