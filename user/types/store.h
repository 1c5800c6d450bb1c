/* SPDX-License-Identifier: GPL-2.0 */
/* Memory for many small things that are freed together. All zeroes is empty. */
#ifndef KC2C_TYPES_STORE_H
#define KC2C_TYPES_STORE_H

#include <obstack.h>

#include "util/vec.h"

struct store {
	bool is_open;
	struct obstack obstack;
};

void *store_copy(struct store *store, const void *data, size_t size)
	__attribute__((__returns_nonnull__));
void store_free(struct store *store);

#define store_keep(store, item) ((typeof(item))store_copy(store, item, sizeof(*(item))))

/* Makes @to a copy of the vector @from. It must be neither grown nor freed. */
#define store_keep_vec(store, to, from)                                                        \
	((to)->items = store_copy(store, (from)->items, (from)->len * sizeof(*(from)->items)), \
	 (to)->len = (from)->len, (to)->capacity = 0)

#endif
