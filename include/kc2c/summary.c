// SPDX-License-Identifier: GPL-2.0
#include <kc2c/rows.h>

#define SITES_PER_LINE 4
#define STACK_WORDS_PER_LINE 24

/*
 * Once the summary has been full, only this many plain lines enter in an epoch.
 * The rest cost one look at the index, however many CPUs send them.
 */
#define PLAIN_LINES_PER_EPOCH 2048

static_assert(KC2C_SUMMARY_MAX_LINES * SITES_PER_LINE < KC2C_INDEX_ROW_MASK, "a row fits a slot");
static_assert(KC2C_SUMMARY_MAX_LINES * STACK_WORDS_PER_LINE <= KC2C_STACKS_MAX_WORDS,
	      "a stack's id fits a slot");
static_assert(2 * KC2C_SUMMARY_MAX_LINES <= 1U << KC2C_TALLY_PAGE_BITS, "a tally finds its page");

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
	void *pages = kc2c_arena_take(arena, 1U << line_index.bits, sizeof(*summary->pages));
	struct kc2c_stacks stacks = {}, spare_stacks = {};

	kc2c_stacks_layout(&stacks, arena, stack_words);
	kc2c_stacks_layout(&spare_stacks, arena, stack_words);
	if (!summary)
		return NULL;

	summary->size = *size;
	summary->cpus = cpus;
	summary->far_budget = ~0ULL;
	summary->lines = lines;
	summary->line_cpus = line_cpus;
	summary->line_index = line_index;
	summary->cpu_words = cpu_words;
	summary->sites = sites;
	summary->site_index = site_index;
	summary->max_sites = max_sites;
	summary->stacks = stacks;
	summary->spare_stacks = spare_stacks;
	summary->pages = pages;
	summary->page_shift = 32 - line_index.bits;
	summary->moved_to = moved_to;
	return summary;
}

void kc2c_summary_begin_epoch(struct kc2c_summary *summary)
{
	summary->plain_budget = PLAIN_LINES_PER_EPOCH;
}

static bool may_enter(struct kc2c_summary *summary, enum kc2c_tier tier)
{
	if (!summary->has_pruned || tier == KC2C_CONTENDED)
		return true;
	if (!summary->plain_budget)
		return false;
	summary->plain_budget--;
	return true;
}

static noinline struct kc2c_line *add_line(struct kc2c_summary *summary, struct kc2c_line_key key,
					   u64 hash)
{
	const u32 slot = kc2c_sketch_slot(hash);
	struct kc2c_probe probe;
	struct kc2c_line *line;

	if (summary->nr_lines == summary->size.lines)
		kc2c_prune_lines(summary);

	probe = kc2c_probe_start(&summary->line_index, hash);
	kc2c_probe_insert(&probe, summary->nr_lines);
	memset(kc2c_line_cpus(summary, summary->nr_lines), 0, summary->cpu_words * sizeof(u64));
	line = &summary->lines[summary->nr_lines++];
	*line = (struct kc2c_line){
		.addr = key.addr,
		.space = key.space,
		.node = KC2C_NO_NODE,
		.error[KC2C_PLAIN] = summary->absent[KC2C_PLAIN][slot],
		.error[KC2C_CONTENDED] = summary->absent[KC2C_CONTENDED][slot],
	};
	return line;
}

/* The line of @entry, added if need be; NULL if its @count samples are turned away. */
static struct kc2c_line *find_line(struct kc2c_summary *summary, const struct kc2c_entry *entry,
				   u32 count)
{
	const struct kc2c_line_key key = kc2c_entry_line(entry, summary->size.line_size);
	const u64 hash = kc2c_line_hash(key.addr, key.space);
	struct kc2c_probe probe = kc2c_probe_start(&summary->line_index, hash);
	u32 row;

	while ((row = kc2c_probe_next(&probe))) {
		struct kc2c_line *line = &summary->lines[row - 1];

		if (line->addr == key.addr && line->space == key.space)
			return line;
	}
	if (may_enter(summary, kc2c_tier_of(entry->kind)))
		return add_line(summary, key, hash);
	summary->absent[KC2C_PLAIN][kc2c_sketch_slot(hash)] += count;
	return NULL;
}

static __always_inline void merge_site(struct kc2c_summary *summary, const struct kc2c_table *table,
				       u32 number, u32 row)
{
	const struct kc2c_entry *entry = &table->entries[number];
	struct kc2c_identity identity = {};
	struct kc2c_site *site;

	if (summary->nr_sites == summary->max_sites || kc2c_stacks_are_full(&summary->stacks))
		kc2c_prune_sites(summary);
	if (summary->identify)
		identity = summary->identify(summary->context, entry);

	site = kc2c_next_site(summary);
	site->addr = entry->addr;
	site->ip = entry->ip;
	site->line = row;
	site->kind = entry->kind;
	site->owner = identity.owner;
	site->owner_offset = identity.offset;
	site->pid = entry->pid;
	site->tid = entry->tid;
	site->cpu = entry->cpu;
	site->node = entry->cpu == KC2C_MANY_CPUS ? KC2C_NO_NODE : summary->cpus[entry->cpu].node;
	site->size = entry->size;
	site->count = kc2c_tally_count(table->tallies[number]);
	site->latency = entry->latency;
	site->stack = kc2c_stacks_copy(&summary->stacks, &table->stacks, entry->stack);
	if (kc2c_add_site(summary)) {
		memcpy(site->comm, &table->comms[entry->comm], sizeof(site->comm));
		site->comm[sizeof(site->comm) - 1] = '\0';
	}
}

static void merge_entry(struct kc2c_summary *summary, const struct kc2c_table *table, u32 number)
{
	const struct kc2c_entry *entry = &table->entries[number];
	const u32 count = kc2c_tally_count(table->tallies[number]);
	struct kc2c_line *line = find_line(summary, entry, count);
	u32 row;

	if (!line)
		return;

	row = line - summary->lines;
	line->samples[kc2c_tier_of(entry->kind)] += count;
	kc2c_count_kind(line->counts, entry->kind, count);
	if (entry->cpu != KC2C_MANY_CPUS)
		kc2c_line_cpus(summary, row)[entry->cpu / 64] |= 1ULL << (entry->cpu % 64);
	merge_site(summary, table, number, row);
}

void kc2c_summary_merge_contended(struct kc2c_summary *summary, struct kc2c_table *table)
{
	for (; table->contended_start < table->capacity; table->contended_start++) {
		const u32 tally = table->tallies[table->contended_start];

		merge_entry(summary, table, table->contended_start);
		*kc2c_tally_page(summary, tally) |= KC2C_PAGE_IS_NEAR;
		summary->stats.kept += kc2c_tally_count(tally);
	}
	cond_resched();
}

static void merge_plain(struct kc2c_summary *summary, const struct kc2c_table *table)
{
	u64 kept = 0;

	for (u32 number = 0; number < table->plain_end; number++) {
		const u32 tally = table->tallies[number];
		u64 *page = kc2c_tally_page(summary, tally);

		kept += kc2c_tally_count(tally);
		if (!(*page & KC2C_PAGE_IS_NEAR)) {
			if (!summary->far_budget) {
				*page += kc2c_tally_count(tally);
				continue;
			}
			summary->far_budget--;
		}
		merge_entry(summary, table, number);
	}
	summary->stats.kept += kept;
}

void kc2c_summary_merge(struct kc2c_summary *summary, struct kc2c_table *table)
{
	if (!table->stats.seen)
		return;

	kc2c_summary_merge_contended(summary, table);
	merge_plain(summary, table);
	if (table->stats.discarded[KC2C_DROP_TABLE_FULL])
		for (u32 tier = 0; tier < KC2C_NR_TIERS; tier++)
			for (u32 slot = 0; slot < KC2C_SKETCH_SIZE; slot++)
				summary->lost[tier][slot] += table->lost[tier][slot];
	kc2c_table_reset(table, &summary->stats);
}
