/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The way of a sample into a table: admit, draft, commit. It is inline so that,
 * in the handler, the sample stays in registers and is written once, to its entry.
 */
#ifndef KC2C_INSERT_H
#define KC2C_INSERT_H

#include <kc2c/table.h>

struct kc2c_filter {
	u32 flags; /* KC2C_F_NO_KERNEL and KC2C_F_NO_USER */
	u32 min_latency;
	u32 nr_pids;
	u32 pids[KC2C_MAX_PIDS];
};

static inline bool kc2c_filter_has_pid(const struct kc2c_filter *filter, u32 pid)
{
	for (u32 i = 0; i < filter->nr_pids; i++)
		if (filter->pids[i] == pid)
			return true;
	return false;
}

/* Why @filter turns @sample away, or KC2C_NR_DISCARDS. */
static __always_inline enum kc2c_discard kc2c_filter_judge(const struct kc2c_filter *filter,
							   const struct kc2c_sample *sample,
							   u32 kind)
{
	if (!kind)
		return KC2C_FILTER_NOT_MEMORY;
	if (filter->flags & (kc2c_is_kernel(sample->ip) ? KC2C_F_NO_KERNEL : KC2C_F_NO_USER))
		return KC2C_FILTER_MODE;
	if (unlikely(filter->nr_pids) && !kc2c_filter_has_pid(filter, sample->pid))
		return KC2C_FILTER_TASK;
	if (sample->latency < filter->min_latency && kind & KC2C_KIND(KC2C_LOAD))
		return KC2C_FILTER_LATENCY;
	return KC2C_NR_DISCARDS;
}

/*
 * The first step for a sample, which needs no physical address yet. Adds it to
 * the totals and returns its kind; or returns 0, having counted why it is not wanted.
 */
static __always_inline u32 kc2c_table_admit(struct kc2c_table *table,
					    const struct kc2c_filter *filter,
					    const struct kc2c_sample *sample)
{
	const u32 slot = kc2c_hash(0, sample->data_src) >> (64 - KC2C_SOURCE_BITS);
	enum kc2c_discard why;
	u32 kind;

	if (unlikely(table->sources.data_srcs[slot] != sample->data_src))
		kc2c_table_learn_source(table, slot, sample->data_src);
	kind = table->sources.kinds[slot];

	why = kc2c_filter_judge(filter, sample, kind);
	if (unlikely(why != KC2C_NR_DISCARDS)) {
		kc2c_table_discard(table, why, 1);
		return 0;
	}
	if (unlikely(!sample->addr)) {
		kc2c_count_totals(&table->stats, kc2c_classify(sample->data_src, false), 1);
		kc2c_table_discard(table, KC2C_DROP_NO_ADDRESS, 1);
		return 0;
	}

	if (unlikely(sample->flags & KC2C_SAMPLE_INFERRED)) {
		kind |= KC2C_KIND(KC2C_INFERRED);
		kc2c_count_totals(&table->stats, kind, 1);
	} else {
		table->sources.counts[slot]++;
	}
	return kind;
}

/*
 * The second step: writes @sample to the table's free entry. The caller may
 * then fill in its physical address and its tag, and commits or discards it.
 */
static __always_inline struct kc2c_entry *kc2c_table_draft(struct kc2c_table *table,
							   const struct kc2c_sample *sample,
							   u32 kind)
{
	const u32 number = kc2c_tier_of(kind) == KC2C_PLAIN ? table->plain_end :
							      table->contended_start - 1;
	struct kc2c_entry *entry = &table->entries[number];

	entry->addr = sample->addr;
	entry->phys = sample->phys;
	entry->ip = sample->ip;
	entry->tag = 0;
	entry->tid = sample->tid;
	entry->kind = kind;
	entry->stack = 0;
	entry->cpu = sample->cpu;
	entry->size = sample->size;
	entry->pid = sample->pid;
	entry->latency = sample->latency;
	return entry;
}

static inline void kc2c_table_set_stack(struct kc2c_table *table, struct kc2c_entry *draft,
					const u64 *frames, u32 nr_frames)
{
	if (!nr_frames || !table->stacks.capacity)
		return;
	draft->stack = kc2c_stacks_add(&table->stacks, frames, nr_frames);
	if (unlikely(!draft->stack))
		table->stats.stacks_lost++;
}

static __always_inline bool kc2c_same_key(const struct kc2c_entry *a, const struct kc2c_entry *b)
{
	return a->addr == b->addr && a->ip == b->ip && a->phys == b->phys && a->tag == b->tag &&
	       a->tid == b->tid && a->kind == b->kind && a->stack == b->stack && a->cpu == b->cpu &&
	       a->size == b->size;
}

/* The epoch salts the hash, so that no two keys share a slot for long. */
static __always_inline u16 *kc2c_table_slot(const struct kc2c_table *table,
					    const struct kc2c_entry *entry)
{
	const u32 who = (entry->tid << 16 ^ entry->kind) + ((u32)entry->cpu << 20) + entry->stack;
	const u64 hash = kc2c_hash(kc2c_hash(who + table->epoch, entry->addr), entry->ip);

	return &table->index[hash >> table->index_shift];
}

/* Adds @draft to entry @number, if that is in use and is its twin. */
static __always_inline bool kc2c_table_repeat(struct kc2c_table *table, u32 number,
					      const struct kc2c_entry *draft)
{
	struct kc2c_entry *entry = &table->entries[number];

	if ((number >= table->plain_end && number < table->contended_start) ||
	    !kc2c_same_key(entry, draft) ||
	    kc2c_tally_count(table->tallies[number]) == KC2C_TALLY_MAX_COUNT)
		return false;
	table->tallies[number]++;
	entry->latency += draft->latency;
	return true;
}

/* Only a table that has had to evict can run out of room for names. */
static __always_inline u32 kc2c_table_add_comm(struct kc2c_table *table, const char *name)
{
	const struct kc2c_comm *last = &table->comms[table->last_comm];
	struct kc2c_comm comm;

	/* In the handler, a rename at this moment garbles the name, and nothing else. */
	data_race(memcpy(&comm, name, sizeof(comm)));
	if (likely(comm.words[0] == last->words[0] && comm.words[1] == last->words[1]))
		return table->last_comm;
	if (unlikely(table->last_comm + 1 == table->capacity))
		return 0;
	table->comms[++table->last_comm] = comm;
	return table->last_comm;
}

/* The last step. @comm is the name of the sample's task. */
static __always_inline void kc2c_table_commit(struct kc2c_table *table, struct kc2c_entry *draft,
					      const char *comm)
{
	u16 *slot = kc2c_table_slot(table, draft);
	struct kc2c_line_key byte;
	u32 number;

	table->stats.seen++;
	if (kc2c_table_repeat(table, *slot, draft))
		return;

	byte = kc2c_entry_line(draft, 1);
	number = kc2c_tier_of(draft->kind) == KC2C_PLAIN ? table->plain_end++ :
							   --table->contended_start;
	table->tallies[number] = kc2c_page_tally(byte.addr, byte.space) + 1;
	draft->comm = kc2c_table_add_comm(table, comm);
	if (unlikely(table->plain_end == table->contended_start))
		number = kc2c_table_evict(table, number);
	*slot = number;
}

/* Every step, for a sample that needs no translation and no tag. */
static inline void kc2c_table_insert(struct kc2c_table *table, const struct kc2c_filter *filter,
				     const struct kc2c_sample *sample, const u64 *frames)
{
	const u32 kind = kc2c_table_admit(table, filter, sample);
	struct kc2c_entry *draft;

	if (!kind)
		return;
	draft = kc2c_table_draft(table, sample, kind);
	kc2c_table_set_stack(table, draft, frames, sample->nr_frames);
	kc2c_table_commit(table, draft, sample->comm);
}

#endif
