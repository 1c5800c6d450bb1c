/* SPDX-License-Identifier: GPL-2.0 */
/* Counts cycles, instructions and memory-ordering machine clears beside a recording. */
#ifndef KC2C_PMU_COUNTERS_H
#define KC2C_PMU_COUNTERS_H

#include "pmu/machine.h"
#include "record/plan.h"

struct counters;

/* Counts whatever it can, which may be nothing. It never fails. */
struct counters *counters_start(const struct machine *machine,
				const struct record_options *options);

/* These take NULL. */
void counters_stop(struct counters *counters);
/* Sets cycles, instructions and machine_clears, to 0 if not counted on every CPU. */
void counters_read(const struct counters *counters, struct profile_meta *meta);
void counters_destroy(struct counters *counters);

#endif
