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

struct writer {
	VEC(u8) bytes;
};

/*
 * Rows go a byte column at a time. Most columns hardly vary, which makes the
 * compressed file less than half the size.
 */
static void put_section(struct writer *out, const u8 *rows, u32 row_size, u32 len)
{
	const struct section section = { row_size, len };
	u8 *columns;

	vec_append(&out->bytes, &section, sizeof(section));
	columns = vec_grow(&out->bytes, (size_t)row_size * len);
	for (size_t row = 0; row < len; row++, rows += row_size)
		for (size_t column = 0; column < row_size; column++)
			if (rows[column])
				columns[column * len + row] = rows[column];
}

static void put_strings(struct writer *out, const struct strings *strings)
{
	VEC(u8) all = {};

	for (str_id id = 1; id < strings->texts.len; id++)
		vec_append(&all, strings->texts.items[id], strlen(strings->texts.items[id]) + 1);
	put_section(out, all.items, 1, all.len);
	vec_free(&all);
}

void *profile_encode(const struct profile *profile, size_t *size)
{
	struct writer out = {};

	put_section(&out, (const u8 *)&profile->meta, sizeof(profile->meta), 1);
	put_section(&out, (const u8 *)&profile->stats, sizeof(profile->stats), 1);
	put_strings(&out, &profile->strings);
	for (const struct table *table = profile_tables; table->row_size; table++) {
		const struct vec *rows = table_rows(profile, table);

		put_section(&out, rows->items, table->row_size, rows->len);
	}
	*size = out.bytes.len;
	return out.bytes.items;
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
