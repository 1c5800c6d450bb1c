// SPDX-License-Identifier: GPL-2.0
#include "pmu/tasks.h"

#include "util/text.h"

static u32 read_pid(u32 tid)
{
	char *path __free = xasprintf("/proc/%u/status", tid);
	FILE *status __fclose = fopen(path, "re");
	char line[256];

	while (status && fgets(line, sizeof(line), status))
		if (!strncmp(line, "Tgid:", strlen("Tgid:")))
			return strtoul(line + strlen("Tgid:"), NULL, 10);
	return tid;
}

static void read_task(const struct kc2c_sample *sample, struct task *task)
{
	char *comm __free = read_line("/proc/%u/comm", sample->tid);

	snprintf(task->comm, sizeof(task->comm), "%s", comm ?: "");
	task->pid = sample->pid ?: read_pid(sample->tid);
}

void tasks_name_sample(struct tasks *tasks, struct kc2c_sample *sample)
{
	u32 *index = map_slot(&tasks->by_tid, sample->tid, 0);
	const struct task *task;

	if (!*index) {
		read_task(sample, vec_push(&tasks->list));
		*index = tasks->list.len;
	}
	task = &tasks->list.items[*index - 1];
	sample->pid = sample->pid ?: task->pid;
	memcpy(sample->comm, task->comm, sizeof(sample->comm));
	/* In user code, the id 0 stands for a task that is not known. */
	if (!sample->tid && kc2c_is_kernel(sample->ip))
		strcpy(sample->comm, "swapper");
}

void tasks_forget(struct tasks *tasks)
{
	vec_free(&tasks->list);
	map_free(&tasks->by_tid);
}
