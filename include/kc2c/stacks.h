/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Call stacks, stored once each in bounded memory. A stack is its length and
 * then its frames, and its id is the index of the length. Id 0 is empty.
 *
 * Adding does bounded work and is safe in NMI. The caller serialises.
 */
#ifndef KC2C_STACKS_H
#define KC2C_STACKS_H

#include <kc2c/arena.h>

#define KC2C_STACKS_MAX_WORDS (1U << 24)

struct kc2c_stacks {
	u64 *words;
	u32 *index;
	u32 len;
	u32 capacity; /* 0 stores nothing */
	u8 index_shift;
	u8 epoch;
};

void kc2c_stacks_layout(struct kc2c_stacks *stacks, struct kc2c_arena *arena, u32 capacity);
void kc2c_stacks_reset(struct kc2c_stacks *stacks);

/* Returns 0 when there is no room. */
u32 kc2c_stacks_add(struct kc2c_stacks *stacks, const u64 *frames, u32 nr_frames);

/* Whether the next stack might find no room. */
static inline bool kc2c_stacks_are_full(const struct kc2c_stacks *stacks)
{
	return stacks->capacity && stacks->len + KC2C_MAX_FRAMES >= stacks->capacity;
}

static inline u32 kc2c_stacks_copy(struct kc2c_stacks *to, const struct kc2c_stacks *from, u32 id)
{
	return id ? kc2c_stacks_add(to, &from->words[id + 1], from->words[id]) : 0;
}

#endif
