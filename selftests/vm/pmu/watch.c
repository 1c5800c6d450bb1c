// SPDX-License-Identifier: GPL-2.0
/*
 * Charging a profiler for its work outside the NMI. A task is watched if its
 * name starts with the prefix, and a work item if its function belongs to the
 * module of that name.
 */
#include <linux/kallsyms.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "simpmu.h"

static char prefix[TASK_COMM_LEN];

/* The task that is running a watched work item, by the CPU on which it began. */
static struct task_struct *workers[SIM_MAX_CPUS];

static void charge(struct task_struct *task)
{
	bool watched = !strncmp(task->comm, prefix, strlen(prefix));

	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		watched |= READ_ONCE(workers[cpu]) == task;
	WRITE_ONCE(sim_this_cpu()->account, watched ? SIM_ACCOUNT_WATCHED : SIM_ACCOUNT_OTHER);
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	charge(next);
}

static bool is_watched_work(struct work_struct *work)
{
	char name[KSYM_SYMBOL_LEN];
	const char *module;

	if ((unsigned long)work->func < MODULES_VADDR)
		return false;
	sprint_symbol_no_offset(name, (unsigned long)work->func);
	module = strchr(name, '[');
	return module && !strncmp(module + 1, prefix, strlen(prefix));
}

static void on_work_start(void *data, struct work_struct *work)
{
	if (!is_watched_work(work))
		return;
	preempt_disable();
	WRITE_ONCE(workers[smp_processor_id()], current);
	charge(current);
	preempt_enable();
}

static void on_work_end(void *data, struct work_struct *work, work_func_t function)
{
	preempt_disable();
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		cmpxchg(&workers[cpu], current, NULL);
	charge(current);
	preempt_enable();
}

static struct probe {
	const char *name;
	void *function;
	struct tracepoint *attached;
} probes[] = {
	{ "sched_switch", on_switch },
	{ "workqueue_execute_start", on_work_start },
	{ "workqueue_execute_end", on_work_end },
};

static void attach(struct tracepoint *tracepoint, void *data)
{
	unsigned int *nr_attached = data;

	for (struct probe *probe = probes; probe < probes + ARRAY_SIZE(probes); probe++) {
		if (strcmp(tracepoint->name, probe->name) ||
		    tracepoint_probe_register(tracepoint, probe->function, NULL))
			continue;
		probe->attached = tracepoint;
		++*nr_attached;
	}
}

int sim_watch_start(const char *name)
{
	unsigned int nr_attached = 0;

	sim_watch_stop();
	if (strscpy(prefix, name, sizeof(prefix)) <= 0)
		return -EINVAL;
	for_each_kernel_tracepoint(attach, &nr_attached);
	return nr_attached == ARRAY_SIZE(probes) ? 0 : -EOPNOTSUPP;
}

void sim_watch_stop(void)
{
	for (struct probe *probe = probes; probe < probes + ARRAY_SIZE(probes); probe++) {
		if (probe->attached)
			tracepoint_probe_unregister(probe->attached, probe->function, NULL);
		probe->attached = NULL;
	}
	tracepoint_synchronize_unregister();
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		workers[cpu] = NULL;
		WRITE_ONCE(sim_device->cpus[cpu].account, SIM_ACCOUNT_OTHER);
	}
}
