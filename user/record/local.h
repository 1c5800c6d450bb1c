/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's classifier and tables, run in the controller: for perf.data, and
 * for machines that cannot load the module. Its memory is fixed at the start.
 */
#ifndef KC2C_RECORD_LOCAL_H
#define KC2C_RECORD_LOCAL_H

#include "record/plan.h"
#include "record/snapshot.h"

struct local;

/* @nr_cpus is one more than the highest CPU number. @options may be NULL. */
struct local *local_create(u32 nr_cpus, u32 line_size, const struct record_options *options);
void local_destroy(struct local *local);

/* Says that @cpu is online and sampled, and where. Call it before its samples. */
void local_set_cpu(struct local *local, u32 cpu, u32 node);
struct sink *local_sink(struct local *local);
const struct kc2c_stats *local_stats(struct local *local);
void local_snapshot(struct local *local, struct snapshot *snapshot);

#endif
