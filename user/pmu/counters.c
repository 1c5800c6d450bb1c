// SPDX-License-Identifier: GPL-2.0
/*
 * These events are not pinned. The kernel places pinned ones first, so they can
 * take no counter from the sampling events; at worst they take turns.
 */
#include "pmu/counters.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "pmu/device.h"
#include "pmu/open.h"

/* MACHINE_CLEARS.MEMORY_ORDERING, on every Intel core from Haswell on. */
#define INTEL_MACHINE_CLEARS 0x02c3

enum quantity {
	CYCLES,
	INSTRUCTIONS,
	MACHINE_CLEARS,
	NR_QUANTITIES
};

struct counter {
	VEC(int) fds;
	bool incomplete;
};

struct counters {
	struct counter of[NR_QUANTITIES];
};

static void open_counter(struct counter *counter, struct perf_event_attr *attr,
			 const struct cpus *cpus)
{
	cpus_for_each(cpu, cpus) {
		const int fd = counter->incomplete ? -1 : event_open(attr, -1, cpu, 0);

		if (fd < 0)
			counter->incomplete = true;
		else
			*vec_push(&counter->fds) = fd;
	}
}

static void open_device(struct counters *counters, const struct machine *machine,
			const struct pmu_device *device, bool hybrid,
			const struct record_options *options)
{
	const u64 which_pmu = hybrid ? (u64)device->type << PERF_PMU_TYPE_SHIFT : 0;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = options->no_kernel,
		.exclude_user = options->no_user,
	};
	struct cpus cpus = machine->online;

	cpus_and(&cpus, &device->cpus);
	if (options->has_cpus)
		cpus_and(&cpus, &options->cpus);

	attr.config = which_pmu | PERF_COUNT_HW_CPU_CYCLES;
	open_counter(&counters->of[CYCLES], &attr, &cpus);
	attr.config = which_pmu | PERF_COUNT_HW_INSTRUCTIONS;
	open_counter(&counters->of[INSTRUCTIONS], &attr, &cpus);
	attr.type = device->type;
	attr.config = INTEL_MACHINE_CLEARS;
	if (machine->vendor == VENDOR_INTEL)
		open_counter(&counters->of[MACHINE_CLEARS], &attr, &cpus);
}

struct counters *counters_start(const struct machine *machine, const struct record_options *options)
{
	struct counters *counters = xcalloc(1, sizeof(*counters));
	struct pmu_devices devices __cleanup(devices_free) = {};

	/* The counts of whole CPUs say nothing of a few tasks. */
	if (options->pids.len || options->cgroup)
		return counters;
	devices_find(machine, "{cpu,cpu_*,armv[89]_*}", &devices);
	vec_for_each(device, &devices.list)
		open_device(counters, machine, device, devices.list.len > 1, options);
	return counters;
}

void counters_stop(struct counters *counters)
{
	for (int i = 0; counters && i < NR_QUANTITIES; i++)
		vec_for_each(fd, &counters->of[i].fds)
			ioctl(*fd, PERF_EVENT_IOC_DISABLE, 0);
}

static u64 total(const struct counter *counter)
{
	double sum = 0;

	vec_for_each(fd, &counter->fds) {
		struct {
			u64 count, enabled, running;
		} value;

		if (read(*fd, &value, sizeof(value)) != sizeof(value) || !value.running)
			return 0;
		sum += (double)value.count * value.enabled / value.running;
	}
	return counter->incomplete ? 0 : sum;
}

void counters_read(const struct counters *counters, struct profile_meta *meta)
{
	if (!counters)
		return;
	meta->cycles = total(&counters->of[CYCLES]);
	meta->instructions = total(&counters->of[INSTRUCTIONS]);
	meta->machine_clears = total(&counters->of[MACHINE_CLEARS]);
}

void counters_destroy(struct counters *counters)
{
	for (int i = 0; counters && i < NR_QUANTITIES; i++) {
		vec_for_each(fd, &counters->of[i].fds)
			close(*fd);
		vec_free(&counters->of[i].fds);
	}
	free(counters);
}
