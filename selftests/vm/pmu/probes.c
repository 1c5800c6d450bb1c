// SPDX-License-Identifier: GPL-2.0
/* Tracepoints that tell the plugin what a CPU is doing: ticking, or working for a profiler. */
#include <linux/binfmts.h>
#include <linux/hrtimer.h>
#include <linux/kallsyms.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "simpmu.h"

/*
 * The guest's clock runs at full speed and its code does not, so the tick would
 * outweigh any workload, and the more so on a busy host. The caches and the
 * counters therefore see one tick for so many blocks of other code, and miss the rest.
 */
#define BLOCKS_PER_TICK 32768

struct probe {
	const char *name;
	void *function;
	struct tracepoint *attached;
};

static void attach_one(struct tracepoint *tracepoint, void *probes)
{
	for (struct probe *probe = probes; probe->name; probe++)
		if (!strcmp(tracepoint->name, probe->name) &&
		    !tracepoint_probe_register(tracepoint, probe->function, NULL))
			probe->attached = tracepoint;
}

static void detach(struct probe *probes)
{
	for (struct probe *probe = probes; probe->name; probe++) {
		if (probe->attached)
			tracepoint_probe_unregister(probe->attached, probe->function, NULL);
		probe->attached = NULL;
	}
	tracepoint_synchronize_unregister();
}

static int attach(struct probe *probes)
{
	for_each_kernel_tracepoint(attach_one, probes);
	for (struct probe *probe = probes; probe->name; probe++) {
		if (!probe->attached) {
			detach(probes);
			return -EOPNOTSUPP;
		}
	}
	return 0;
}

static bool is_tick(struct hrtimer *timer)
{
	static unsigned long tick_function;
	unsigned long function = *(unsigned long __force *)&timer->function;
	char name[KSYM_SYMBOL_LEN];

	if (!READ_ONCE(tick_function)) {
		sprint_symbol_no_offset(name, function);
		if (!strcmp(name, "tick_sched_timer") || !strcmp(name, "tick_nohz_handler"))
			WRITE_ONCE(tick_function, function);
	}
	return function == READ_ONCE(tick_function);
}

/* The type of the last argument differs between versions. */
static void on_timer_entry(void *data, struct hrtimer *timer, long now)
{
	struct sim_cpu *cpu = sim_this_cpu();

	if (!is_tick(timer))
		return;
	if (READ_ONCE(cpu->blocks) < BLOCKS_PER_TICK)
		WRITE_ONCE(cpu->hidden, 1);
	else
		WRITE_ONCE(cpu->blocks, 0);
}

static void on_timer_exit(void *data, struct hrtimer *timer)
{
	WRITE_ONCE(sim_this_cpu()->hidden, 0);
}

static struct probe tick_probes[] = { { "hrtimer_expire_exit", on_timer_exit },
				      { "hrtimer_expire_entry", on_timer_entry },
				      {} };

/* A task is watched by the start of its name, and a work item by that of its module. */
static char prefixes[2][TASK_COMM_LEN];

/* The tasks that are running a watched work item, by the CPU on which it began. */
static struct {
	struct task_struct *task;
	enum sim_account account;
} workers[SIM_MAX_CPUS];

static enum sim_account account_of(const char *name)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (prefixes[i][0] && str_has_prefix(name, prefixes[i]))
			return SIM_ACCOUNT_FIRST + i;
	return SIM_ACCOUNT_OTHER;
}

static void charge(struct task_struct *task)
{
	enum sim_account account = account_of(task->comm);

	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (READ_ONCE(workers[cpu].task) == task)
			account = workers[cpu].account;
	WRITE_ONCE(sim_this_cpu()->account, account);
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	charge(next);
}

/* The name that exec gives takes effect at once, and not at the next switch. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	preempt_disable();
	charge(task);
	preempt_enable();
}

static enum sim_account account_of_work(struct work_struct *work)
{
	char name[KSYM_SYMBOL_LEN];
	const char *module;

	if ((unsigned long)work->func < MODULES_VADDR)
		return SIM_ACCOUNT_OTHER;
	sprint_symbol_no_offset(name, (unsigned long)work->func);
	module = strchr(name, '[');
	return module ? account_of(module + 1) : SIM_ACCOUNT_OTHER;
}

static void on_work_start(void *data, struct work_struct *work)
{
	enum sim_account account = account_of_work(work);

	if (account == SIM_ACCOUNT_OTHER)
		return;
	preempt_disable();
	workers[smp_processor_id()].account = account;
	WRITE_ONCE(workers[smp_processor_id()].task, current);
	charge(current);
	preempt_enable();
}

static void on_work_end(void *data, struct work_struct *work, work_func_t function)
{
	preempt_disable();
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		cmpxchg(&workers[cpu].task, current, NULL);
	charge(current);
	preempt_enable();
}

static struct probe watch_probes[] = { { "sched_switch", on_switch },
				       { "sched_process_exec", on_exec },
				       { "workqueue_execute_start", on_work_start },
				       { "workqueue_execute_end", on_work_end },
				       {} };

int sim_watch_start(const char *names)
{
	int err;

	sim_watch_stop();
	prefixes[1][0] = '\0';
	if (sscanf(names, "%15s %15s", prefixes[0], prefixes[1]) < 1)
		return -EINVAL;
	err = attach(watch_probes);
	WRITE_ONCE(sim_device->watching, !err);
	return err;
}

void sim_watch_stop(void)
{
	WRITE_ONCE(sim_device->watching, 0);
	detach(watch_probes);
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		workers[cpu].task = NULL;
		WRITE_ONCE(sim_device->cpus[cpu].account, SIM_ACCOUNT_OTHER);
	}
}

int sim_probes_init(void)
{
	return attach(tick_probes);
}

void sim_probes_exit(void)
{
	sim_watch_stop();
	detach(tick_probes);
}
