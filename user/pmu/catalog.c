// SPDX-License-Identifier: GPL-2.0
#include "pmu/catalog.h"

#include <stdarg.h>

#include <kc2c/budget.h>

#include "pmu/pmu.h"

static const struct pmu_driver *const drivers[] = {
	[VENDOR_INTEL] = &pebs_driver,
	[VENDOR_AMD] = &ibs_driver,
	[VENDOR_ARM] = &spe_driver,
	[VENDOR_POWER] = &power_driver,
};

const char *pmu_source(enum vendor vendor)
{
	return drivers[vendor] ? drivers[vendor]->source : NULL;
}

int catalog_read(const struct machine *machine, const struct record_options *options,
		 struct catalog *catalog)
{
	const struct pmu_driver *driver = drivers[machine->vendor];

	*catalog = (struct catalog){ .machine = machine, .options = options, .driver = driver };
	if (!driver)
		return fail(ENODEV, "kc2c knows no PMU of this processor; to measure, record on "
				    "Intel, AMD, Arm with SPE or POWER");
	devices_find(machine, driver->pattern, &catalog->devices);
	if (catalog->devices.list.len)
		return driver->offer(catalog);
	if (machine->is_guest)
		return fail(ENODEV, "this virtual machine has no PMU that samples memory accesses; "
				    "to measure, record on bare metal");
	return fail(ENODEV, "%s", driver->absent);
}

void catalog_free(struct catalog *catalog)
{
	devices_free(&catalog->devices);
	vec_free(&catalog->offers);
}

struct offer *catalog_add(struct catalog *catalog, const struct offer *offer, const char *terms_fmt,
			  ...)
{
	const struct plan_event *base = &catalog->driver->base;
	struct offer *added = vec_push(&catalog->offers);
	va_list args;

	*added = *offer;
	added->event = *base;
	added->event.freq = kc2c_default_freq(base->freq, cpus_count(&catalog->machine->online));
	added->event.data_src = offer->event.data_src;
	if (offer->event.period) {
		added->event.period = offer->event.period;
		added->event.freq = 0;
	}
	va_start(args, terms_fmt);
	vsnprintf(added->terms, sizeof(added->terms), terms_fmt, args);
	va_end(args);
	return added;
}
