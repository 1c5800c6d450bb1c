// SPDX-License-Identifier: GPL-2.0
/* POWER9 and later. The kernel's side is arch/powerpc/perf/isa207-common.c. */
#include "pmu/catalog.h"

static int power_offer(struct catalog *catalog)
{
	const struct pmu_device *device = catalog->devices.list.items;
	const struct offer loads = {
		.name = "ldlat-loads",
		.summary = "marked loads, with their latency and source",
		.device = device,
		.sees = SEES_LOADS,
		.by_default = true,
	};
	const struct offer stores = {
		.name = "ldlat-stores",
		.summary = "marked stores",
		.device = device,
		.sees = SEES_STORES,
		.by_default = true,
	};

	if (!device_has(device, "events/mem-loads"))
		return fail(ENODEV, "this PMU has no mem-loads event; to measure, record on POWER9 "
				    "or later, in its native mode");
	catalog_add(catalog, &loads, "mem-loads");
	if (device_has(device, "events/mem-stores"))
		catalog_add(catalog, &stores, "mem-stores");
	return 0;
}

static int power_finish(const struct catalog *catalog, struct offer *chosen, struct plan *plan)
{
	plan->min_latency = catalog->options->ldlat;
	return 0;
}

const struct pmu_driver power_driver = {
	.source = "power",
	.pattern = "cpu",
	.absent = "the kernel found no PMU; build it with CONFIG_PPC_PERF_CTRS",
	.base = { .freq = DEFAULT_FREQ, .flags = KC2C_EVENT_F_EXCLUDE },
	.offer = power_offer,
	.finish = power_finish,
};
