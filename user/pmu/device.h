/* SPDX-License-Identifier: GPL-2.0 */
/* PMUs as sysfs shows them, and the encoding of their events. */
#ifndef KC2C_PMU_DEVICE_H
#define KC2C_PMU_DEVICE_H

#include "pmu/machine.h"
#include "record/plan.h"

struct pmu_device {
	char *dir;
	const char *name; /* the end of @dir */
	u32 type;
	/* Includes offline CPUs where that is known to be right, for hotplug. */
	struct cpus cpus;
};

struct pmu_devices {
	VEC(struct pmu_device) list;
};

/* Adds the PMUs whose names match a shell pattern, in order of name. */
void devices_find(const struct machine *machine, const char *pattern, struct pmu_devices *devices);
void devices_free(struct pmu_devices *devices);

/* @file is relative to the PMU's directory, as in "events/mem-loads". */
bool device_has(const struct pmu_device *device, const char *file);
long device_number(const struct pmu_device *device, const char *file, long otherwise);

/*
 * Sets the type and the config words of @event from terms as perf spells them
 * between slashes: "mem-loads,ldlat=30" or "event=0xd2,umask=4".
 */
int device_encode(const struct pmu_device *device, const char *terms, struct plan_event *event);

#endif
