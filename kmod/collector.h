/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tables of a recording, and their way into its summary.
 *
 * Each CPU has two tables. Its handler fills the active one, inside an RCU read
 * section. At the end of an epoch the collector makes the other active, waits
 * for a grace period, and merges the one that no handler can now be using.
 */
#ifndef KC2C_COLLECTOR_H
#define KC2C_COLLECTOR_H

#include <linux/cache.h>
#include <linux/mutex.h>

#include <kc2c/budget.h>

#include "owner.h"
#include "request.h"

/* Large requests fail cleanly, without waking the OOM killer. */
#define KC2C_GFP (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

struct kc2c_cpu_tables {
	struct kc2c_table *table[2];
	/* Only this CPU's handler touches it, to notice that it interrupted itself. */
	bool busy ____cacheline_aligned;
};

struct kc2c_collector {
	/* What handlers read. Only @active changes, once an epoch, under @lock. */
	unsigned int active;
	struct kc2c_owners *owners;
	const struct kc2c_request *request;

	/* Guards all below, and @owners but for kc2c_owner_tag(). */
	struct mutex lock ____cacheline_aligned;
	struct kc2c_budget budget;
	struct kc2c_summary *summary;
	struct kc2c_table *submitted;
	unsigned int epoch_ms;
	unsigned int home_cpu; /* whose node and cache the summary is in; constant */
	struct kc2c_cpu_tables *cpus[]; /* NULL until the CPU is first sampled */
};

struct kc2c_collector *kc2c_collector_create(const struct kc2c_request *request,
					     struct netlink_ext_ack *extack);
void kc2c_collector_destroy(struct kc2c_collector *collector);

/* The tables of @cpu, made on its node at the first call. NULL without memory. */
struct kc2c_cpu_tables *kc2c_collector_cpu(struct kc2c_collector *collector, unsigned int cpu);

/* Adds to what is known of @cpu: see enum kc2c_cpu_flags. */
void kc2c_collector_mark_cpu(struct kc2c_collector *collector, unsigned int cpu, u32 flags);

/* Ends the epoch, and returns how many milliseconds the next should last. */
unsigned int kc2c_collector_collect(struct kc2c_collector *collector);

/* Merges what is left, once no handler can run any more. */
void kc2c_collector_finish(struct kc2c_collector *collector);

/* Empties the table of submitted samples. Needs @collector->lock. */
void kc2c_collector_merge_submitted(struct kc2c_collector *collector);

/* For a handler, which must be inside an RCU read section. */
static inline struct kc2c_table *kc2c_collector_table(const struct kc2c_collector *collector,
						      const struct kc2c_cpu_tables *tables)
{
	/* Pairs with the release in end_epoch(), which follows the table's reset. */
	return tables->table[smp_load_acquire(&collector->active)];
}

#endif
