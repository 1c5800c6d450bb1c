// SPDX-License-Identifier: GPL-2.0
/* Tracepoints that tell the plugin what a CPU is doing: ticking, or working for a profiler. */
#include <linux/binfmts.h>
#include <linux/hrtimer.h>
#include <linux/kallsyms.h>
#include <linux/tracepoint.h>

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

/* Tasks are watched by the start of their names. */
static char prefixes[2][TASK_COMM_LEN];

static void charge(struct task_struct *task)
{
	enum sim_account account = SIM_ACCOUNT_OTHER;

	for (unsigned int i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (prefixes[i][0] && str_has_prefix(task->comm, prefixes[i]))
			account = SIM_ACCOUNT_FIRST + i;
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

static struct probe watch_probes[] = {
	{ "sched_switch", on_switch },
	{ "sched_process_exec", on_exec },
	{},
};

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
	WRITE_ONCE(sim_device->exempt, 0);
	detach(watch_probes);
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		WRITE_ONCE(sim_device->cpus[cpu].account, SIM_ACCOUNT_OTHER);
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
