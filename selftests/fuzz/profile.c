// SPDX-License-Identifier: GPL-2.0
#include "lib/inputs.h"
#include "profile/sections.h"
#include "profile/tables.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t max_size);

/* Changes a row or a string, or adds a changed copy of a row. */
static void mutate_tables(struct profile *profile, unsigned int *seed)
{
	const struct table *table = profile_tables;
	char text[256] = "";
	struct vec *rows;
	u8 *row;

	for (u32 skip = rand_r(seed) % 16; skip && table->row_size; skip--)
		table++;
	if (!table->row_size) {
		char **old =
			&profile->strings.texts.items[rand_r(seed) % profile->strings.texts.len];

		strncpy(text, *old, sizeof(text) - 1);
		LLVMFuzzerMutate((u8 *)text, strlen(text), sizeof(text) - 1);
		free(*old);
		*old = xstrdup(text);
		return;
	}

	rows = table_rows(profile, table);
	if (!rows->len || rand_r(seed) % 4 == 0) {
		const u32 original = rows->len ? rand_r(seed) % rows->len : 0;

		row = vec_extend(rows, table->row_size, 1);
		memmove(row, rows->items + original * table->row_size, table->row_size);
	} else {
		row = rows->items + rand_r(seed) % rows->len * table->row_size;
	}
	LLVMFuzzerMutate(row, table->row_size, table->row_size);
}

/*
 * Sections hold a byte column at a time, so a change of adjacent bytes neither
 * makes a new value nor adds a row. Half of the changes are made to the tables.
 */
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	struct profile profile __cleanup(profile_free);
	void *changed __free = NULL;

	profile_init(&profile);
	if (rand_r(&seed) % 2 || !decode_sections(data, size, &profile))
		return LLVMFuzzerMutate(data, size, max_size);
	mutate_tables(&profile, &seed);
	changed = sections_of(&profile, &size);
	memcpy(data, changed, min(size, max_size));
	return min(size, max_size);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	check_profile(data, size);
	return 0;
}
