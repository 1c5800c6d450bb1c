// SPDX-License-Identifier: GPL-2.0
/*
 * The perf side: events take counters, and the NMI hands them their samples.
 *
 * perf_event_overflow() is not exported, so the overflow handler is called
 * directly, and the plugin stands in for the core's throttling and freq mode.
 */
#include <linux/module.h>
#include <linux/version.h>
#include <asm/nmi.h>

#include "simpmu.h"

#define MAX_PMUS 2
#define MAX_EVENTS 16
#define NO_COUNTER (-1)

/* MAX_INTERRUPTS, which marks the last sample before a throttle. */
#define THROTTLED (~0ULL)

/* What a field holds when its bit is not in sample_flags. */
#define GARBAGE 0xa5a5a5a5a5a5a5a5ULL

static unsigned int max_rate = 100000;
module_param(max_rate, uint, 0644);
MODULE_PARM_DESC(max_rate, "Samples a second at which an event is throttled");

static unsigned int nmi_percent = 33;
module_param(nmi_percent, uint, 0644);
MODULE_PARM_DESC(nmi_percent, "Share of a CPU beyond which freq mode slows down");

static unsigned int stolen_counters;
module_param(stolen_counters, uint, 0644);
MODULE_PARM_DESC(stolen_counters, "Counters on each CPU that somebody else holds");

static struct sim_pmu *pmus[MAX_PMUS];
static unsigned int nr_pmus;

/* Changed with IRQs off and the counters paused; read by the NMI of the same CPU. */
struct cpu_events {
	struct perf_event *events[MAX_EVENTS];
	unsigned int counter_users[SIM_COUNTERS];
};

static DEFINE_PER_CPU(struct cpu_events, cpu_events);

static void deliver(struct perf_event *event, const struct sim_record *record,
		    struct pt_regs *nmi_regs)
{
	struct sim_cpu *cpu = sim_this_cpu();
	struct pt_regs regs = *nmi_regs;
	struct perf_sample_data data;

	memset64((u64 *)&data, GARBAGE, sizeof(data) / sizeof(u64));
	perf_sample_data_init(&data, 0, record->period);
	if (!to_sim_pmu(event->pmu)->describe(event, record, &data))
		return;

	/* As on hardware, the other registers stay those of the interrupt. */
	if (event->hw.flags & SIM_EXACT_IP) {
		regs.ip = record->ip;
		regs.cs = (long)record->ip < 0 ? __KERNEL_CS : __USER_CS;
		regs.flags |= PERF_EFLAGS_EXACT;
	}
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		WRITE_ONCE(cpu->nmi_account, SIM_ACCOUNT_UNWIND);
		sim_save_callchain(event, &data, nmi_regs);
	}

	event->hw.last_period = record->period;
	event->hw.interrupts = record->throttled ? THROTTLED : 0;
	WRITE_ONCE(cpu->nmi_account,
		   sim_is_kernel_counter(event) ? SIM_ACCOUNT_HANDLER : SIM_ACCOUNT_RING);
	READ_ONCE(event->overflow_handler)(event, &data, &regs);
	WRITE_ONCE(cpu->nmi_account, SIM_ACCOUNT_DRIVER);
	event->hw.interrupts = 0;
}

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct perf_event **events = this_cpu_ptr(&cpu_events)->events;
	struct sim_cpu *cpu = sim_this_cpu();

	if (READ_ONCE(cpu->nmi) != SIM_NMI_RAISED)
		return NMI_DONE;

	for (unsigned int i = 0; i < cpu->nr_records; i++) {
		for (unsigned int j = 0; j < MAX_EVENTS; j++) {
			struct perf_event *event = events[j];

			if (event && event->hw.idx == cpu->records[i].counter && !event->hw.state)
				deliver(event, &cpu->records[i], regs);
		}
	}
	WRITE_ONCE(cpu->nr_records, 0);
	WRITE_ONCE(cpu->nmi, SIM_NMI_HANDLED);
	return NMI_HANDLED;
}

static void event_destroy(struct perf_event *event)
{
	kfree(event->pmu_private);
	sim_device_put();
}

static int event_init(struct perf_event *event)
{
	struct sim_pmu *pmu = to_sim_pmu(event->pmu);
	const struct perf_event_attr *attr = &event->attr;
	struct sim_config config = {
		.period = attr->freq ? 0 : attr->sample_period,
		.freq = attr->freq ? attr->sample_freq : 0,
		.modes = (attr->exclude_user ? 0 : SIM_MODE_USER) |
			 (attr->exclude_kernel ? 0 : SIM_MODE_KERNEL),
	};
	int err;

	if (attr->type != pmu->pmu.type)
		return -ENOENT;
	if (event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &pmu->cpus))
		return -ENOENT;
	if (has_branch_stack(event))
		return -EOPNOTSUPP;
	err = pmu->configure(event, &config);
	if (err)
		return err;

	err = sim_device_get();
	if (err)
		return err;
	event->pmu_private = kmemdup(&config, sizeof(config), GFP_KERNEL);
	if (!event->pmu_private) {
		sim_device_put();
		return -ENOMEM;
	}
	event->destroy = event_destroy;
	sim_device->nmi_percent = min(nmi_percent, 100U);
	sim_device->max_tick_samples = DIV_ROUND_UP(max_rate, HZ);
	return 0;
}

/* A free counter that last ran the same config still knows the period for freq mode. */
static int find_counter(struct sim_pmu *pmu, const struct sim_config *config)
{
	const unsigned int *users = this_cpu_ptr(&cpu_events)->counter_users;
	struct sim_counter *counters = sim_this_cpu()->counters;
	int free = NO_COUNTER;

	for (unsigned int i = READ_ONCE(stolen_counters); i < pmu->nr_counters; i++) {
		if (users[i] && !pmu->shares_counters)
			continue;
		if (!memcmp(&counters[i].config, config, sizeof(*config)))
			return i;
		if (!users[i] && (free == NO_COUNTER || !counters[i].config.modes))
			free = i;
	}
	if (free != NO_COUNTER)
		counters[free] = (struct sim_counter){ .config = *config };
	return free;
}

static struct perf_event **find_slot(struct perf_event *event)
{
	struct perf_event **events = this_cpu_ptr(&cpu_events)->events;

	for (unsigned int i = 0; i < MAX_EVENTS; i++)
		if (events[i] == event)
			return &events[i];
	return NULL;
}

static void event_read(struct perf_event *event)
{
	u64 count;

	if (event->hw.idx == NO_COUNTER)
		return;
	count = READ_ONCE(sim_this_cpu()->counters[event->hw.idx].count);
	local64_add(count - local64_xchg(&event->hw.prev_count, count), &event->count);
}

static void event_start(struct perf_event *event, int flags)
{
	event->hw.state = 0;
}

static void event_stop(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	event_read(event);
}

static int event_add(struct perf_event *event, int flags)
{
	struct sim_pmu *pmu = to_sim_pmu(event->pmu);
	struct perf_event **slot = find_slot(NULL);
	struct sim_cpu *cpu = sim_this_cpu();
	int index;

	/* A task's event rests while the task is on the other kind of core. */
	event->hw.idx = NO_COUNTER;
	if (!cpumask_test_cpu(smp_processor_id(), &pmu->cpus))
		return 0;

	index = slot ? find_counter(pmu, event->pmu_private) : NO_COUNTER;
	if (index == NO_COUNTER)
		return -EAGAIN;

	event->hw.idx = index;
	event->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED | PERF_HES_UPTODATE;
	local64_set(&event->hw.prev_count, cpu->counters[index].count);
	*slot = event;
	atomic_inc((atomic_t *)&sim_device->sampling);
	this_cpu_inc(cpu_events.counter_users[index]);
	WRITE_ONCE(cpu->enabled, cpu->enabled | BIT(index));
	return 0;
}

static void event_del(struct perf_event *event, int flags)
{
	struct sim_cpu *cpu = sim_this_cpu();
	int index = event->hw.idx;

	if (index == NO_COUNTER)
		return;
	event_stop(event, PERF_EF_UPDATE);
	*find_slot(event) = NULL;
	atomic_dec((atomic_t *)&sim_device->sampling);
	if (!this_cpu_dec_return(cpu_events.counter_users[index]))
		WRITE_ONCE(cpu->enabled, cpu->enabled & ~BIT(index));
}

static void pmu_disable(struct pmu *pmu)
{
	sim_this_cpu()->paused++;
}

static void pmu_enable(struct pmu *pmu)
{
	sim_this_cpu()->paused--;
}

int sim_pmu_register(struct sim_pmu *sim)
{
	struct pmu *pmu = &sim->pmu;
	int err;

	if (cpumask_empty(&sim->cpus))
		cpumask_copy(&sim->cpus, cpu_possible_mask);
	pmu->module = THIS_MODULE;
	pmu->task_ctx_nr = perf_hw_context;
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
	/* Or a second PMU, or a second load of this module, would warn. */
	pmu->capabilities |= PERF_PMU_CAP_HETEROGENEOUS_CPUS;
#endif
	pmu->event_init = event_init;
	pmu->add = event_add;
	pmu->del = event_del;
	pmu->start = event_start;
	pmu->stop = event_stop;
	pmu->read = event_read;
	pmu->pmu_disable = pmu_disable;
	pmu->pmu_enable = pmu_enable;

	err = perf_pmu_register(pmu, sim->name, sim->type);
	if (!err)
		pmus[nr_pmus++] = sim;
	return err;
}

int sim_events_init(void)
{
	return register_nmi_handler(NMI_LOCAL, handle_nmi, 0, KBUILD_MODNAME);
}

void sim_events_exit(void)
{
	while (nr_pmus)
		perf_pmu_unregister(&pmus[--nr_pmus]->pmu);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
