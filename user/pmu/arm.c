// SPDX-License-Identifier: GPL-2.0
/* Arm SPE. The kernel's side is drivers/perf/arm_spe_pmu.c. */
#include "pmu/catalog.h"
#include "spe/source.h"

/*
 * SPE counts operations of every kind, and its filters then drop all but the
 * slow accesses. Each sample that is left costs the controller some work.
 */
#define SPE_PERIOD 8192

#define SPE_MAX_LATENCY 4095

static void offer_device(struct catalog *catalog, const struct pmu_device *device)
{
	static const char common[] = "ts_enable,pa_enable,jitter";
	const u32 latency = min_t(u32, catalog->options->ldlat ?: DEFAULT_LDLAT, SPE_MAX_LATENCY);
	const struct offer loads = { "spe-load", "slow loads", device, .sees = SEES_LOADS };
	const struct offer stores = { "spe-store", "stores", device, .sees = SEES_STORES };
	const struct offer both = { "spe-ldst", "slow loads and slow stores", device,
				    .sees = SEES_LOADS | SEES_STORES, .by_default = true };

	catalog_add(catalog, &loads, "%s,load_filter,min_latency=%u", common, latency);
	catalog_add(catalog, &stores, "%s,store_filter", common);
	catalog_add(catalog, &both, "%s,load_filter,store_filter,min_latency=%u", common, latency);
}

static int spe_offer(struct catalog *catalog)
{
	vec_for_each(device, &catalog->devices.list)
		offer_device(catalog, device);
	return 0;
}

static int spe_finish(const struct catalog *catalog, struct offer *chosen, struct plan *plan)
{
	const long min_period = device_number(chosen->device, "caps/min_interval", 0);
	const struct plan_event *event = &chosen->event;
	struct cpus cpus = event->cpus;

	if (event->freq)
		return fail(EINVAL, "SPE cannot sample at a frequency; give a period with -c");
	if (event->period < min_period)
		return fail(EINVAL, "this SPE needs a period of %ld or more", min_period);
	vec_for_each(other, &plan->events)
		if (other->type == event->type)
			return fail(EINVAL,
				    "SPE takes one event at a time; spe-ldst has both kinds");

	cpus_and(&cpus, &catalog->machine->online);
	cpus_for_each(cpu, &cpus)
		spe_explain(machine_midr(catalog->machine, cpu), &plan->about);
	if (chosen->sees & SEES_STORES && event->config2)
		profile_note(&plan->about, NOTE_SOURCE,
			     "SPE's latency filter drops fast stores too, so some writers may be "
			     "missing; --ldlat 1 keeps them.");
	if (catalog->options->stacks)
		profile_note(&plan->about, NOTE_SOURCE, "SPE records no call stacks.");
	return 0;
}

const struct pmu_driver spe_driver = {
	.source = "spe",
	.pattern = "arm_spe_*",
	.absent = "the kernel found no SPE; try modprobe arm_spe_pmu, which needs firmware that "
		  "describes SPE, and kpti=off",
	.feeder = &spe_feeder,
	.base = { .period = SPE_PERIOD, .flags = KC2C_EVENT_F_EXCLUDE },
	.offer = spe_offer,
	.finish = spe_finish,
};
