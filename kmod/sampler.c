// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/slab.h>

#include "handler.h"
#include "sampler.h"

struct kc2c_sampler {
	struct hlist_node hotplug;
	struct kc2c_collector *collector;
	const struct kc2c_request *request;
	/* Guards what follows. Inside the hotplug lock, outside the collector's. */
	struct mutex lock;
	int first_error;
	struct kc2c_counter counters[]; /* by CPU, then by event */
};

static enum cpuhp_state hotplug_state;

static struct kc2c_counter *cpu_counters(struct kc2c_sampler *sampler, unsigned int cpu)
{
	return &sampler->counters[cpu * sampler->request->nr_events];
}

static int open_counter(struct kc2c_sampler *sampler, struct kc2c_counter *counter,
			const struct kc2c_event *config, unsigned int cpu)
{
	struct perf_event_attr attr = config->attr;
	struct perf_event *event;

	counter->collector = sampler->collector;
	counter->data_src = config->data_src;
	counter->tables = kc2c_collector_cpu(sampler->collector, cpu);
	if (!counter->tables)
		return -ENOMEM;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, kc2c_handle_sample, counter);
	if (IS_ERR(event))
		return PTR_ERR(event);
	/* A PMU that several CPUs share moves its events, and two CPUs would write one table. */
	if (event->cpu != cpu) {
		perf_event_release_kernel(event);
		return -EOPNOTSUPP;
	}
	perf_event_enable(event);
	counter->event = event;
	return 0;
}

/*
 * Going offline detaches a CPU's events for good, so they are made anew each
 * time. A failure shows in the report, and does not keep the CPU offline.
 */
static int cpu_came(unsigned int cpu, struct hlist_node *node)
{
	struct kc2c_sampler *sampler = hlist_entry(node, struct kc2c_sampler, hotplug);
	const struct kc2c_request *request = sampler->request;
	u32 flags = KC2C_CPU_ONLINE;

	if (request->flags & KC2C_F_SUBMIT)
		flags |= KC2C_CPU_SAMPLED;

	mutex_lock(&sampler->lock);
	for (u32 i = 0; i < request->nr_events; i++) {
		int err;

		if (!cpumask_test_cpu(cpu, &request->events[i].cpus))
			continue;
		err = open_counter(sampler, &cpu_counters(sampler, cpu)[i], &request->events[i],
				   cpu);
		flags |= err ? KC2C_CPU_FAILED : KC2C_CPU_SAMPLED;
		sampler->first_error = sampler->first_error ?: err;
	}
	mutex_unlock(&sampler->lock);

	kc2c_collector_mark_cpu(sampler->collector, cpu, flags);
	return 0;
}

/* A pinned event that does not fit is created all the same, in the error state. */
static bool note_if_starved(struct kc2c_sampler *sampler, struct perf_event *event)
{
	lockdep_assert_held(&sampler->lock);
	if (READ_ONCE(event->state) != PERF_EVENT_STATE_ERROR)
		return false;
	kc2c_collector_mark_cpu(sampler->collector, event->cpu, KC2C_CPU_STARVED);
	return true;
}

static int cpu_goes(unsigned int cpu, struct hlist_node *node)
{
	struct kc2c_sampler *sampler = hlist_entry(node, struct kc2c_sampler, hotplug);
	struct kc2c_counter *counters = cpu_counters(sampler, cpu);

	mutex_lock(&sampler->lock);
	for (u32 i = 0; i < sampler->request->nr_events; i++) {
		if (!counters[i].event)
			continue;
		note_if_starved(sampler, counters[i].event);
		perf_event_release_kernel(counters[i].event);
		counters[i].event = NULL;
	}
	mutex_unlock(&sampler->lock);
	return 0;
}

void kc2c_sampler_check(struct kc2c_sampler *sampler)
{
	mutex_lock(&sampler->lock);
	for (u32 i = 0; i < nr_cpu_ids * sampler->request->nr_events; i++) {
		struct perf_event *event = sampler->counters[i].event;

		if (event && note_if_starved(sampler, event))
			perf_event_enable(event);
	}
	mutex_unlock(&sampler->lock);
}

/*
 * The hotplug callbacks run as the kernel. So each event is first tried here,
 * disabled, with the sender's privileges, and must turn out to be one that
 * samples hardware: a probe or a breakpoint has no business in this module.
 */
static int try_event(const struct kc2c_event *config, struct netlink_ext_ack *extack)
{
	const unsigned int cpu = cpumask_first_and(&config->cpus, cpu_online_mask);
	struct perf_event_attr attr = config->attr;
	struct perf_event *event;
	bool suits;

	if (cpu >= nr_cpu_ids) {
		NL_SET_ERR_MSG(extack, "none of an event's CPUs is online");
		return -ENXIO;
	}

	suits = attr.type == PERF_TYPE_RAW || attr.type >= PERF_TYPE_MAX;
	if (suits) {
		event = perf_event_create_kernel_counter(&attr, cpu, NULL, kc2c_handle_sample,
							 NULL);
		if (IS_ERR(event)) {
			NL_SET_ERR_MSG(extack, "the PMU refused an event");
			return PTR_ERR(event);
		}
		suits = !is_software_event(event) && !has_aux(event) &&
			!(event->pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT);
		perf_event_release_kernel(event);
	}
	if (!suits) {
		NL_SET_ERR_MSG(extack, "that PMU does not sample memory accesses by interrupt");
		return -EOPNOTSUPP;
	}
	return 0;
}

static void sampler_free(struct kc2c_sampler *sampler)
{
	mutex_destroy(&sampler->lock);
	kvfree(sampler);
}

struct kc2c_sampler *kc2c_sampler_start(struct kc2c_collector *collector,
					struct netlink_ext_ack *extack)
{
	const struct kc2c_request *request = collector->request;
	struct kc2c_sampler *sampler;
	int err;

	for (u32 i = 0; i < request->nr_events; i++) {
		err = try_event(&request->events[i], extack);
		if (err)
			return ERR_PTR(err);
	}

	sampler = kvzalloc(struct_size(sampler, counters, nr_cpu_ids * request->nr_events),
			   GFP_KERNEL);
	if (!sampler)
		return ERR_PTR(-ENOMEM);
	mutex_init(&sampler->lock);
	sampler->collector = collector;
	sampler->request = request;

	err = cpuhp_state_add_instance(hotplug_state, &sampler->hotplug);
	if (err) {
		sampler_free(sampler);
		return ERR_PTR(err);
	}

	mutex_lock(&sampler->lock);
	err = sampler->first_error;
	mutex_unlock(&sampler->lock);
	if (err) {
		NL_SET_ERR_MSG(extack, "an event could not be opened on every one of its CPUs");
		kc2c_sampler_stop(sampler);
		return ERR_PTR(err);
	}
	return sampler;
}

void kc2c_sampler_stop(struct kc2c_sampler *sampler)
{
	cpuhp_state_remove_instance(hotplug_state, &sampler->hotplug);
	sampler_free(sampler);
}

int __init kc2c_sampler_init(void)
{
	const int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "kc2c:online", cpu_came,
						  cpu_goes);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void kc2c_sampler_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
