/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what this machine's PMUs can say about contended lines. */
#ifndef KC2C_PMU_PMU_H
#define KC2C_PMU_PMU_H

#include "pmu/machine.h"
#include "record/plan.h"

/*
 * Fills in @plan, which is zeroed but for profile_init() on its "about". The
 * caller frees it, whatever the result.
 *
 * -ENODEV asks for the software source: the machine has no better one, or the
 * options say "-e software". Any other error is the fault of the options.
 */
int pmu_plan(const struct record_options *options, struct plan *plan);

/* The same for any machine. The plan of a feeder keeps the events that it is to open. */
int pmu_plan_for(const struct machine *machine, const struct record_options *options,
		 struct plan *plan);

/* The name of the source that such processors have, or NULL. */
const char *pmu_source(enum vendor vendor);

/* Sets the meta members source and pmu, and the flags that follow from them. */
void pmu_describe(const char *source, const char *pmu_name, struct profile *profile);

/* For "-e list". */
void pmu_list_events(const struct machine *machine, FILE *out);

#endif
