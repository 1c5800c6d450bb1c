// SPDX-License-Identifier: GPL-2.0
/* Tries each way of naming an address, the most exact first. See owner_private.h. */
#include <linux/slab.h>

#include "owner_private.h"

static_assert(KC2C_NR_OWNER_KINDS <= 64 && sizeof(union kc2c_tag) == sizeof(u64));

static bool fits(u32 offset, size_t size, size_t limit)
{
	return IS_ALIGNED(offset, size) && offset < limit;
}

static bool extents_valid(const struct kc2c_extent *extents, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!fits(extents[i].offset, sizeof(void *), KC2C_MAX_PART_OFFSET) ||
		    extents[i].size > KC2C_MAX_PART_SIZE)
			return false;
	return true;
}

static bool offsets_valid(const struct kc2c_offsets *offsets)
{
	return fits(offsets->slab_cache, sizeof(void *), sizeof(struct page)) &&
	       fits(offsets->cache_name, sizeof(void *), KC2C_MAX_PRIVATE_OFFSET) &&
	       fits(offsets->cache_size, sizeof(u32), KC2C_MAX_PRIVATE_OFFSET) &&
	       fits(offsets->cache_object_size, sizeof(u32), KC2C_MAX_PRIVATE_OFFSET) &&
	       fits(offsets->cache_red_left_pad, sizeof(u32), KC2C_MAX_PRIVATE_OFFSET) &&
	       fits(offsets->cache_refcount, sizeof(u32), KC2C_MAX_PRIVATE_OFFSET) &&
	       fits(offsets->chunk_base_addr, sizeof(void *), KC2C_MAX_PRIVATE_OFFSET) &&
	       offsets->percpu.offset <= offsets->percpu.size &&
	       extents_valid(offsets->states, ARRAY_SIZE(offsets->states)) &&
	       extents_valid(offsets->parts, ARRAY_SIZE(offsets->parts));
}

static int allocate(struct kc2c_owners *owners, size_t bytes)
{
	const size_t share = bytes / 16;

	return kc2c_owner_table_init(owners, 7 * share)			   ?:
		       kc2c_ranges_init(&owners->ranges, 4 * share)	   ?:
		       kc2c_ranges_init(&owners->percpu_ranges, 2 * share) ?:
		       kc2c_ranges_init(&owners->areas.stacks, 2 * share)  ?:
		       kc2c_cgroups_init(&owners->cgroups, share)	   ?:
		       kc2c_percpu_init(&owners->percpu, &owners->offsets.percpu);
}

struct kc2c_owners *kc2c_owners_create(const struct kc2c_offsets *offsets, size_t max_bytes,
				       struct netlink_ext_ack *extack)
{
	struct kc2c_owners *owners;
	int err;

	if (offsets && !offsets_valid(offsets)) {
		NL_SET_ERR_MSG(extack, "a structure offset is misaligned or out of range");
		return ERR_PTR(-EINVAL);
	}

	owners = kzalloc(sizeof(*owners), GFP_KERNEL);
	if (!owners)
		return ERR_PTR(-ENOMEM);
	if (offsets)
		owners->offsets = *offsets;
	err = allocate(owners, max_bytes);
	if (err) {
		kc2c_owners_destroy(owners);
		return ERR_PTR(err);
	}

	if (!kc2c_slab_offsets_hold(&owners->offsets)) {
		owners->offsets.slab_cache = 0;
		owners->table[0].flags |= KC2C_OWNER_F_NO_SLABS;
	}

	/* All that exists now is older than any sample. */
	kc2c_owners_refresh(owners);
	owners->cgroups.last_clock = owners->clock;
	return owners;
}

void kc2c_owners_stop(struct kc2c_owners *owners)
{
	owners->ranges.len = 0;
	owners->percpu_ranges.len = 0;
	owners->ranges_print = 0;
	kc2c_cgroups_unpin(&owners->cgroups);
}

void kc2c_owners_destroy(struct kc2c_owners *owners)
{
	if (!owners)
		return;
	kc2c_owners_stop(owners);
	kvfree(owners->percpu.units);
	kvfree(owners->cgroups.old_pins);
	kvfree(owners->cgroups.pins);
	kvfree(owners->areas.stacks.items);
	kvfree(owners->percpu_ranges.items);
	kvfree(owners->ranges.items);
	kc2c_owner_table_free(owners);
	kfree(owners);
}

void kc2c_owners_refresh(struct kc2c_owners *owners)
{
	const u64 print = kc2c_hash(kc2c_cgroups_pin(owners), kc2c_nodes_print()) | 1;

	kc2c_areas_refresh(&owners->areas);
	if (print == owners->ranges_print)
		return;

	owners->ranges_print = print;
	owners->ranges.len = 0;
	owners->percpu_ranges.len = 0;
	kc2c_nodes_list(owners);
	kc2c_cgroups_list(owners);
	kc2c_ranges_sort(&owners->ranges);
	kc2c_ranges_sort(&owners->percpu_ranges);
	if (owners->ranges.overflowed || owners->percpu_ranges.overflowed)
		owners->table[0].flags |= KC2C_OWNER_F_FULL;
}

/* For memory that is no slab's, file's or task's, so far as its page tells. */
static u32 identify_plain(struct kc2c_owners *owners, struct kc2c_query *query)
{
	u32 index = kc2c_percpu_identify(owners, query);

	if (index)
		return index;
	if (kc2c_in_image(query->addr, query->phys))
		return kc2c_owner_sized(owners, KC2C_OWNER_IMAGE, 0);
	if (query->tag.kind == KC2C_OWNER_UNKNOWN)
		return kc2c_area_identify(owners, query);
	if (!IS_ENABLED(CONFIG_VMAP_STACK))
		index = kc2c_stack_identify(owners, query);
	return index ?: kc2c_page_identify(owners, query);
}

static u32 identify(struct kc2c_owners *owners, struct kc2c_query *query)
{
	switch (query->tag.kind) {
	case KC2C_OWNER_STACK:
		query->offset = query->addr & (THREAD_SIZE - 1);
		return kc2c_owner_sized(owners, KC2C_OWNER_STACK, THREAD_SIZE);
	case KC2C_OWNER_UNKNOWN:
	case KC2C_OWNER_PAGE:
		return kc2c_range_identify(owners, query, &owners->ranges, query->addr, KC2C_OWNER_NONE) ?:
			       identify_plain(owners, query);
	case KC2C_OWNER_SLAB:
		return kc2c_range_identify(owners, query, &owners->ranges, query->addr, KC2C_OWNER_NONE) ?:
			       kc2c_page_identify(owners, query);
	default:
		return kc2c_page_identify(owners, query);
	}
}

struct kc2c_identity kc2c_owner_identify(void *context, const struct kc2c_entry *entry)
{
	struct kc2c_query query = { .addr = entry->addr,
				    .phys = entry->phys,
				    .tag.word = entry->tag };
	struct kc2c_owners *owners = context;
	const u32 index = kc2c_is_kernel(query.addr) ? identify(owners, &query) : 0;

	return (struct kc2c_identity){ index, owners->table[index].size ? query.offset : 0 };
}

const struct kc2c_owner *kc2c_owners_table(const struct kc2c_owners *owners, u32 *count)
{
	*count = owners->count;
	return owners->table;
}
