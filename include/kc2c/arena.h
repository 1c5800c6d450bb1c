/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lays arrays out in one block. Each table has a single layout function, which
 * runs once without a block to learn the size and once with it.
 */
#ifndef KC2C_ARENA_H
#define KC2C_ARENA_H

#include <kc2c/port.h>

/* No array shares a cache line with the one before it. */
#define KC2C_ARENA_ALIGN 128

struct kc2c_arena {
	void *base; /* zeroed; NULL to measure */
	size_t used;
};

static inline void *kc2c_arena_take(struct kc2c_arena *arena, size_t n, size_t size)
{
	void *array = arena->base ? arena->base + arena->used : NULL;

	arena->used += ALIGN(n * size, KC2C_ARENA_ALIGN);
	return array;
}

#endif
