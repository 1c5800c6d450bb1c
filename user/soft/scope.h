/* SPDX-License-Identifier: GPL-2.0 */
/* What the software source looks at, and the perf events that do the looking. */
#ifndef KC2C_SOFT_SCOPE_H
#define KC2C_SOFT_SCOPE_H

#include "pmu/open.h"
#include "pmu/ring.h"
#include "record/plan.h"
#include "types/x86.h"

#define LINE_SIZE 64U
#define WORD_SIZE 8U /* the most that one watchpoint covers */
#define LINE_WORDS (LINE_SIZE / WORD_SIZE)

static inline u64 line_of(u64 addr)
{
	return addr - addr % LINE_SIZE;
}

static inline u32 word_of(u64 addr)
{
	return addr % LINE_SIZE / WORD_SIZE;
}

struct scope {
	const struct record_options *options;
	pid_t command;
	pid_t self;
	bool by_task; /* events follow threads; else they sit on CPUs */
	bool kernel;
	bool privileged; /* may sample the kernel, and learn physical addresses */
	int cgroup_fd;
	struct cpus cpus;
};

/* A tick of the timer or a trap of a watchpoint. */
struct event {
	u64 ip; /* of the instruction that runs next */
	u64 time; /* as monotonic_ns() */
	u64 addr; /* of the watchpoint, not of the access */
	u64 phys; /* of @addr, or 0 */
	u64 regs[NR_REGS];
	const u64 *frames; /* valid for as long as the record is */
	u32 nr_frames;
	u32 pid;
	u32 tid;
	u32 cpu;
	bool is_64bit;
};

/* @has_kernel_text says whether kernel instructions can be read. */
int scope_init(struct scope *scope, const struct feeder_target *target, bool has_kernel_text);
void scope_free(struct scope *scope);

/* Whether the options ask for what @event saw. Our own doings never count. */
bool scope_covers(const struct scope *scope, const struct event *event);

/* The attributes that all our events share. */
struct perf_event_attr scope_attr(const struct scope *scope);

/* On thread @tid, or if that is 0 on all tasks in scope. Returns -1 and errno on failure. */
int scope_open(const struct scope *scope, struct perf_event_attr *attr, pid_t tid, int cpu);

/* Takes the next sample of events opened with @attr. Adds to *@lost on the way. */
bool event_next(struct ring *ring, const struct perf_event_attr *attr, struct event *event,
		u64 *lost);

/* Whoever an event can be opened on: a thread, or a CPU. */
static inline u32 actor_of(const struct scope *scope, const struct event *event)
{
	return scope->by_task ? event->tid : event->cpu;
}

#endif
