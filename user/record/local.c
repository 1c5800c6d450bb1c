// SPDX-License-Identifier: GPL-2.0
#include "record/local.h"

#include <kc2c/budget.h>
#include <kc2c/insert.h>

/* Pages that are never touched cost nothing, so this can be more than the module takes. */
#define DEFAULT_MEMORY (32ULL << 20)

struct local {
	struct sink sink;
	struct kc2c_filter filter;
	struct kc2c_table *table;
	struct kc2c_summary *summary;
	void *memory;
};

static void merge(struct local *local)
{
	kc2c_summary_begin_epoch(local->summary);
	kc2c_summary_merge(local->summary, local->table);
}

static void add_sample(struct sink *sink, const struct kc2c_sample *sample, const u64 *frames)
{
	struct local *local = container_of(sink, struct local, sink);

	if (sample->cpu < local->summary->size.nr_cpus) {
		local->summary->cpus[sample->cpu].seen++;
	} else if (sample->cpu != KC2C_MANY_CPUS) {
		kc2c_table_discard(local->table, KC2C_DROP_INVALID, 1);
		return;
	}

	kc2c_table_insert(local->table, &local->filter, sample, frames);
	if (kc2c_table_is_full(local->table))
		merge(local);
}

static void count_lost(struct sink *sink, u64 count)
{
	kc2c_table_discard(container_of(sink, struct local, sink)->table, KC2C_DROP_SOURCE, count);
}

struct local *local_create(u32 nr_cpus, u32 line_size, const struct record_options *options)
{
	struct local *local = xcalloc(1, sizeof(*local));
	struct kc2c_budget budget = {
		.memory = options && options->memory ? options->memory : DEFAULT_MEMORY,
		.nr_tables = 1,
		.summary = { .nr_cpus = nr_cpus, .line_size = line_size },
	};
	struct kc2c_arena arena = {};

	budget.summary.stacks = !options || options->stacks;
	/* If that is too little, the first call says what would do. */
	if (!kc2c_budget_plan(&budget))
		kc2c_budget_plan(&budget);

	local->memory = xcalloc(1, budget.summary_bytes + budget.table_bytes + KC2C_ARENA_ALIGN);
	arena.base = local->memory + -(uintptr_t)local->memory % KC2C_ARENA_ALIGN;
	local->summary = kc2c_summary_layout(&arena, &budget.summary);
	local->table = kc2c_table_layout(&arena, budget.table_entries, line_size,
					 budget.summary.stacks);
	local->sink = (struct sink){ .add = add_sample, .lost = count_lost };

	if (options) {
		local->filter.flags = record_flags(options);
		vec_for_each(pid, &options->pids)
			local->filter.pids[local->filter.nr_pids++] = *pid;
	}
	return local;
}

void local_destroy(struct local *local)
{
	if (local)
		free(local->memory);
	free(local);
}

void local_set_cpu(struct local *local, u32 cpu, u32 node)
{
	if (cpu >= local->summary->size.nr_cpus)
		return;
	local->summary->cpus[cpu].flags = KC2C_CPU_ONLINE | KC2C_CPU_SAMPLED;
	local->summary->cpus[cpu].node = min(node, KC2C_NO_NODE);
}

struct sink *local_sink(struct local *local)
{
	return &local->sink;
}

const struct kc2c_stats *local_stats(struct local *local)
{
	merge(local);
	return &local->summary->stats;
}

void local_snapshot(struct local *local, struct snapshot *snapshot)
{
	struct kc2c_summary *summary = local->summary;
	u32 nr_lines, nr_sites;

	*snapshot = (struct snapshot){ .stats = *local_stats(local),
				       .line_size = summary->size.line_size };
	kc2c_summary_select(summary, &nr_lines, &nr_sites);
	kc2c_summary_export(summary, vec_grow(&snapshot->lines, nr_lines),
			    vec_grow(&snapshot->line_cpus, (size_t)nr_lines * summary->cpu_words),
			    vec_grow(&snapshot->sites, nr_sites));
	vec_append(&snapshot->cpus, summary->cpus, summary->size.nr_cpus);
	vec_append(&snapshot->frames, summary->stacks.words, summary->stacks.len);
}
