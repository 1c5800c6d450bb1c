// SPDX-License-Identifier: GPL-2.0
#include "perfdata/stream.h"

#include <zstd.h>

/* Twice the largest record, and small enough to stay in the cache. */
#define WINDOW_SIZE (128 << 10)

struct window {
	size_t start;
	size_t end;
	u8 bytes[WINDOW_SIZE];
};

/*
 * The compressed records of a file are pieces of one zstd stream, so a record
 * may begin in one and end in another, with plain records in between.
 */
struct stream {
	FILE *file;
	u64 unread;
	enum stream_end end;
	int error;
	ZSTD_DCtx *zstd;
	ZSTD_inBuffer packed; /* within @plain */
	bool unpacking;
	struct window plain;
	struct window unpacked;
};

struct stream *stream_create(FILE *file, u64 size)
{
	struct stream *stream = xcalloc(1, sizeof(*stream));

	stream->file = file;
	stream->unread = size;
	return stream;
}

static size_t window_len(const struct window *window)
{
	return window->end - window->start;
}

enum stream_end stream_destroy(struct stream *stream)
{
	const int error = stream->error;
	enum stream_end end = stream->end;

	if (!end && (window_len(&stream->plain) || window_len(&stream->unpacked) ||
		     (stream->unread && stream->unread != STREAM_TO_EOF)))
		end = STREAM_TRUNCATED;
	ZSTD_freeDCtx(stream->zstd);
	free(stream);
	errno = error;
	return error ? STREAM_UNREADABLE : end;
}

static void make_room(struct window *window)
{
	memmove(window->bytes, window->bytes + window->start, window_len(window));
	window->end -= window->start;
	window->start = 0;
}

static bool read_more(struct stream *stream)
{
	struct window *window = &stream->plain;
	size_t got;

	make_room(window);
	got = fread(window->bytes + window->end, 1,
		    min_t(u64, WINDOW_SIZE - window->end, stream->unread), stream->file);
	if (ferror(stream->file))
		stream->error = errno;
	if (stream->unread != STREAM_TO_EOF)
		stream->unread -= got;
	window->end += got;
	return got;
}

static void unpack_more(struct stream *stream)
{
	struct window *window = &stream->unpacked;
	ZSTD_outBuffer out = { window->bytes, WINDOW_SIZE };

	make_room(window);
	out.pos = window->end;
	if (!stream->zstd)
		stream->zstd = ZSTD_createDCtx();
	if (!stream->zstd ||
	    ZSTD_isError(ZSTD_decompressStream(stream->zstd, &out, &stream->packed)))
		stream->end = STREAM_CORRUPT;
	window->end = out.pos;
	/* With its output full, zstd may hold more even if it has taken all input. */
	stream->unpacking = stream->packed.pos < stream->packed.size || out.pos == out.size;
}

static bool take_record(struct stream *stream, struct window *window, struct record *record)
{
	const u8 *at = window->bytes + window->start;

	if (window_len(window) < sizeof(record->header))
		return false;
	memcpy(&record->header, at, sizeof(record->header));
	if (unlikely(record->header.size < sizeof(record->header))) {
		stream->end = STREAM_CORRUPT;
		return false;
	}
	if (window_len(window) < record->header.size)
		return false;
	window->start += record->header.size;
	record->body = (struct cursor){ at + sizeof(record->header),
					record->header.size - sizeof(record->header) };
	return true;
}

static bool begin_unpacking(struct stream *stream, struct record *record)
{
	struct cursor packed = record->body;

	if (record->header.type == RECORD_COMPRESSED2)
		packed = take_cursor(&record->body, take_u64(&record->body));
	else if (record->header.type != RECORD_COMPRESSED)
		return false;
	if (record->body.overrun)
		stream->end = STREAM_CORRUPT;
	stream->packed = (ZSTD_inBuffer){ packed.at, packed.left };
	stream->unpacking = packed.left;
	return true;
}

bool stream_next(struct stream *stream, struct record *record)
{
	while (!stream->end) {
		/* What perf compresses is the kernel's, so no bytes trail it. */
		if (take_record(stream, &stream->unpacked, record)) {
			if (record->header.type < RECORD_ATTR)
				return true;
		} else if (stream->unpacking) {
			unpack_more(stream);
		} else if (take_record(stream, &stream->plain, record)) {
			if (!begin_unpacking(stream, record))
				return true;
		} else if (!read_more(stream)) {
			break;
		}
	}
	return false;
}

bool stream_next_trailing(struct stream *stream, u64 *size, struct cursor *piece)
{
	struct window *window = &stream->plain;

	if (!*size)
		return false;
	if (!window_len(window) && !read_more(stream)) {
		stream->end = STREAM_TRUNCATED;
		return false;
	}
	*piece = (struct cursor){ window->bytes + window->start,
				  min_t(u64, *size, window_len(window)) };
	window->start += piece->left;
	*size -= piece->left;
	return true;
}
