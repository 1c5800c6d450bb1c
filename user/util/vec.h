/* SPDX-License-Identifier: GPL-2.0 */
/* Growable arrays. All zeroes is empty, and growing one moves its items. */
#ifndef KC2C_UTIL_VEC_H
#define KC2C_UTIL_VEC_H

#include "util/base.h"

#define VEC(type)                    \
	struct {                     \
		typeof(type) *items; \
		u32 len;             \
		u32 capacity;        \
	}

/* Any VEC(), for code that does not care about the type. */
struct vec {
	void *items;
	u32 len;
	u32 capacity;
} __attribute__((__may_alias__));

void *vec_extend(struct vec *vec, size_t item_size, size_t n) __attribute__((__returns_nonnull__));
void vec_copy_in(struct vec *vec, size_t item_size, const void *items, size_t n);
void vec_release(struct vec *vec);

/* Each adds zeroed items and returns the first. */
#define vec_grow(v, n) ((typeof((v)->items))vec_extend((struct vec *)(v), sizeof(*(v)->items), n))
#define vec_push(v) vec_grow(v, 1)

/* Adds copies of the @n items at @from. */
#define vec_append(v, from, n) vec_copy_in((struct vec *)(v), sizeof(*(v)->items), from, n)

#define vec_free(v) vec_release((struct vec *)(v))
#define vec_index(v, item) ((u32)((item) - (v)->items))
#define vec_sort(v, cmp) \
	((v)->len ? qsort((v)->items, (v)->len, sizeof(*(v)->items), cmp) : (void)0)

/* Declares @item. The body must not grow @v. */
#define vec_for_each(item, v) \
	for (typeof(*(v)->items) *item = (v)->items; item && item < (v)->items + (v)->len; item++)

#endif
