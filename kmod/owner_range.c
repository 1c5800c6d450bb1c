// SPDX-License-Identifier: GPL-2.0
/* Sorted lists of the objects that can be enumerated, and their owners. */
#include <linux/slab.h>

#include "owner_private.h"

/* Sorting this many keeps the collector busy for tens of milliseconds. */
#define MAX_RANGES (1U << 18)

int kc2c_ranges_init(struct kc2c_ranges *ranges, size_t bytes)
{
	ranges->capacity = clamp_t(size_t, bytes / sizeof(*ranges->items), 1, MAX_RANGES);
	ranges->items = kvmalloc_array(ranges->capacity, sizeof(*ranges->items), GFP_KERNEL);
	return ranges->items ? 0 : -ENOMEM;
}

/* Adds a part of the object that @range describes, unless this kernel lacks that part. */
void kc2c_ranges_add(struct kc2c_ranges *ranges, struct kc2c_range range, u16 kind,
		     unsigned long start, size_t size)
{
	if (!start || !size)
		return;
	if (ranges->len == ranges->capacity) {
		ranges->overflowed = true;
		return;
	}
	range.kind = kind;
	range.start = start;
	range.size = size;
	ranges->items[ranges->len++] = range;
}

static int compare_starts(const void *a, const void *b)
{
	const struct kc2c_range *left = a, *right = b;

	return kc2c_cmp(left->start, right->start);
}

void kc2c_ranges_sort(struct kc2c_ranges *ranges)
{
	kc2c_sort(ranges->items, ranges->len, sizeof(*ranges->items), compare_starts);
}

/* Most addresses are in no range, and cost a whole search: so it has no branch to mispredict. */
const struct kc2c_range *kc2c_ranges_find(const struct kc2c_ranges *ranges, unsigned long addr)
{
	const struct kc2c_range *range = ranges->items;

	for (size_t len = ranges->len; len > 1; len -= len / 2)
		range = range[len / 2].start <= addr ? range + len / 2 : range;
	return ranges->len && addr - range->start < range->size ? range : NULL;
}

/* For the parts of nodes and cgroups. @addr is a per-CPU pointer if there is a @cpu. */
u32 kc2c_range_identify(struct kc2c_owners *owners, struct kc2c_query *query,
			const struct kc2c_ranges *ranges, unsigned long addr, u16 cpu)
{
	const struct kc2c_range *range = kc2c_ranges_find(ranges, addr);
	struct kc2c_owner *owner;
	bool of_cgroup;
	u32 index;
	u64 key;

	if (!range)
		return 0;
	of_cgroup = range->kind >= KC2C_OWNER_CGROUP;
	if (of_cgroup && !kc2c_cgroup_predates(&owners->cgroups, range, query->tag))
		return 0;

	key = range->id << 32 | (u32)range->place << 16 | cpu;
	index = kc2c_owner_find(owners, range->kind, key);
	if (!index) {
		owner = kc2c_owner_add(owners, range->kind, key, &index);
		if (!owner)
			return 0;
		owner->size = range->size + kc2c_node_bias(range);
		owner->cpu = cpu;
		if (of_cgroup)
			kc2c_cgroup_describe(range, owner);
		else
			kc2c_node_describe(range, owner);
	}
	query->offset = addr - range->start + kc2c_node_bias(range);
	return index;
}
