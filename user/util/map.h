/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table from two words to an index. All zeroes is empty. */
#ifndef KC2C_UTIL_MAP_H
#define KC2C_UTIL_MAP_H

#include "util/base.h"

struct map {
	struct map_slot *slots;
	u32 len;
	u32 bits;
};

/* The value of a key, which is 0 if the key is new. Valid until the next call. */
u32 *map_slot(struct map *map, u64 key1, u64 key2);
/* The value of a key, or 0. */
u32 map_get(const struct map *map, u64 key1, u64 key2);
void map_free(struct map *map);

#endif
