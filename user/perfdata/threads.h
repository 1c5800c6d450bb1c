/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The threads of a perf.data. Its records are in order only within each CPU, so
 * names are given at the end: each thread gets the last that it had.
 */
#ifndef KC2C_PERFDATA_THREADS_H
#define KC2C_PERFDATA_THREADS_H

#include "perfdata/stream.h"
#include "profile/profile.h"

struct thread {
	u64 time; /* at which it got its name */
	u32 pid;
	u32 parent; /* the tid whose name it has, if @comm is empty */
	char comm[KC2C_COMM_LEN];
};

/* All zeroes is empty. */
struct threads {
	VEC(struct thread) list;
	struct map by_tid;
};

/* Takes PERF_RECORD_COMM and PERF_RECORD_FORK, and ignores the rest. */
void threads_add_record(struct threads *threads, const struct record *record, u64 time);
/* The process of a thread; its own id if no record has told yet. */
u32 threads_pid(const struct threads *threads, u32 tid);
void threads_name_sites(const struct threads *threads, struct profile *profile);
void threads_free(struct threads *threads);

#endif
