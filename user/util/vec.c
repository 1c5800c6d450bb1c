// SPDX-License-Identifier: GPL-2.0
#include "util/vec.h"

void *vec_extend(struct vec *vec, size_t item_size, size_t n)
{
	const size_t len = vec->len + n;
	void *first;

	if (len > vec->capacity || !vec->items) {
		const size_t capacity = max(len, 2UL * vec->capacity + 8);

		/* Indexes have 32 bits: past that, fail as the allocator would. */
		vec->items = xreallocarray(vec->items, capacity > UINT32_MAX ? SIZE_MAX : capacity,
					   item_size);
		vec->capacity = capacity;
	}
	first = vec->items + vec->len * item_size;
	vec->len = len;
	return memset(first, 0, n * item_size);
}

void vec_copy_in(struct vec *vec, size_t item_size, const void *items, size_t n)
{
	if (n)
		memcpy(vec_extend(vec, item_size, n), items, n * item_size);
}

void vec_release(struct vec *vec)
{
	free(vec->items);
	*vec = (struct vec){};
}
