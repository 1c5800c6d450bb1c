/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The samples of one CPU in one epoch.
 *
 * Plain entries fill an array from its start and contended ones from its end,
 * and nothing is lost until they meet. An index finds the entry that a sample
 * repeats. It is only a hint: when it forgets an entry the next sample makes a
 * twin, which the summary merges.
 *
 * The collector may be on another CPU, and pays a transfer for each line that
 * it reads here. So each entry has a tally of four bytes, which is all that it
 * reads unless the tally's page is of interest. The entry itself is one line,
 * and shares its task's name with those around it.
 *
 * One entry is always free, for the next sample. To keep it so, a cold plain
 * entry goes, or a contended one if there are no others. Whatever goes is
 * counted in a sketch, by line, which bounds the error of each line's counts.
 *
 * Everything here and in insert.h does bounded work, writes only the table, and
 * is safe in NMI. The caller serialises.
 */
#ifndef KC2C_TABLE_H
#define KC2C_TABLE_H

#include <kc2c/classify.h>
#include <kc2c/stacks.h>

#define KC2C_TABLE_MIN_ENTRIES 64U
#define KC2C_TABLE_MAX_ENTRIES 8192U
#define KC2C_STACK_WORDS_PER_ENTRY 6

#define KC2C_SOURCE_BITS 6
#define KC2C_NR_SOURCES (1U << KC2C_SOURCE_BITS)

#define KC2C_SKETCH_BITS 9
#define KC2C_SKETCH_SIZE (1U << KC2C_SKETCH_BITS)

/* A tally is a hash of the entry's page above its count. The next sample makes a twin. */
#define KC2C_TALLY_PAGE_BITS 20
#define KC2C_TALLY_MAX_COUNT (~0U >> KC2C_TALLY_PAGE_BITS)

/* A page, here, is the 4 KiB that may hold the rest of a contended object. */
#define KC2C_PAGE_SHIFT 12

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
	u32 comm; /* index; 0 is no name */
	u64 latency;
};

struct kc2c_comm {
	u64 words[KC2C_COMM_LEN / sizeof(u64)];
};

struct kc2c_table {
	struct kc2c_entry *entries;
	u32 *tallies;
	struct kc2c_comm *comms;
	u16 *index;
	u32 plain_end;
	u32 contended_start;
	u32 last_comm;
	u32 capacity;
	u32 line_size;
	u32 epoch;
	u8 index_shift;
	struct kc2c_stacks stacks;
	/* The totals lack what is still in @sources.counts, and "kept" is the summary's. */
	struct kc2c_stats stats;
	/* A PMU has a handful of data sources. Zeroed, these say rightly that 0 is no access. */
	struct {
		u32 counts[KC2C_NR_SOURCES];
		u32 kinds[KC2C_NR_SOURCES];
		u64 data_srcs[KC2C_NR_SOURCES];
	} sources;
	u32 lost[KC2C_NR_TIERS][KC2C_SKETCH_SIZE];
};

/* Returns the table, or NULL if @arena is only measuring. */
struct kc2c_table *kc2c_table_layout(struct kc2c_arena *arena, u32 capacity, u32 line_size,
				     bool stacks);

/* Adds the table's totals and discards to @stats, and empties it. */
void kc2c_table_reset(struct kc2c_table *table, struct kc2c_stats *stats);

/* Has a slot of @table->sources stand for @data_src from now on. */
void kc2c_table_learn_source(struct kc2c_table *table, u32 slot, u64 data_src);

/* Frees an entry of a table that has none. Returns where entry @newest is now, if it stays. */
u32 kc2c_table_evict(struct kc2c_table *table, u32 newest);

/* Counts @n samples as seen and discarded. */
static inline void kc2c_table_discard(struct kc2c_table *table, enum kc2c_discard why, u64 n)
{
	table->stats.seen += n;
	table->stats.discarded[why] += n;
}

/* Whether the next sample might lose something. For callers that can merge first. */
static inline bool kc2c_table_is_full(const struct kc2c_table *table)
{
	return table->plain_end + 1 == table->contended_start || table->stats.seen > ~0U / 2 ||
	       kc2c_stacks_are_full(&table->stacks);
}

/* How full the table is, in entries, or its stacks if they are fuller. */
static inline u32 kc2c_table_load(const struct kc2c_table *table)
{
	return max_t(u32, table->plain_end + table->capacity - table->contended_start,
		     table->stacks.len / KC2C_STACK_WORDS_PER_ENTRY);
}

static inline u32 kc2c_tally_count(u32 tally)
{
	return tally & KC2C_TALLY_MAX_COUNT;
}

struct kc2c_line_key {
	u64 addr;
	u32 space;
};

static inline struct kc2c_line_key kc2c_entry_line(const struct kc2c_entry *entry, u32 line_size)
{
	const u64 mask = ~(u64)(line_size - 1);

	if (likely(entry->phys))
		return (struct kc2c_line_key){ entry->phys & mask, KC2C_SPACE_PHYSICAL };
	if (kc2c_is_kernel(entry->addr))
		return (struct kc2c_line_key){ entry->addr & mask, KC2C_SPACE_KERNEL };
	return (struct kc2c_line_key){ entry->addr & mask, KC2C_SPACE_OF_PID(entry->pid) };
}

static inline u64 kc2c_line_hash(u64 addr, u32 space)
{
	return kc2c_hash(space, addr);
}

/* The tally of no samples in the page of @addr. */
static inline u32 kc2c_page_tally(u64 addr, u32 space)
{
	return kc2c_line_hash(addr >> KC2C_PAGE_SHIFT, space) >> 32 & ~KC2C_TALLY_MAX_COUNT;
}

static inline u32 kc2c_sketch_slot(u64 line_hash)
{
	return line_hash >> (64 - KC2C_SKETCH_BITS);
}

#endif
