/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events that a machine offers. Each kind of PMU has a driver that lists
 * them and explains their limits; plan.c chooses among them.
 */
#ifndef KC2C_PMU_CATALOG_H
#define KC2C_PMU_CATALOG_H

#include "pmu/device.h"

/* As perf c2c record has them, so that the two tools' counts compare. */
#define DEFAULT_FREQ 4000
#define DEFAULT_LDLAT 30

enum sight {
	SEES_LOCAL = 1 << 0, /* HITM or peer loads */
	SEES_REMOTE = 1 << 1,
	SEES_PLAIN_LOADS = 1 << 2,
	SEES_STORES = 1 << 3,
	SEES_LOADS = SEES_LOCAL | SEES_REMOTE | SEES_PLAIN_LOADS,
};

/* One event of one PMU. The PMUs of a hybrid processor repeat the names. */
struct offer {
	const char *name; /* for -e */
	const char *summary;
	const struct pmu_device *device;
	char terms[96];
	u32 sees;
	bool by_default;
	bool unlisted; /* offered only so that finish() can say why it cannot be had */
	/* Its default rate and its flags; the config words follow from @terms. */
	struct plan_event event;
};

struct catalog {
	const struct machine *machine;
	const struct record_options *options;
	const struct pmu_driver *driver;
	struct pmu_devices devices;
	VEC(struct offer) offers;
};

struct pmu_driver {
	const char *source; /* see struct profile_meta */
	const char *pattern; /* of the names of its PMUs */
	const char *absent; /* the cause and the remedy, if none matches */
	const struct feeder *feeder; /* if kernel counters get no samples */
	/* What -e PMU/terms/ starts from. */
	struct plan_event base;

	/* -ENODEV says that the offers, if there are any, cannot show contention. */
	int (*offer)(struct catalog *catalog);
	/* Adjusts a chosen event to the hardware's rules, and notes its limits. */
	int (*finish)(const struct catalog *catalog, struct offer *chosen, struct plan *plan);
};

extern const struct pmu_driver pebs_driver, ibs_driver, spe_driver, power_driver;
extern const struct feeder spe_feeder;

/* Fails as the driver's offer() does. Free the catalog in any case. */
int catalog_read(const struct machine *machine, const struct record_options *options,
		 struct catalog *catalog);
void catalog_free(struct catalog *catalog);

/* Copies @offer, giving it terms and the driver's flags. Valid until the next call. */
__printf(3, 4) struct offer *catalog_add(struct catalog *catalog, const struct offer *offer,
					 const char *terms_fmt, ...);

#endif
