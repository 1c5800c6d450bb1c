// SPDX-License-Identifier: GPL-2.0
#include "soft/ticks.h"

#include <glob.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Some 700 ticks, and a quarter of what any user may lock for each CPU. */
#define RING_BYTES (128 << 10)

static int explain(const struct scope *scope, pid_t pid)
{
	const int err = errno;

	if (err == ENOENT && scope->options->cgroup)
		return fail(
			err,
			"%s lacks the perf_event controller: unmount any cgroup v1 that has it, and enable some controller in the root's cgroup.subtree_control",
			scope->options->cgroup);
	if (err != EACCES && err != EPERM)
		return fail_errno("cannot open a cpu-clock event with perf_event_open");
	if (!scope->by_task)
		return fail(
			err,
			"no permission to record the whole machine: run as root, or name a command or -p PID");
	if (scope->kernel && !scope->privileged)
		return fail(err,
			    "no permission to record the kernel: run as root, or leave out -k");
	if (!scope->command)
		return fail(err, "no permission to record process %d: run as root", pid);
	return fail(
		err,
		"no permission for perf_event_open: run as root, or set kernel.perf_event_paranoid to 2");
}

static int attach(struct tick_ring *ring, int fd)
{
	if (ring->ring.page)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd);
	ring->fd = fd;
	return ring_map(&ring->ring, fd, RING_BYTES);
}

/* An event that threads inherit can have a ring only if it is bound to a CPU. */
static int open_on_cpus(struct ticks *ticks, const struct scope *scope, pid_t tid)
{
	vec_for_each(ring, &ticks->rings) {
		const int fd = scope_open(scope, &ticks->attr, tid, ring->cpu);

		if (fd < 0)
			return errno == ESRCH ? 0 : explain(scope, tid);
		*vec_push(&ticks->fds) = fd;
		if (attach(ring, fd))
			return fail_errno(
				"cannot map a perf ring (see kernel.perf_event_mlock_kb)");
	}
	return 0;
}

static int open_on_threads(struct ticks *ticks, const struct scope *scope, pid_t pid)
{
	char *pattern __free = xasprintf("/proc/%d/task/*", pid);
	glob_t threads;
	int err = 0;

	if (glob(pattern, GLOB_NOSORT, NULL, &threads))
		return fail(ESRCH, "there is no process %d", pid);
	for (size_t i = 0; i < threads.gl_pathc && !err; i++)
		err = open_on_cpus(ticks, scope, strtol(basename(threads.gl_pathv[i]), NULL, 10));
	globfree(&threads);
	return err;
}

int ticks_open(struct ticks *ticks, const struct scope *scope, u64 period_ns)
{
	ticks->attr = scope_attr(scope);
	ticks->attr.type = PERF_TYPE_SOFTWARE;
	ticks->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	ticks->attr.sample_period = period_ns;
	ticks->attr.exclude_kernel = !scope->kernel;
	ticks->attr.exclude_user = scope->options->no_user;
	ticks->attr.exclude_idle = 1;
	ticks->attr.inherit = scope->by_task;
	cpus_for_each(cpu, &scope->cpus)
		vec_push(&ticks->rings)->cpu = cpu;

	if (scope->command || !scope->by_task)
		return open_on_cpus(ticks, scope, scope->command);
	vec_for_each(pid, &scope->options->pids) {
		const int err = open_on_threads(ticks, scope, *pid);

		if (err)
			return err;
	}
	return 0;
}

void ticks_close(struct ticks *ticks)
{
	vec_for_each(ring, &ticks->rings)
		ring_unmap(&ring->ring);
	vec_for_each(fd, &ticks->fds)
		close(*fd);
	vec_free(&ticks->rings);
	vec_free(&ticks->fds);
}
