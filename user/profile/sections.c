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

struct section {
	u32 row_size;
	u32 len;
};

struct reader {
	const u8 *data;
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

/* Returns the columns of the next section, or NULL if it is not one of such rows. */
static const u8 *take_section(struct reader *in, size_t row_size, struct section *section)
{
	const u8 *columns = in->data + sizeof(*section);
	size_t size;

	if (in->left < sizeof(*section))
		return NULL;
	memcpy(section, in->data, sizeof(*section));
	size = sizeof(*section) + (size_t)section->row_size * section->len;

	/* The lower limit keeps a small file from asking for a great deal of memory. */
	if (size > in->left || section->row_size > row_size || section->row_size * 4 < row_size)
		return NULL;
	in->data += size;
	in->left -= size;
	return columns;
}

static void fill_rows(u8 *rows, size_t row_size, const u8 *columns, struct section section)
{
	for (size_t row = 0; row < section.len; row++, rows += row_size)
		for (size_t column = 0; column < section.row_size; column++)
			rows[column] = columns[column * section.len + row];
}

static bool take_one(struct reader *in, void *row, size_t row_size)
{
	struct section section;
	const u8 *columns = take_section(in, row_size, &section);

	if (!columns || section.len != 1)
		return false;
	fill_rows(row, row_size, columns, section);
	return true;
}

static bool take_strings(struct reader *in, struct strings *strings)
{
	struct section section;
	const char *texts = (const char *)take_section(in, 1, &section);

	if (!texts || (section.len && texts[section.len - 1]))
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
	const u8 *columns = take_section(in, table->row_size, &section);

	if (!columns || section.len < table->has_row_zero)
		return false;
	rows->len = 0;
	fill_rows(vec_extend(rows, table->row_size, section.len), table->row_size, columns,
		  section);
	if (table->has_row_zero)
		memset(rows->items, 0, table->row_size);
	return true;
}

bool profile_decode(const void *data, size_t size, struct profile *profile)
{
	struct reader in = { data, size };

	if (!take_one(&in, &profile->meta, sizeof(profile->meta)) ||
	    !take_one(&in, &profile->stats, sizeof(profile->stats)) ||
	    !take_strings(&in, &profile->strings))
		return false;
	for (const struct table *table = profile_tables; table->row_size && in.left; table++)
		if (!take_table(&in, table_rows(profile, table), table))
			return false;
	return !in.left && profile_valid(profile);
}
