// SPDX-License-Identifier: GPL-2.0
/*
 * Sections follow in a fixed order: the meta, the stats, the strings, and then
 * each table. Each gives the size of its rows, so a later release can add
 * members at the end of a row, and tables at the end, and still read this one:
 * what a file lacks is zero.
 */
#include "profile/sections.h"

#include "profile/tables.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "rows are saved as they are in memory");

#define RUN 128 /* rows */

struct section {
	u32 row_size;
	u32 len;
};

struct reader {
	FILE *file;
	size_t left;
};

static void or_bytes(u8 *to, const u8 *from, size_t size)
{
	size_t at = 0;

	for (u64 a, b; at + sizeof(a) <= size; at += sizeof(a)) {
		memcpy(&a, to + at, sizeof(a));
		memcpy(&b, from + at, sizeof(b));
		a |= b;
		memcpy(to + at, &a, sizeof(a));
	}
	for (; at < size; at++)
		to[at] |= from[at];
}

/*
 * Rows go a byte column at a time. Most columns hardly vary, which makes the
 * compressed file less than half the size.
 */
static void put_section(FILE *out, const u8 *rows, u32 row_size, u32 len)
{
	u8 *used __free = xcalloc(row_size, 1);
	u8 *zeros __free = xcalloc(len, 1);
	u8 *bytes __free = xcalloc(len, 1);

	/* Most columns are all zero, and need no gathering. */
	for (size_t row = 0; row < len; row++)
		or_bytes(used, rows + row * row_size, row_size);

	fwrite(&(struct section){ row_size, len }, sizeof(struct section), 1, out);
	for (size_t column = 0; column < row_size; column++) {
		for (size_t row = 0; used[column] && row < len; row++)
			bytes[row] = rows[row * row_size + column];
		fwrite(used[column] ? bytes : zeros, 1, len, out);
	}
}

static u32 strings_size(const struct strings *strings)
{
	u32 size = 0;

	for (str_id id = 1; id < strings->texts.len; id++)
		size += strlen(strings->texts.items[id]) + 1;
	return size;
}

static void put_strings(FILE *out, const struct strings *strings)
{
	fwrite(&(struct section){ 1, strings_size(strings) }, sizeof(struct section), 1, out);
	for (str_id id = 1; id < strings->texts.len; id++)
		fwrite(strings->texts.items[id], 1, strlen(strings->texts.items[id]) + 1, out);
}

size_t profile_encoded_size(const struct profile *profile)
{
	size_t size = 3 * sizeof(struct section) + sizeof(profile->meta) + sizeof(profile->stats) +
		      strings_size(&profile->strings);

	for (const struct table *table = profile_tables; table->row_size; table++)
		size += sizeof(struct section) +
			(size_t)table->row_size * table_rows(profile, table)->len;
	return size;
}

void profile_encode(const struct profile *profile, FILE *out)
{
	put_section(out, (const u8 *)&profile->meta, sizeof(profile->meta), 1);
	put_section(out, (const u8 *)&profile->stats, sizeof(profile->stats), 1);
	put_strings(out, &profile->strings);
	for (const struct table *table = profile_tables; table->row_size; table++) {
		const struct vec *rows = table_rows(profile, table);

		put_section(out, rows->items, table->row_size, rows->len);
	}
}

/* Fails unless the next section is one of such rows. */
static bool take_header(struct reader *in, size_t row_size, struct section *section)
{
	size_t size;

	if (fread(section, sizeof(*section), 1, in->file) != 1)
		return false;
	size = sizeof(*section) + (size_t)section->row_size * section->len;

	/* The lower limit keeps a small file from asking for a great deal of memory. */
	if (size > in->left || section->row_size > row_size || section->row_size * 4 < row_size)
		return false;
	in->left -= size;
	return true;
}

static bool all_zero(const u8 *bytes, size_t len)
{
	return !bytes[0] && !memcmp(bytes, bytes + 1, len - 1);
}

/* Into zeroed @rows. Most of most columns is zero, and is skipped a run at a time. */
static bool take_rows(struct reader *in, u8 *rows, size_t row_size, struct section section)
{
	u8 *bytes __free = xreallocarray(NULL, section.len, 1);

	for (size_t column = 0; column < section.row_size; column++) {
		if (fread(bytes, 1, section.len, in->file) != section.len)
			return false;
		for (size_t first = 0; first < section.len; first += RUN) {
			const size_t end = min_t(size_t, first + RUN, section.len);

			if (all_zero(bytes + first, end - first))
				continue;
			for (size_t row = first; row < end; row++)
				rows[row * row_size + column] = bytes[row];
		}
	}
	return true;
}

static bool take_one(struct reader *in, void *row, size_t row_size)
{
	struct section section;

	memset(row, 0, row_size);
	return take_header(in, row_size, &section) && section.len == 1 &&
	       take_rows(in, row, row_size, section);
}

static bool take_strings(struct reader *in, struct strings *strings)
{
	char *texts __free = NULL;
	struct section section;

	if (!take_header(in, 1, &section))
		return false;
	texts = xreallocarray(NULL, section.len, 1);
	if (fread(texts, 1, section.len, in->file) != section.len ||
	    (section.len && texts[section.len - 1]))
		return false;
	for (size_t at = 0; at < section.len; at += strlen(texts + at) + 1) {
		const str_id expected = strings->texts.len;

		if (strings_add(strings, texts + at) != expected)
			return false;
	}
	return true;
}

static bool take_table(struct reader *in, struct vec *rows, const struct table *table)
{
	struct section section;

	if (!take_header(in, table->row_size, &section) || section.len < table->has_row_zero)
		return false;
	rows->len = 0;
	if (!take_rows(in, vec_extend(rows, table->row_size, section.len), table->row_size,
		       section))
		return false;
	if (table->has_row_zero)
		memset(rows->items, 0, table->row_size);
	return true;
}

bool profile_decode(FILE *file, size_t size, struct profile *profile)
{
	struct reader in = { file, size };

	if (!take_one(&in, &profile->meta, sizeof(profile->meta)) ||
	    !take_one(&in, &profile->stats, sizeof(profile->stats)) ||
	    !take_strings(&in, &profile->strings))
		return false;
	for (const struct table *table = profile_tables; table->row_size && in.left; table++)
		if (!take_table(&in, table_rows(profile, table), table))
			return false;
	return !in.left && profile_valid(profile);
}
