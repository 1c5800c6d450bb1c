// SPDX-License-Identifier: GPL-2.0
#include <kc2c/stacks.h>

/* A slot is an epoch above an id, so that a reset need not clear the index. */
#define WAYS 8
#define WORDS_PER_BUCKET 32

void kc2c_stacks_layout(struct kc2c_stacks *stacks, struct kc2c_arena *arena, u32 capacity)
{
	const u32 bucket_bits = ilog2(max_t(u32, capacity / WORDS_PER_BUCKET, 2));

	stacks->capacity = capacity;
	stacks->index_shift = 64 - bucket_bits;
	stacks->words = kc2c_arena_take(arena, max_t(u32, capacity, 1), sizeof(*stacks->words));
	stacks->index = kc2c_arena_take(arena, WAYS << bucket_bits, sizeof(*stacks->index));
	kc2c_stacks_reset(stacks);
}

void kc2c_stacks_reset(struct kc2c_stacks *stacks)
{
	stacks->len = 1;
	stacks->epoch++;
}

/* The epoch wraps, so @id may be stale and point into the middle of a stack. */
static bool stack_equals(const struct kc2c_stacks *stacks, u32 id, const u64 *frames, u32 nr_frames)
{
	const u64 *words = &stacks->words[id];

	if (words[0] != nr_frames || id + nr_frames >= stacks->len)
		return false;
	for (u32 i = 0; i < nr_frames; i++)
		if (words[i + 1] != frames[i])
			return false;
	return true;
}

u32 kc2c_stacks_add(struct kc2c_stacks *stacks, const u64 *frames, u32 nr_frames)
{
	const u32 epoch = stacks->epoch * KC2C_STACKS_MAX_WORDS;
	u32 *bucket, way, id;
	u64 hash = 0;

	for (u32 i = 0; i < nr_frames; i++)
		hash = kc2c_hash(hash, frames[i]);
	bucket = &stacks->index[(hash >> stacks->index_shift) * WAYS];

	for (way = 0; way < WAYS; way++) {
		id = bucket[way] ^ epoch;
		if (!id || id >= stacks->len)
			break;
		if (stack_equals(stacks, id, frames, nr_frames))
			return id;
	}

	id = stacks->len;
	if (id + nr_frames >= stacks->capacity)
		return 0;
	stacks->words[id] = nr_frames;
	memcpy(&stacks->words[id + 1], frames, nr_frames * sizeof(*frames));
	stacks->len += nr_frames + 1;

	/* Displacing a stack from the index costs only a second copy of it. */
	bucket[way < WAYS ? way : id % WAYS] = epoch | id;
	return id;
}
