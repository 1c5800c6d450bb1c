/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver of the simulated PMU, for test guests only.
 *
 * device.c talks to the QEMU plugin. events.c does what all perf drivers do;
 * intel.c and ibs.c add what each real driver refuses, loses and fills in.
 * probes.c says what a CPU is doing, and proc.c gives tests the exact counts.
 */
#ifndef SIMPMU_H
#define SIMPMU_H

#include <linux/perf_event.h>

#include "registers.h"

#define P(field, value) PERF_MEM_S(field, value)

/* A sysfs file with constant text, as an element of an attribute array. */
#define SIM_ATTR(file, text)                                        \
	(&((struct perf_pmu_events_attr[]){ {                       \
		.attr = { .attr = { .name = (file), .mode = 0444 }, \
			  .show = perf_event_sysfs_show },          \
		.event_str = (text),                                \
	} })[0]                                                     \
		  .attr.attr)

#define SIM_GROUP(directory, ...)                                     \
	(&(const struct attribute_group){                             \
		.name = (directory),                                  \
		.attrs = (struct attribute *[]){ __VA_ARGS__, NULL }, \
	})

/* In hw_perf_event.flags */
#define SIM_EXACT_IP BIT(0)
#define SIM_LARGE_PEBS BIT(1)

struct sim_pmu {
	struct pmu pmu;
	const char *name;
	int type;
	struct cpumask cpus;
	unsigned int nr_counters;
	/* Identical events share a counter, and so see the same samples. */
	bool shares_counters;
	/* Refuses an event or fills in what its counter is to count. */
	int (*configure)(struct perf_event *event, struct sim_config *config);
	/* NMI. Fills in a sample, or returns false to lose it. */
	bool (*describe)(struct perf_event *event, const struct sim_record *record,
			 struct perf_sample_data *data);
};

static inline struct sim_pmu *to_sim_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct sim_pmu, pmu);
}

/* Such an event is owned by TASK_TOMBSTONE. */
static inline bool sim_is_kernel_counter(const struct perf_event *event)
{
	return (long)event->owner == -1;
}

extern struct sim_device *sim_device;

static inline struct sim_cpu *sim_this_cpu(void)
{
	return &sim_device->cpus[smp_processor_id()];
}

int sim_device_init(void);
void sim_device_exit(void);
int sim_device_get(void);
void sim_device_put(void);
int sim_device_command(enum sim_command command);

int sim_pmu_register(struct sim_pmu *pmu);
int sim_events_init(void);
void sim_events_exit(void);

int sim_skylake_register(void);
int sim_sapphire_rapids_register(void);
int sim_alder_lake_register(void);
int sim_zen4_register(void);

void sim_save_callchain(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs);

int sim_proc_init(void);
void sim_proc_exit(void);

int sim_probes_init(void);
void sim_probes_exit(void);
int sim_watch_start(const char *names);
void sim_watch_stop(void);

#endif /* SIMPMU_H */
