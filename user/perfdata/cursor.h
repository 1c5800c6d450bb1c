/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes values from untrusted bytes of any alignment. Past the end it yields
 * zeroes and remembers that, so a parser checks once, when it has finished.
 */
#ifndef KC2C_PERFDATA_CURSOR_H
#define KC2C_PERFDATA_CURSOR_H

#include "util/base.h"

struct cursor {
	const u8 *at;
	size_t left;
	bool overrun;
};

/* Passes @n items, and returns the first or NULL. */
static inline const void *take_array(struct cursor *cursor, u64 n, size_t size)
{
	const u8 *start = cursor->at;
	size_t len;

	if (unlikely(__builtin_mul_overflow(n, size, &len) || len > cursor->left)) {
		cursor->left = 0;
		cursor->overrun = true;
		return NULL;
	}
	cursor->at += len;
	cursor->left -= len;
	return start;
}

static inline void take_bytes(struct cursor *cursor, void *out, size_t size)
{
	const void *bytes = take_array(cursor, 1, size);

	if (likely(bytes))
		memcpy(out, bytes, size);
	else
		memset(out, 0, size);
}

static inline u64 take_u64(struct cursor *cursor)
{
	u64 value;

	take_bytes(cursor, &value, sizeof(value));
	return value;
}

static inline u32 take_u32(struct cursor *cursor)
{
	u32 value;

	take_bytes(cursor, &value, sizeof(value));
	return value;
}

/* The next @len bytes as a cursor of their own. */
static inline struct cursor take_cursor(struct cursor *cursor, u64 len)
{
	const u8 *start = cursor->at;
	const bool whole = take_array(cursor, len, 1);

	return (struct cursor){ start, whole ? len : 0, !whole };
}

/* A string that is padded to @len bytes with NULs; "" if it has none. */
static inline const char *take_chars(struct cursor *cursor, u64 len)
{
	const char *text = take_array(cursor, len, 1);

	return text && memchr(text, '\0', len) ? text : "";
}

/* A string after its length, as perf's header has them. */
static inline const char *take_string(struct cursor *cursor)
{
	return take_chars(cursor, take_u32(cursor));
}

#endif
