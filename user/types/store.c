// SPDX-License-Identifier: GPL-2.0
#include "types/store.h"

#define CHUNK_SIZE (32 << 10)

static void *allocate(long size)
{
	return xreallocarray(NULL, size, 1);
}

void *store_copy(struct store *store, const void *data, size_t size)
{
	if (!store->is_open)
		obstack_specify_allocation(&store->obstack, CHUNK_SIZE, sizeof(u64), allocate,
					   free);
	store->is_open = true;
	return obstack_copy(&store->obstack, size ? data : "", size);
}

void store_free(struct store *store)
{
	if (store->is_open)
		obstack_free(&store->obstack, NULL);
	store->is_open = false;
}
