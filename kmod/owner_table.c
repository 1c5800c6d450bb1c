// SPDX-License-Identifier: GPL-2.0
/*
 * The owners of a recording. Sites refer to them by index, so none is ever
 * removed; instead, the kinds that churn may take only a part of the table.
 */
#include <linux/slab.h>

#include "owner_private.h"

#define MAX_OWNERS (1U << 16)

int kc2c_owner_table_init(struct kc2c_owners *owners, size_t bytes)
{
	const size_t each = sizeof(*owners->table) + sizeof(*owners->keys) + 4 * sizeof(u32);

	owners->capacity = clamp_t(size_t, bytes / each, KC2C_NR_OWNER_KINDS, MAX_OWNERS);
	owners->slot_bits = order_base_2(owners->capacity) + 1;
	owners->count = 1;
	owners->table = kvcalloc(owners->capacity, sizeof(*owners->table), GFP_KERNEL);
	owners->keys = kvcalloc(owners->capacity, sizeof(*owners->keys), GFP_KERNEL);
	owners->slots = kvcalloc(1U << owners->slot_bits, sizeof(*owners->slots), GFP_KERNEL);
	return owners->table && owners->keys && owners->slots ? 0 : -ENOMEM;
}

void kc2c_owner_table_free(struct kc2c_owners *owners)
{
	kvfree(owners->slots);
	kvfree(owners->keys);
	kvfree(owners->table);
}

/* The slot that holds the key, or the empty one where it belongs. */
static inline u32 *slot_of(const struct kc2c_owners *owners, u16 kind, u64 key)
{
	const u32 mask = (1U << owners->slot_bits) - 1;
	u32 i = kc2c_hash(kind, key) >> (64 - owners->slot_bits);

	for (; owners->slots[i]; i = (i + 1) & mask)
		if (owners->keys[owners->slots[i]] == key &&
		    owners->table[owners->slots[i]].kind == kind)
			break;
	return &owners->slots[i];
}

u32 kc2c_owner_find(const struct kc2c_owners *owners, u16 kind, u64 key)
{
	return *slot_of(owners, kind, key);
}

/*
 * Tasks and files come and go by the thousand, and cgroups may. Neither must
 * crowd out the caches and sizes that are their own fallback.
 */
static u32 limit_of(const struct kc2c_owners *owners, u16 kind, u64 key)
{
	if (key && (kind == KC2C_OWNER_STACK || kind == KC2C_OWNER_FILE_PAGE))
		return owners->capacity / 4;
	if (kind >= KC2C_OWNER_CGROUP)
		return owners->capacity / 4 * 3;
	return owners->capacity;
}

/* For a key that kc2c_owner_find() did not find. Returns NULL if there is no room. */
struct kc2c_owner *kc2c_owner_add(struct kc2c_owners *owners, u16 kind, u64 key, u32 *index)
{
	struct kc2c_owner *owner;

	if (owners->count >= limit_of(owners, kind, key)) {
		owners->table[0].flags |= KC2C_OWNER_F_FULL;
		return NULL;
	}

	*index = owners->count++;
	*slot_of(owners, kind, key) = *index;
	owners->keys[*index] = key;
	owner = &owners->table[*index];
	owner->kind = kind;
	owner->node = KC2C_OWNER_NONE;
	owner->cpu = KC2C_OWNER_NONE;
	return owner;
}

/* An owner of which no more is known than its kind and its size, which may be 0. */
u32 kc2c_owner_sized(struct kc2c_owners *owners, u16 kind, u64 size)
{
	/* Other kinds have keys of their own, and only one size. */
	const u64 key = kind == KC2C_OWNER_VMALLOC || kind == KC2C_OWNER_STRUCT_FOLIO ? size : 0;
	u32 index = kc2c_owner_find(owners, kind, key);

	if (!index && kc2c_owner_add(owners, kind, key, &index))
		owners->table[index].size = size;
	return index;
}
