// SPDX-License-Identifier: GPL-2.0
#include <kc2c/rows.h>

#define SITES_PER_LINE 4
#define STACK_WORDS_PER_LINE 24

/*
 * Most samples are of lines that nobody fights over and that never come up
 * again. Once those have filled the summary, only this many enter in an epoch,
 * and the rest cost one look at the index, however many CPUs send them.
 */
#define PLAIN_LINES_PER_EPOCH 2048

static_assert(KC2C_SUMMARY_MAX_LINES * SITES_PER_LINE < KC2C_INDEX_ROW_MASK, "a row fits a slot");
static_assert(KC2C_SUMMARY_MAX_LINES * STACK_WORDS_PER_LINE <= KC2C_STACKS_MAX_WORDS,
	      "a stack's id fits a slot");

static struct kc2c_index index_layout(struct kc2c_arena *arena, u32 rows)
{
	const u32 bits = ilog2(rows - 1) + 2;

	return (struct kc2c_index){ kc2c_arena_take(arena, 1U << bits, sizeof(u32)), bits };
}

struct kc2c_summary *kc2c_summary_layout(struct kc2c_arena *arena,
					 const struct kc2c_summary_size *size)
{
	struct kc2c_summary *summary = kc2c_arena_take(arena, 1, sizeof(*summary));
	const u32 stack_words = size->stacks ? size->lines * STACK_WORDS_PER_LINE : 0;
	const u32 cpu_words = DIV_ROUND_UP(size->nr_cpus, 64);
	const u32 max_sites = size->lines * SITES_PER_LINE;
	void *cpus = kc2c_arena_take(arena, size->nr_cpus, sizeof(*summary->cpus));
	void *lines = kc2c_arena_take(arena, size->lines, sizeof(*summary->lines));
	void *line_cpus = kc2c_arena_take(arena, size->lines, cpu_words * sizeof(u64));
	void *moved_to = kc2c_arena_take(arena, size->lines, sizeof(*summary->moved_to));
	void *sites = kc2c_arena_take(arena, max_sites, sizeof(*summary->sites));
	const struct kc2c_index line_index = index_layout(arena, size->lines);
	const struct kc2c_index site_index = index_layout(arena, max_sites);
	struct kc2c_stacks stacks = {}, spare_stacks = {};

	kc2c_stacks_layout(&stacks, arena, stack_words);
	kc2c_stacks_layout(&spare_stacks, arena, stack_words);
	if (!summary)
		return NULL;

	summary->size = *size;
	summary->cpus = cpus;
	summary->lines = lines;
	summary->line_cpus = line_cpus;
	summary->line_index = line_index;
	summary->cpu_words = cpu_words;
	summary->sites = sites;
	summary->site_index = site_index;
	summary->max_sites = max_sites;
	summary->stacks = stacks;
	summary->spare_stacks = spare_stacks;
	summary->moved_to = moved_to;
	return summary;
}

void kc2c_summary_begin_epoch(struct kc2c_summary *summary)
{
	summary->plain_budget = PLAIN_LINES_PER_EPOCH;
}

static bool may_enter(struct kc2c_summary *summary, const struct kc2c_entry *entry)
{
	if (!summary->has_pruned || kc2c_tier_of(entry->kind) == KC2C_CONTENDED)
		return true;
	if (!summary->plain_budget)
		return false;
	summary->plain_budget--;
	return true;
}

/* The line of @entry, added if need be; NULL if it is turned away. */
static struct kc2c_line *find_line(struct kc2c_summary *summary, const struct kc2c_entry *entry)
{
	const struct kc2c_line_key key = kc2c_entry_line(entry, summary->size.line_size);
	const u64 hash = kc2c_line_hash(key.addr, key.space);
	struct kc2c_probe probe = kc2c_probe_start(&summary->line_index, hash);
	const u32 slot = kc2c_sketch_slot(hash);
	struct kc2c_line *line;
	u32 row;

	while ((row = kc2c_probe_next(&probe))) {
		line = &summary->lines[row - 1];
		if (line->addr == key.addr && line->space == key.space)
			return line;
	}

	if (!may_enter(summary, entry)) {
		summary->absent[KC2C_PLAIN][slot] += entry->count;
		return NULL;
	}
	if (summary->nr_lines == summary->size.lines) {
		kc2c_prune_lines(summary);
		probe = kc2c_probe_start(&summary->line_index, hash);
	}

	row = summary->nr_lines++;
	kc2c_probe_insert(&probe, row);
	memset(kc2c_line_cpus(summary, row), 0, summary->cpu_words * sizeof(u64));
	line = &summary->lines[row];
	memset(line, 0, sizeof(*line));
	line->addr = key.addr;
	line->space = key.space;
	line->node = KC2C_NO_NODE;
	line->error[KC2C_PLAIN] = summary->absent[KC2C_PLAIN][slot];
	line->error[KC2C_CONTENDED] = summary->absent[KC2C_CONTENDED][slot];
	return line;
}

static void merge_site(struct kc2c_summary *summary, const struct kc2c_table *table,
		       const struct kc2c_entry *entry, u32 row)
{
	struct kc2c_site site;

	if (summary->nr_sites == summary->max_sites || kc2c_stacks_are_full(&summary->stacks))
		kc2c_prune_sites(summary);

	site = (struct kc2c_site){
		.addr = entry->addr,
		.ip = entry->ip,
		.line = row,
		.kind = entry->kind,
		.stack = kc2c_stacks_copy(&summary->stacks, &table->stacks, entry->stack),
		.pid = entry->pid,
		.tid = entry->tid,
		.cpu = entry->cpu,
		.node = entry->cpu == KC2C_MANY_CPUS ? KC2C_NO_NODE :
						       summary->cpus[entry->cpu].node,
		.size = entry->size,
		.count = entry->count,
		.latency = entry->latency,
	};
	memcpy(site.comm, entry->comm, sizeof(site.comm) - 1);
	if (summary->identify)
		site.owner = summary->identify(summary->context, entry, &site.owner_offset);
	kc2c_add_site(summary, &site);
}

static void merge_entry(struct kc2c_summary *summary, const struct kc2c_table *table,
			const struct kc2c_entry *entry)
{
	struct kc2c_line *line = find_line(summary, entry);
	u32 row;

	summary->stats.kept += entry->count;
	kc2c_count_totals(&summary->stats, entry->kind, entry->count);
	if (!line)
		return;

	row = line - summary->lines;
	line->samples[kc2c_tier_of(entry->kind)] += entry->count;
	kc2c_count_kind(line->counts, entry->kind, entry->count);
	if (entry->cpu != KC2C_MANY_CPUS)
		kc2c_line_cpus(summary, row)[entry->cpu / 64] |= 1ULL << (entry->cpu % 64);
	merge_site(summary, table, entry, row);
}

static void merge_stats(struct kc2c_stats *to, const struct kc2c_stats *from)
{
	to->seen += from->seen;
	to->contended += from->contended;
	to->throttled += from->throttled;
	to->stacks_lost += from->stacks_lost;
	for (u32 why = 0; why < KC2C_NR_DISCARDS; why++)
		to->discarded[why] += from->discarded[why];
	for (u32 i = 0; i < KC2C_NR_CLASSES; i++)
		to->counts[i] += from->counts[i];
}

void kc2c_summary_merge(struct kc2c_summary *summary, struct kc2c_table *table)
{
	if (!table->stats.seen)
		return;

	for (u32 i = 0; i < table->len; i++)
		merge_entry(summary, table, &table->entries[i]);

	merge_stats(&summary->stats, &table->stats);
	if (table->stats.discarded[KC2C_DROP_TABLE_FULL])
		for (u32 tier = 0; tier < KC2C_NR_TIERS; tier++)
			for (u32 slot = 0; slot < KC2C_SKETCH_SIZE; slot++)
				summary->lost[tier][slot] += table->lost[tier][slot];

	kc2c_table_reset(table);
	cond_resched();
}
