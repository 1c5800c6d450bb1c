// SPDX-License-Identifier: GPL-2.0
#include "util/map.h"

#define MIN_BITS 6

struct map_slot {
	u64 key1;
	u64 key2;
	u32 value;
	bool used;
};

static struct map_slot *find(const struct map *map, u64 key1, u64 key2)
{
	const u64 mask = (1ULL << map->bits) - 1;

	for (u64 i = kc2c_hash(kc2c_hash(0, key1), key2) >> (64 - map->bits);; i++) {
		struct map_slot *slot = &map->slots[i & mask];

		if (!slot->used || (slot->key1 == key1 && slot->key2 == key2))
			return slot;
	}
}

static void grow(struct map *map)
{
	const struct map old = *map;

	map->bits = old.slots ? old.bits + 1 : MIN_BITS;
	map->slots = xcalloc(1ULL << map->bits, sizeof(*map->slots));
	for (u64 i = 0; old.slots && i < 1ULL << old.bits; i++)
		if (old.slots[i].used)
			*find(map, old.slots[i].key1, old.slots[i].key2) = old.slots[i];
	free(old.slots);
}

u32 *map_slot(struct map *map, u64 key1, u64 key2)
{
	struct map_slot *slot;

	if (!map->slots || map->len >= (1ULL << map->bits) / 2)
		grow(map);
	slot = find(map, key1, key2);
	if (!slot->used) {
		*slot = (struct map_slot){ .key1 = key1, .key2 = key2, .used = true };
		map->len++;
	}
	return &slot->value;
}

u32 map_get(const struct map *map, u64 key1, u64 key2)
{
	return map->slots ? find(map, key1, key2)->value : 0;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){};
}
