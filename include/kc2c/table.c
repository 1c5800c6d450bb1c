// SPDX-License-Identifier: GPL-2.0
#include <kc2c/table.h>

/*
 * An index slot is an epoch, eight bits of hash and an entry number. With the
 * epoch a reset need not clear the index, whose lines therefore never leave the
 * sampling CPU. A set fills in order, and is half full when the table is full.
 */
#define SLOT_EPOCH_SHIFT 24
#define SLOT_HASH_MASK 0x00ff0000U
#define SLOT_ENTRY_MASK 0x0000ffffU
#define WAYS 8

#define STACK_WORDS_PER_ENTRY 6

static_assert(KC2C_TABLE_MAX_ENTRIES <= SLOT_ENTRY_MASK, "an entry's number fits a slot");
static_assert(KC2C_NR_CLASSES <= 32, "a kind has a bit for each class");

struct kc2c_table *kc2c_table_layout(struct kc2c_arena *arena, u32 capacity, u32 line_size,
				     bool stacks)
{
	struct kc2c_table *table = kc2c_arena_take(arena, 1, sizeof(*table));
	const u32 set_bits = ilog2(2 * capacity / WAYS - 1) + 1;
	void *entries = kc2c_arena_take(arena, capacity, sizeof(*table->entries));
	void *index = kc2c_arena_take(arena, WAYS << set_bits, sizeof(*table->index));
	struct kc2c_stacks store = {};

	kc2c_stacks_layout(&store, arena, stacks ? capacity * STACK_WORDS_PER_ENTRY : 0);
	if (!table)
		return NULL;

	table->entries = entries;
	table->index = index;
	table->capacity = capacity;
	table->line_size = line_size;
	table->index_shift = 64 - set_bits;
	table->epoch = 1;
	table->stacks = store;
	return table;
}

void kc2c_table_reset(struct kc2c_table *table)
{
	if (table->stats.discarded[KC2C_DROP_TABLE_FULL])
		memset(table->lost, 0, sizeof(table->lost));
	memset(&table->stats, 0, sizeof(table->stats));
	table->len = 0;
	/* Slots that were never used are in epoch 0. */
	table->epoch = table->epoch % 255 + 1;
	if (table->stacks.len > 1)
		kc2c_stacks_reset(&table->stacks);
}

static bool pid_wanted(const struct kc2c_filter *filter, u32 pid)
{
	for (u32 i = 0; i < filter->nr_pids; i++)
		if (filter->pids[i] == pid)
			return true;
	return !filter->nr_pids;
}

static u32 kind_of(struct kc2c_table *table, const struct kc2c_sample *sample)
{
	const u32 slot = kc2c_hash(0, sample->data_src) >> (64 - KC2C_KINDS_BITS);

	if (unlikely(!sample->addr))
		return kc2c_classify(sample->data_src, false);
	if (unlikely(table->kinds[slot].data_src != sample->data_src)) {
		table->kinds[slot].data_src = sample->data_src;
		table->kinds[slot].kind = kc2c_classify(sample->data_src, true);
	}
	return table->kinds[slot].kind;
}

u32 kc2c_table_admit(struct kc2c_table *table, const struct kc2c_filter *filter,
		     const struct kc2c_sample *sample)
{
	const u32 kind = kind_of(table, sample);
	enum kc2c_discard why;

	if (!kind) {
		why = KC2C_FILTER_NOT_MEMORY;
	} else if (filter->flags &
		   (kc2c_is_kernel(sample->ip) ? KC2C_F_NO_KERNEL : KC2C_F_NO_USER)) {
		why = KC2C_FILTER_MODE;
	} else if (!pid_wanted(filter, sample->pid)) {
		why = KC2C_FILTER_TASK;
	} else if (sample->latency < filter->min_latency && kind & KC2C_KIND(KC2C_LOAD)) {
		why = KC2C_FILTER_LATENCY;
	} else if (unlikely(!sample->addr)) {
		why = KC2C_DROP_NO_ADDRESS;
		kc2c_count_totals(&table->stats, kind, 1);
	} else {
		return kind | kc2c_kind_if(sample->flags & KC2C_SAMPLE_INFERRED, KC2C_INFERRED);
	}

	kc2c_table_discard(table, why, 1);
	return 0;
}

static bool same_key(const struct kc2c_entry *a, const struct kc2c_entry *b)
{
	return a->addr == b->addr && a->ip == b->ip && a->phys == b->phys && a->tag == b->tag &&
	       a->tid == b->tid && a->kind == b->kind && a->stack == b->stack && a->cpu == b->cpu &&
	       a->size == b->size;
}

static void lose(struct kc2c_table *table, const struct kc2c_entry *entry)
{
	const struct kc2c_line_key line = kc2c_entry_line(entry, table->line_size);
	const u32 slot = kc2c_sketch_slot(kc2c_line_hash(line.addr, line.space));

	table->lost[kc2c_tier_of(entry->kind)][slot] += entry->count;
	table->stats.discarded[KC2C_DROP_TABLE_FULL] += entry->count;
	kc2c_count_totals(&table->stats, entry->kind, entry->count);
}

/* The slot, among the first @ways of @set, whose entry may give way to @kind. */
static u32 *choose_victim(const struct kc2c_table *table, u32 *set, u32 ways, u32 kind)
{
	u64 lowest = (u64)(kc2c_tier_of(kind) + 1) << 32;
	u32 *victim = NULL;

	for (u32 way = 0; way < ways; way++) {
		const struct kc2c_entry *entry = &table->entries[set[way] & SLOT_ENTRY_MASK];
		const u64 rank = (u64)kc2c_tier_of(entry->kind) << 32 | entry->count;

		if (rank < lowest) {
			lowest = rank;
			victim = &set[way];
		}
	}
	return victim;
}

/*
 * The slot whose entry gives way to @new in a full table. A contended sample
 * with no plain entry in its set looks at one more, so that it seldom loses out
 * while the table holds hits.
 */
static u32 *evict(struct kc2c_table *table, u32 *set, u32 ways, const struct kc2c_entry *new)
{
	u32 *slot = choose_victim(table, set, ways, new->kind);
	u32 number;

	if (kc2c_tier_of(new->kind) == KC2C_PLAIN ||
	    (slot && kc2c_tier_of(table->entries[*slot & SLOT_ENTRY_MASK].kind) == KC2C_PLAIN))
		return slot;

	number = (u32)table->stats.seen % table->len;
	if (kc2c_tier_of(table->entries[number].kind) != KC2C_PLAIN)
		return slot;
	slot = &set[ways < WAYS ? ways : number % WAYS];
	*slot = number;
	return slot;
}

/* Finds room for @new in a set of which @ways are in use, and indexes it as @mark. */
static struct kc2c_entry *place(struct kc2c_table *table, u32 *set, u32 ways, u32 mark,
				const struct kc2c_entry *new)
{
	u32 *slot, number;

	if (likely(table->len < table->capacity)) {
		number = table->len++;
		slot = &set[ways < WAYS ? ways : number % WAYS];
	} else {
		slot = evict(table, set, ways, new);
		if (!slot) {
			lose(table, new);
			return NULL;
		}
		number = *slot & SLOT_ENTRY_MASK;
		lose(table, &table->entries[number]);
	}
	*slot = mark | number;
	return &table->entries[number];
}

static u32 add_stack(struct kc2c_table *table, const u64 *frames, u32 nr_frames)
{
	u32 id;

	if (!table->stacks.capacity)
		return 0;
	id = kc2c_stacks_add(&table->stacks, frames, nr_frames);
	table->stats.stacks_lost += !id;
	return id;
}

void kc2c_table_add(struct kc2c_table *table, const struct kc2c_sample *sample, u32 kind, u64 tag,
		    const u64 *frames)
{
	struct kc2c_entry new, *entry;
	u32 *set, mark, way;
	u64 hash;

	new.stack = sample->nr_frames ? add_stack(table, frames, sample->nr_frames) : 0;
	new.addr = sample->addr;
	new.phys = sample->phys;
	new.ip = sample->ip;
	new.tag = tag;
	new.tid = sample->tid;
	new.kind = kind;
	new.cpu = sample->cpu;
	new.size = sample->size;
	table->stats.seen++;

	/* The epoch salts the hash, so no key is stuck with a crowded set. */
	hash = kc2c_hash(table->epoch, new.addr + (new.phys << 16));
	hash = kc2c_hash(hash, new.ip + ((u64) new.stack << 32) + ((u64) new.cpu << 20));
	hash = kc2c_hash(hash, (u64) new.tid << 32 | kind);
	set = &table->index[(hash >> table->index_shift) * WAYS];
	mark = (u32)table->epoch << SLOT_EPOCH_SHIFT | (hash >> 24 & SLOT_HASH_MASK);

	for (way = 0; way < WAYS; way++) {
		const u32 difference = set[way] ^ mark;
		const u32 number = difference & SLOT_ENTRY_MASK;

		if (difference >> SLOT_EPOCH_SHIFT || number >= table->len)
			break;
		entry = &table->entries[number];
		if (difference == number && same_key(entry, &new)) {
			entry->count++;
			entry->latency += sample->latency;
			return;
		}
	}

	new.pid = sample->pid;
	new.count = 1;
	new.latency = sample->latency;
	memcpy(new.comm, sample->comm, sizeof(new.comm));
	entry = place(table, set, way, mark, &new);
	if (entry)
		*entry = new;
}
