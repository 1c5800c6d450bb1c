/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of a summary: how merging and pruning find and add them. */
#ifndef KC2C_ROWS_H
#define KC2C_ROWS_H

#include <kc2c/summary.h>

/* A search of an index for one hash. */
struct kc2c_probe {
	u32 *slots;
	u32 mask;
	u32 next;
	u32 mark;
};

static inline struct kc2c_probe kc2c_probe_start(const struct kc2c_index *index, u64 hash)
{
	return (struct kc2c_probe){
		.slots = index->slots,
		.mask = (1U << index->bits) - 1,
		.next = hash >> (64 - index->bits),
		.mark = (u32)(hash >> 8) & ~KC2C_INDEX_ROW_MASK,
	};
}

/* The next row that may match, plus one; or 0, at the slot for a new row. */
static inline u32 kc2c_probe_next(struct kc2c_probe *probe)
{
	for (;;) {
		const u32 slot = probe->slots[probe->next & probe->mask];

		if (!slot)
			return 0;
		probe->next++;
		if ((slot & ~KC2C_INDEX_ROW_MASK) == probe->mark)
			return slot & KC2C_INDEX_ROW_MASK;
	}
}

static inline void kc2c_probe_insert(struct kc2c_probe *probe, u32 row)
{
	while (kc2c_probe_next(probe))
		;
	probe->slots[probe->next & probe->mask] = probe->mark | (row + 1);
}

static inline u64 *kc2c_line_cpus(const struct kc2c_summary *summary, u32 row)
{
	return &summary->line_cpus[(size_t)row * summary->cpu_words];
}

static inline u64 *kc2c_tally_page(const struct kc2c_summary *summary, u32 tally)
{
	return &summary->pages[tally >> summary->page_shift];
}

static inline u64 *kc2c_line_page(const struct kc2c_summary *summary, const struct kc2c_line *line)
{
	return kc2c_tally_page(summary, kc2c_page_tally(line->addr, line->space));
}

static inline bool kc2c_same_site(const struct kc2c_site *a, const struct kc2c_site *b)
{
	return a->addr == b->addr && a->ip == b->ip && a->line == b->line && a->kind == b->kind &&
	       a->stack == b->stack && a->owner == b->owner && a->owner_offset == b->owner_offset &&
	       a->pid == b->pid && a->tid == b->tid && a->cpu == b->cpu && a->node == b->node &&
	       a->size == b->size;
}

/* Where the next site is written, before kc2c_add_site(). There must be room. */
static inline struct kc2c_site *kc2c_next_site(const struct kc2c_summary *summary)
{
	return &summary->sites[summary->nr_sites];
}

/* Adds the next site to its twin, or else keeps it and returns true. */
static inline bool kc2c_add_site(struct kc2c_summary *summary)
{
	const struct kc2c_site *new = kc2c_next_site(summary);
	const u64 who = new->tid + new->cpu + ((u64)(new->kind ^ new->stack ^ new->pid << 8) << 32);
	const u64 what = new->addr + ((u64)(new->line ^ new->owner << 12) << 40);
	struct kc2c_probe probe = kc2c_probe_start(&summary->site_index,
						   kc2c_hash(kc2c_hash(who, what), new->ip));
	u32 row;

	while ((row = kc2c_probe_next(&probe))) {
		struct kc2c_site *site = &summary->sites[row - 1];

		if (kc2c_same_site(site, new)) {
			site->count += new->count;
			site->latency += new->latency;
			return false;
		}
	}
	kc2c_probe_insert(&probe, summary->nr_sites++);
	return true;
}

/* Each leaves room for many more rows, and renumbers those that stay. */
void kc2c_prune_lines(struct kc2c_summary *summary);
void kc2c_prune_sites(struct kc2c_summary *summary);

#endif
