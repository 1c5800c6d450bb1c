/* SPDX-License-Identifier: GPL-2.0 */
/* The processes and names of running threads, for samples that come without them. */
#ifndef KC2C_PMU_TASKS_H
#define KC2C_PMU_TASKS_H

#include "util/map.h"
#include "util/vec.h"

struct task {
	u32 pid;
	char comm[KC2C_COMM_LEN];
};

/* All zeroes is empty. */
struct tasks {
	VEC(struct task) list;
	struct map by_tid;
};

/* Sets comm, and pid if it is 0. A thread that has gone counts as its own process. */
void tasks_name_sample(struct tasks *tasks, struct kc2c_sample *sample);
/* Frees all that is known. */
void tasks_forget(struct tasks *tasks);

#endif
