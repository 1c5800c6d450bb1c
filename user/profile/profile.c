// SPDX-License-Identifier: GPL-2.0
#include "profile/profile.h"

#include <stdarg.h>

#include "profile/tables.h"

#define TABLE(member, row_zero)                                           \
	{                                                                 \
		.offset = offsetof(struct profile, member),               \
		.row_size = sizeof(*((struct profile *)0)->member.items), \
		.has_row_zero = (row_zero),                               \
	}

/* The order is that of the file: add to the end. */
const struct table profile_tables[] = {
	TABLE(ids, false),   TABLE(notes, false),   TABLE(output, false),
	TABLE(cpus, false),  TABLE(lines, false),   TABLE(sites, false),
	TABLE(codes, true),  TABLE(binaries, true), TABLE(sources, true),
	TABLE(stacks, true), TABLE(objects, true),  TABLE(fields, true),
	TABLE(types, true),  TABLE(members, true),  {},
};

static u64 sum_discards(const struct kc2c_stats *stats, u32 first, u32 end)
{
	u64 sum = 0;

	for (u32 why = first; why < end; why++)
		sum += stats->discarded[why];
	return sum;
}

u64 stats_filtered(const struct kc2c_stats *stats)
{
	return sum_discards(stats, 0, KC2C_FIRST_DROP);
}

u64 stats_dropped(const struct kc2c_stats *stats)
{
	return sum_discards(stats, KC2C_FIRST_DROP, KC2C_NR_DISCARDS);
}

void profile_init(struct profile *profile)
{
	*profile = (struct profile){ .meta.line_size = 64 };
	strings_init(&profile->strings);
	for (const struct table *table = profile_tables; table->row_size; table++)
		vec_extend(table_rows(profile, table), table->row_size, table->has_row_zero);
}

void profile_free(struct profile *profile)
{
	strings_free(&profile->strings);
	for (const struct table *table = profile_tables; table->row_size; table++)
		vec_release(table_rows(profile, table));
}

void profile_note(struct profile *profile, enum note_kind kind, const char *fmt, ...)
{
	char text[1024];
	va_list args;
	str_id id;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);

	id = profile_add_str(profile, text);
	vec_for_each(note, &profile->notes)
		if (note->text == id)
			return;
	*vec_push(&profile->notes) = (struct note){ .kind = kind, .text = id };
}

void profile_clear_notes(struct profile *profile, enum note_kind kind)
{
	u32 kept = 0;

	vec_for_each(note, &profile->notes)
		if (note->kind != kind)
			profile->notes.items[kept++] = *note;
	profile->notes.len = kept;
}
