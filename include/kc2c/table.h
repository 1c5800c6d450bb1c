/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The samples of one CPU in one epoch.
 *
 * Entries are appended to a dense array, so the collector reads only those in
 * use, and nothing is lost until the array is full. A set-associative index
 * finds the entry that a sample repeats. The index is only a hint: when it
 * forgets an entry the next sample makes a twin, which the summary merges.
 *
 * In a full table a sample replaces the coldest entry of its set, and a plain
 * sample never replaces a contended one. Whatever goes is counted in a sketch,
 * by line, which is what bounds the error of each line's counts.
 *
 * Everything here does bounded work, writes only the table, and is safe in NMI.
 * The caller serialises.
 */
#ifndef KC2C_TABLE_H
#define KC2C_TABLE_H

#include <kc2c/classify.h>
#include <kc2c/stacks.h>

#define KC2C_TABLE_MIN_ENTRIES 64U
#define KC2C_TABLE_MAX_ENTRIES 8192U

#define KC2C_KINDS_BITS 5

#define KC2C_SKETCH_BITS 9
#define KC2C_SKETCH_SIZE (1U << KC2C_SKETCH_BITS)

struct kc2c_entry {
	u64 addr;
	u64 phys;
	u64 ip;
	u64 tag; /* the caller's, of what the memory held at the time */
	u32 tid;
	u32 kind;
	u32 stack;
	u16 cpu;
	u16 size;
	/* The rest is not part of the key. */
	u32 pid;
	u32 count;
	u64 latency;
	char comm[KC2C_COMM_LEN];
};

struct kc2c_table {
	struct kc2c_entry *entries;
	u32 *index;
	u32 len;
	u32 capacity;
	u32 line_size;
	u8 index_shift;
	u8 epoch;
	/* Of all that is not in an entry, but for "seen". */
	struct kc2c_stats stats;
	struct kc2c_stacks stacks;
	/* A PMU has a handful of data sources. Zeroed, these say rightly that 0 is no access. */
	struct {
		u64 data_src;
		u32 kind;
	} kinds[1U << KC2C_KINDS_BITS];
	u32 lost[KC2C_NR_TIERS][KC2C_SKETCH_SIZE];
};

struct kc2c_filter {
	u32 flags; /* KC2C_F_NO_KERNEL and KC2C_F_NO_USER */
	u32 min_latency;
	u32 nr_pids;
	u32 pids[KC2C_MAX_PIDS];
};

/* Returns the table, or NULL if @arena is only measuring. */
struct kc2c_table *kc2c_table_layout(struct kc2c_arena *arena, u32 capacity, u32 line_size,
				     bool stacks);
void kc2c_table_reset(struct kc2c_table *table);

/* Counts @n samples as seen and discarded. */
static inline void kc2c_table_discard(struct kc2c_table *table, enum kc2c_discard why, u64 n)
{
	table->stats.seen += n;
	table->stats.discarded[why] += n;
}

/*
 * The first step for a sample, which needs no physical address yet. Returns its
 * kind, for kc2c_table_add(), or 0 having counted why it is not wanted.
 */
u32 kc2c_table_admit(struct kc2c_table *table, const struct kc2c_filter *filter,
		     const struct kc2c_sample *sample);
void kc2c_table_add(struct kc2c_table *table, const struct kc2c_sample *sample, u32 kind, u64 tag,
		    const u64 *frames);

/* Whether the next sample might lose something. For callers that can merge first. */
static inline bool kc2c_table_is_full(const struct kc2c_table *table)
{
	return table->len == table->capacity || table->stats.seen > (u32)~0U / 2 ||
	       kc2c_stacks_are_full(&table->stacks);
}

struct kc2c_line_key {
	u64 addr;
	u32 space;
};

static inline struct kc2c_line_key kc2c_entry_line(const struct kc2c_entry *entry, u32 line_size)
{
	const u64 mask = ~(u64)(line_size - 1);

	if (entry->phys)
		return (struct kc2c_line_key){ entry->phys & mask, KC2C_SPACE_PHYSICAL };
	if (kc2c_is_kernel(entry->addr))
		return (struct kc2c_line_key){ entry->addr & mask, KC2C_SPACE_KERNEL };
	return (struct kc2c_line_key){ entry->addr & mask, KC2C_SPACE_OF_PID(entry->pid) };
}

static inline u64 kc2c_line_hash(u64 addr, u32 space)
{
	return kc2c_hash(kc2c_hash(0, addr), space);
}

static inline u32 kc2c_sketch_slot(u64 line_hash)
{
	return line_hash >> (64 - KC2C_SKETCH_BITS);
}

#endif
