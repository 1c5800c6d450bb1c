/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a perf.data, compressed or not, through two small buffers. */
#ifndef KC2C_PERFDATA_STREAM_H
#define KC2C_PERFDATA_STREAM_H

#include "perfdata/cursor.h"
#include "perfdata/format.h"

struct record {
	struct perf_event_header header;
	struct cursor body; /* valid until the next call on its stream */
};

static inline bool record_is_from_guest(const struct record *record)
{
	const u16 mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	return mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
}

enum stream_end {
	STREAM_WHOLE,
	STREAM_TRUNCATED,
	STREAM_CORRUPT,
	STREAM_UNREADABLE, /* see errno */
};

#define STREAM_TO_EOF UINT64_MAX

struct stream;

/* Reads @size bytes of @file, from where it stands. */
struct stream *stream_create(FILE *file, u64 size);
/* Returns how the records ended. */
enum stream_end stream_destroy(struct stream *stream);

bool stream_next(struct stream *stream, struct record *record);

/*
 * Gives the next piece of the *@size bytes that trail the last record, and
 * lowers *@size. Returns false when there is no more.
 */
bool stream_next_trailing(struct stream *stream, u64 *size, struct cursor *piece);

#endif
