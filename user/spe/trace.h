/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The SPE trace of one CPU, live or from perf.data, as samples.
 *
 * Records name their thread only if the kernel has CONFIG_PID_IN_CONTEXTIDR.
 * Otherwise their timestamps are matched with the CPU's context switches.
 */
#ifndef KC2C_SPE_TRACE_H
#define KC2C_SPE_TRACE_H

#include "record/plan.h"
#include "spe/source.h"

/* From timestamps to perf's time: see struct perf_event_mmap_page. */
struct spe_clock {
	u64 shift;
	u64 mult; /* 0 if unknown */
	u64 zero;
	u64 cycles;
	u64 mask; /* 0 unless the counter is short */
};

struct spe_task {
	u64 since;
	u32 pid;
	u32 tid;
};

/* The owner zeroes it and sets the first four members. */
struct spe_trace {
	/* Gets no comm, and a pid of 0 where only the tid is known. */
	struct sink *sink;
	const struct spe_core *core;
	const struct spe_clock *clock;
	u16 cpu;

	struct spe_decoder decoder;
	struct spe_task task;
	VEC(struct spe_task) switches;
	u32 next_switch;
	u64 first_time, last_time; /* of its samples; 0 if unknown */
	u64 without_task; /* samples */
};

/* Says that a task began to run. Call it in order, and before the bytes of that time. */
void spe_trace_switch(struct spe_trace *trace, struct spe_task task);
void spe_trace_feed(struct spe_trace *trace, const u8 *bytes, size_t len);
/* Says that the next bytes, if there are any, do not continue the last ones. */
void spe_trace_break(struct spe_trace *trace);
void spe_trace_free(struct spe_trace *trace);

/* Notes what went wrong with the trace, if anything did. */
void spe_trace_explain(const struct spe_trace *trace, struct profile *profile);

#endif
