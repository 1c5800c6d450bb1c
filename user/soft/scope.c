// SPDX-License-Identifier: GPL-2.0
#include "soft/scope.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

/* The general registers in enum perf_event_x86_regs, and what we call them. */
#define GENERAL_REGS 0xff00ffULL

static const u8 perf_order[NR_REGS] = {
	RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, 12, 13, 14, 15,
};

/* Samples of the kernel and physical addresses take the same privilege. */
static bool may_sample_kernel(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_PHYS_ADDR,
		.disabled = 1,
	};
	const int fd __close = event_open(&attr, 0, -1, 0);

	return fd >= 0;
}

int scope_init(struct scope *scope, const struct feeder_target *target, bool has_kernel_text)
{
	const struct record_options *options = target->options;
	int err;

	*scope = (struct scope){
		.options = options,
		.command = target->command,
		.self = getpid(),
		.by_task = target->command || (options->pids.len && !options->cgroup),
		.privileged = may_sample_kernel(),
		.cgroup_fd = -1,
	};
	/* Whoever names a process means its own code first, and need not have asked for more. */
	scope->kernel = !options->no_kernel && (!scope->by_task || options->no_user ||
						(scope->privileged && has_kernel_text));

	err = cpus_online(&scope->cpus);
	if (err)
		return err;
	if (options->has_cpus)
		cpus_and(&scope->cpus, &options->cpus);
	if (!cpus_count(&scope->cpus))
		return fail(EINVAL, "none of the CPUs of -C is online");
	if (options->cgroup) {
		scope->cgroup_fd = open(options->cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (scope->cgroup_fd < 0)
			return fail_errno("cannot open the cgroup %s", options->cgroup);
	}
	return 0;
}

void scope_free(struct scope *scope)
{
	close_fd(&scope->cgroup_fd);
}

bool scope_covers(const struct scope *scope, const struct event *event)
{
	if (event->pid == scope->self || !cpus_has(&scope->cpus, event->cpu) ||
	    (kc2c_is_kernel(event->ip) && !scope->kernel))
		return false;
	vec_for_each(pid, &scope->options->pids)
		if (*pid == event->pid)
			return true;
	return !scope->options->pids.len;
}

struct perf_event_attr scope_attr(const struct scope *scope)
{
	return (struct perf_event_attr){
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr = GENERAL_REGS,
		.exclude_hv = 1,
		/* The default clock may differ between CPUs by a scheduler tick. */
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

int scope_open(const struct scope *scope, struct perf_event_attr *attr, pid_t tid, int cpu)
{
	if (!tid && scope->cgroup_fd >= 0)
		return event_open(attr, scope->cgroup_fd, cpu, PERF_FLAG_PID_CGROUP);
	return event_open(attr, tid ? tid : -1, cpu, 0);
}

static void parse_sample(const u64 *word, u64 sample_type, struct event *event)
{
	u64 abi;

	*event = (struct event){
		.ip = word[0],
		.pid = word[1],
		.tid = word[1] >> 32,
		.time = word[2],
		.addr = word[3],
		.cpu = word[4],
	};
	word += 5;
	if (sample_type & PERF_SAMPLE_CALLCHAIN) {
		event->nr_frames = min_t(u64, *word, KC2C_MAX_FRAMES);
		event->frames = word + 1;
		word += 1 + *word;
	}

	abi = *word++;
	event->is_64bit = abi == PERF_SAMPLE_REGS_ABI_64 || (abi && kc2c_is_kernel(event->ip));
	for (u32 i = 0; abi && i < NR_REGS; i++)
		event->regs[perf_order[i]] = *word++;
	if (sample_type & PERF_SAMPLE_PHYS_ADDR)
		event->phys = *word;
}

bool event_next(struct ring *ring, const struct perf_event_attr *attr, struct event *event,
		u64 *lost)
{
	const struct perf_event_header *record;

	while ((record = ring_next(ring))) {
		const u64 *body = (const u64 *)(record + 1);

		if (record->type == PERF_RECORD_LOST)
			*lost += body[1];
		if (record->type == PERF_RECORD_SAMPLE) {
			parse_sample(body, attr->sample_type, event);
			return true;
		}
	}
	return false;
}
