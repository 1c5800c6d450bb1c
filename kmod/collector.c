// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/topology.h>
#include <linux/vmalloc.h>

#include "collector.h"

static u32 line_size(void)
{
#ifdef CONFIG_X86
	/* cache_line_size() is the alignment that avoids adjacent-line prefetch. */
	return boot_cpu_data.x86_clflush_size;
#else
	return cache_line_size();
#endif
}

static struct kc2c_table *layout_table(const struct kc2c_budget *budget, struct kc2c_arena *arena)
{
	return kc2c_table_layout(arena, budget->table_entries, budget->summary.line_size,
				 budget->summary.stacks);
}

static int plan(struct kc2c_budget *budget, const struct kc2c_request *request,
		struct netlink_ext_ack *extack)
{
	budget->memory = request->memory;
	budget->nr_tables = request->flags & KC2C_F_SUBMIT ? 1 : 2 * num_present_cpus();
	budget->summary.nr_cpus = nr_cpu_ids;
	budget->summary.line_size = line_size();
	budget->summary.stacks = request->flags & KC2C_F_STACKS;

	if (!kc2c_budget_plan(budget)) {
		NL_SET_ERR_MSG(extack,
			       "that is too little memory for the tables of this many CPUs");
		return -ERANGE;
	}
	if (budget->memory >> PAGE_SHIFT > totalram_pages() / 2) {
		NL_SET_ERR_MSG(extack, "the tables may take at most half of the machine's memory");
		return -ERANGE;
	}
	return 0;
}

static int create_summary(struct kc2c_collector *collector)
{
	const bool submits = collector->request->flags & KC2C_F_SUBMIT;
	const struct kc2c_budget *budget = &collector->budget;
	struct kc2c_arena arena = {};
	unsigned int cpu;

	arena.base = __vmalloc(budget->summary_bytes + (submits ? budget->table_bytes : 0),
			       KC2C_GFP | __GFP_ZERO);
	if (!arena.base)
		return -ENOMEM;

	collector->home_cpu = raw_smp_processor_id();

	/* The summary comes first, so it is also the address to free. */
	collector->summary = kc2c_summary_layout(&arena, &budget->summary);
	collector->summary->identify = kc2c_owner_identify;
	collector->summary->context = collector->owners;
	if (submits)
		collector->submitted = layout_table(budget, &arena);
	else
		collector->summary->far_budget = KC2C_LIVE_FAR_BUDGET;
	for_each_possible_cpu(cpu)
		collector->summary->cpus[cpu].node = max(cpu_to_node(cpu), 0);
	return 0;
}

struct kc2c_collector *kc2c_collector_create(const struct kc2c_request *request,
					     struct netlink_ext_ack *extack)
{
	struct kc2c_collector *collector;
	struct kc2c_owners *owners;
	int err;

	/* A size that is a power of two is aligned to it. */
	collector = kvzalloc(roundup_pow_of_two(struct_size(collector, cpus, nr_cpu_ids)),
			     GFP_KERNEL);
	if (!collector)
		return ERR_PTR(-ENOMEM);
	mutex_init(&collector->lock);
	collector->request = request;
	collector->epoch_ms = KC2C_FIRST_EPOCH_MS;

	err = plan(&collector->budget, request, extack);
	if (err)
		goto err_destroy;

	owners = kc2c_owners_create(request->has_offsets ? &request->offsets : NULL,
				    collector->budget.owner_bytes, extack);
	err = PTR_ERR_OR_ZERO(owners);
	if (err)
		goto err_destroy;
	collector->owners = owners;

	err = create_summary(collector);
	if (err)
		goto err_destroy;
	return collector;

err_destroy:
	kc2c_collector_destroy(collector);
	return ERR_PTR(err);
}

void kc2c_collector_destroy(struct kc2c_collector *collector)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		vfree(collector->cpus[cpu]);
	vfree(collector->summary);
	kc2c_owners_destroy(collector->owners);
	mutex_destroy(&collector->lock);
	kvfree(collector);
}

static struct kc2c_cpu_tables *create_cpu_tables(const struct kc2c_budget *budget, int node)
{
	struct kc2c_cpu_tables *tables;
	struct kc2c_arena arena = {};

	kc2c_arena_take(&arena, 1, sizeof(*tables));
	tables = vzalloc_node(arena.used + 2 * budget->table_bytes, node);
	if (!tables)
		return NULL;
	arena.base = tables;
	tables->table[0] = layout_table(budget, &arena);
	tables->table[1] = layout_table(budget, &arena);
	return tables;
}

struct kc2c_cpu_tables *kc2c_collector_cpu(struct kc2c_collector *collector, unsigned int cpu)
{
	struct kc2c_cpu_tables *tables;

	mutex_lock(&collector->lock);
	if (!collector->cpus[cpu])
		collector->cpus[cpu] = create_cpu_tables(&collector->budget, cpu_to_node(cpu));
	tables = collector->cpus[cpu];
	mutex_unlock(&collector->lock);
	return tables;
}

void kc2c_collector_mark_cpu(struct kc2c_collector *collector, unsigned int cpu, u32 flags)
{
	mutex_lock(&collector->lock);
	collector->summary->cpus[cpu].flags |= flags;
	/* The node of a CPU is not certain until it has been online. */
	collector->summary->cpus[cpu].node = max(cpu_to_node(cpu), 0);
	mutex_unlock(&collector->lock);
}

static void begin_epoch(struct kc2c_collector *collector)
{
	lockdep_assert_held(&collector->lock);
	kc2c_owners_refresh(collector->owners);
	kc2c_summary_begin_epoch(collector->summary);
}

void kc2c_collector_merge_submitted(struct kc2c_collector *collector)
{
	begin_epoch(collector);
	kc2c_summary_merge(collector->summary, collector->submitted);
}

/* Merges one table of each CPU, and returns the load of the fullest. */
static u32 merge_cpus(struct kc2c_collector *collector, unsigned int which)
{
	struct kc2c_table *table;
	unsigned int cpu;
	u32 fullest = 0;

	for_each_possible_cpu(cpu) {
		if (!collector->cpus[cpu])
			continue;
		table = collector->cpus[cpu]->table[which];
		fullest = max(fullest, kc2c_table_load(table));
		kc2c_summary_merge_contended(collector->summary, table);
	}
	for_each_possible_cpu(cpu) {
		if (!collector->cpus[cpu])
			continue;
		table = collector->cpus[cpu]->table[which];
		table->stats.seen += table->stats.discarded[KC2C_DROP_NESTED];
		collector->summary->cpus[cpu].seen += table->stats.seen;
		kc2c_summary_merge(collector->summary, table);
	}
	return fullest;
}

static void end_epoch(struct kc2c_collector *collector)
{
	const unsigned int filled = collector->active;
	u32 fullest;

	/* Pairs with the acquire in kc2c_collector_table(). */
	smp_store_release(&collector->active, !filled);
	synchronize_rcu();

	begin_epoch(collector);
	fullest = merge_cpus(collector, filled);
	collector->epoch_ms = kc2c_next_epoch_ms(&collector->budget, collector->epoch_ms, fullest);
}

unsigned int kc2c_collector_collect(struct kc2c_collector *collector)
{
	unsigned int epoch_ms = KC2C_MAX_EPOCH_MS;

	mutex_lock(&collector->lock);
	if (collector->submitted) {
		kc2c_collector_merge_submitted(collector);
	} else {
		end_epoch(collector);
		epoch_ms = collector->epoch_ms;
	}
	mutex_unlock(&collector->lock);
	return epoch_ms;
}

void kc2c_collector_finish(struct kc2c_collector *collector)
{
	mutex_lock(&collector->lock);
	if (collector->submitted) {
		kc2c_collector_merge_submitted(collector);
	} else {
		begin_epoch(collector);
		merge_cpus(collector, collector->active);
	}
	kc2c_owners_stop(collector->owners);
	mutex_unlock(&collector->lock);
}
