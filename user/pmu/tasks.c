// SPDX-License-Identifier: GPL-2.0
#include "pmu/tasks.h"

#include "util/text.h"

static void read_task(u32 tid, struct task *task)
{
	char *comm __free = read_line("/proc/%u/comm", tid);
	char *path __free = xasprintf("/proc/%u/status", tid);
	FILE *status __fclose = fopen(path, "re");
	char line[256];

	snprintf(task->comm, sizeof(task->comm), "%s", comm ?: "");
	task->pid = tid;
	while (status && fgets(line, sizeof(line), status)) {
		if (!strncmp(line, "Tgid:", strlen("Tgid:"))) {
			task->pid = strtoul(line + strlen("Tgid:"), NULL, 10);
			break;
		}
	}
}

void tasks_name_sample(struct tasks *tasks, struct kc2c_sample *sample)
{
	u32 *index = map_slot(&tasks->by_tid, sample->tid, 0);
	const struct task *task;

	if (!*index) {
		read_task(sample->tid, vec_push(&tasks->list));
		*index = tasks->list.len;
	}
	task = &tasks->list.items[*index - 1];
	sample->pid = sample->pid ?: task->pid;
	memcpy(sample->comm, task->comm, sizeof(sample->comm));
}

void tasks_forget(struct tasks *tasks)
{
	vec_free(&tasks->list);
	map_free(&tasks->by_tid);
	*tasks = (struct tasks){};
}
