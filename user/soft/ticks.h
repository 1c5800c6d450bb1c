/* SPDX-License-Identifier: GPL-2.0 */
/* The timer: cpu-clock events, with one ring for each CPU. */
#ifndef KC2C_SOFT_TICKS_H
#define KC2C_SOFT_TICKS_H

#include "soft/scope.h"

struct tick_ring {
	struct ring ring;
	int fd; /* of the event that owns it */
	u32 cpu;
};

struct ticks {
	struct perf_event_attr attr;
	VEC(struct tick_ring) rings;
	VEC(int) fds;
};

/* @ticks starts as zeroes, and is to be closed even after a failure. */
int ticks_open(struct ticks *ticks, const struct scope *scope, u64 period_ns);
void ticks_close(struct ticks *ticks);

#endif
