// SPDX-License-Identifier: GPL-2.0
#include <kc2c/table.h>

#define INDEX_SLOTS_PER_ENTRY 4

/* An eviction takes the coldest of this many neighbours. */
#define CANDIDATES 4U

static_assert(KC2C_TABLE_MAX_ENTRIES <= 1U << 16, "an entry's number fits the index");
static_assert(KC2C_NR_CLASSES <= 32, "a kind has a bit for each class");
static_assert(sizeof(struct kc2c_entry) == 64, "an entry is one cache line");

struct kc2c_table *kc2c_table_layout(struct kc2c_arena *arena, u32 capacity, u32 line_size,
				     bool stacks)
{
	struct kc2c_table *table = kc2c_arena_take(arena, 1, sizeof(*table));
	const u32 index_bits = ilog2(capacity * INDEX_SLOTS_PER_ENTRY);
	void *entries = kc2c_arena_take(arena, capacity, sizeof(*table->entries));
	void *tallies = kc2c_arena_take(arena, capacity, sizeof(*table->tallies));
	void *comms = kc2c_arena_take(arena, capacity, sizeof(*table->comms));
	void *index = kc2c_arena_take(arena, 1U << index_bits, sizeof(*table->index));
	struct kc2c_stacks store = {};

	kc2c_stacks_layout(&store, arena, stacks ? capacity * KC2C_STACK_WORDS_PER_ENTRY : 0);
	if (!table)
		return NULL;

	table->entries = entries;
	table->tallies = tallies;
	table->comms = comms;
	table->index = index;
	table->contended_start = capacity;
	table->capacity = capacity;
	table->line_size = line_size;
	table->index_shift = 64 - index_bits;
	table->stacks = store;
	return table;
}

static void count_source(struct kc2c_table *table, u32 slot, struct kc2c_stats *stats)
{
	if (!table->sources.counts[slot])
		return;
	kc2c_count_totals(stats, table->sources.kinds[slot], table->sources.counts[slot]);
	table->sources.counts[slot] = 0;
}

void kc2c_table_learn_source(struct kc2c_table *table, u32 slot, u64 data_src)
{
	count_source(table, slot, &table->stats);
	table->sources.data_srcs[slot] = data_src;
	table->sources.kinds[slot] = kc2c_classify(data_src, true);
}

/* Most counters are idle, and writing one would take its line from the handler's CPU. */
static void move_counts(u64 *to, u64 *from, u32 n)
{
	for (u32 i = 0; i < n; i++) {
		if (!from[i])
			continue;
		to[i] += from[i];
		from[i] = 0;
	}
}

void kc2c_table_reset(struct kc2c_table *table, struct kc2c_stats *stats)
{
	if (table->stats.discarded[KC2C_DROP_TABLE_FULL])
		memset(table->lost, 0, sizeof(table->lost));
	for (u32 slot = 0; slot < KC2C_NR_SOURCES; slot++)
		count_source(table, slot, stats);
	/* It has nothing but counters. */
	move_counts((u64 *)stats, (u64 *)&table->stats, sizeof(*stats) / sizeof(u64));

	/* The index may go stale, so its lines never leave the sampling CPU. */
	table->plain_end = 0;
	table->contended_start = table->capacity;
	table->last_comm = 0;
	table->epoch++;
	if (table->stacks.len > 1)
		kc2c_stacks_reset(&table->stacks);
}

/* A cold entry among the first @len, of which there is at least one. */
static u32 choose_victim(const struct kc2c_table *table, u32 len)
{
	const u32 candidates = min(len, CANDIDATES);
	const u64 random = kc2c_hash(table->epoch, table->stats.seen) >> 32;
	const u32 start = random * (len - candidates + 1) >> 32;
	u32 victim = start;

	for (u32 i = start + 1; i < start + candidates; i++)
		if (kc2c_tally_count(table->tallies[i]) < kc2c_tally_count(table->tallies[victim]))
			victim = i;
	return victim;
}

static void lose(struct kc2c_table *table, u32 number)
{
	const struct kc2c_entry *entry = &table->entries[number];
	const struct kc2c_line_key line = kc2c_entry_line(entry, table->line_size);
	const u32 slot = kc2c_sketch_slot(kc2c_line_hash(line.addr, line.space));
	const u32 count = kc2c_tally_count(table->tallies[number]);

	table->lost[kc2c_tier_of(entry->kind)][slot] += count;
	table->stats.discarded[KC2C_DROP_TABLE_FULL] += count;
}

u32 kc2c_table_evict(struct kc2c_table *table, u32 newest)
{
	const u32 victim = choose_victim(table, table->plain_end ?: table->capacity);
	/* The last entry of the victim's tier fills the hole. */
	const u32 last = table->plain_end ? --table->plain_end : table->contended_start++;

	lose(table, victim);
	table->entries[victim] = table->entries[last];
	table->tallies[victim] = table->tallies[last];
	return last == newest ? victim : newest;
}
