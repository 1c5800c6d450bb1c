// SPDX-License-Identifier: GPL-2.0
#include "pmu/open.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

int event_open(struct perf_event_attr *attr, pid_t pid, int cpu, unsigned long flags)
{
	struct rlimit files;

	/* A few events on each CPU of a large machine pass the usual 1024. */
	if (!getrlimit(RLIMIT_NOFILE, &files) && files.rlim_cur < files.rlim_max) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	attr->size = sizeof(*attr);
	return syscall(SYS_perf_event_open, attr, pid, cpu, -1, flags | PERF_FLAG_FD_CLOEXEC);
}
