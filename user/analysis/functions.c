// SPDX-License-Identifier: GPL-2.0
#include "analysis/functions.h"

#include "analysis/place.h"

static int by_reader_heat(const void *left, const void *right)
{
	const struct reader_function *a = left, *b = right;

	return kc2c_cmp(b->contended, a->contended) ?: kc2c_cmp(a->code, b->code);
}

static int by_rival_writes(const void *left, const void *right)
{
	const struct rival *a = left, *b = right;

	return kc2c_cmp(b->writes, a->writes) ?: kc2c_cmp(a->code, b->code);
}

static int by_line_writes(const void *left, const void *right)
{
	const struct written_line *a = left, *b = right;

	return kc2c_cmp(b->writes, a->writes) ?: kc2c_cmp(a->rank, b->rank);
}

static void add_read(struct readers *readers, u32 *slot, const struct site *site, u64 contended,
		     u32 rank)
{
	struct reader_function *reader;

	if (!*slot) {
		vec_push(&readers->rows)->code = site->code;
		*slot = readers->rows.len;
	}
	reader = &readers->rows.items[*slot - 1];
	reader->contended += contended;
	if (site->kind & KC2C_KIND(KC2C_LOAD)) {
		reader->cycles += site->latency;
		readers->cycles += site->latency;
	}
	if (contended && (!reader->lines.len || reader->lines.items[reader->lines.len - 1] != rank))
		*vec_push(&reader->lines) = rank;
}

void readers_init(struct readers *readers, const struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	struct map index = {};

	*readers = (struct readers){};
	vec_for_each(hot, &analysis->lines)
		span_for_each(line, &hot->span)
			line_for_each_site(site, profile, line)
				add_read(readers,
					 map_slot(&index, code_function_key(profile, site->code),
						  0),
					 site, site_contended(site, analysis->options.display),
					 vec_index(&analysis->lines, hot));
	map_free(&index);

	/* Those that never missed sort last, and own no memory. */
	vec_sort(&readers->rows, by_reader_heat);
	while (readers->rows.len && !readers->rows.items[readers->rows.len - 1].contended)
		readers->rows.len--;
}

void readers_free(struct readers *readers)
{
	vec_for_each(reader, &readers->rows)
		vec_free(&reader->lines);
	vec_free(&readers->rows);
}

static void add_write(struct rivals *rivals, struct map *index, const struct profile *profile,
		      const struct site *site, u32 rank)
{
	struct written_line *line;
	struct rival *rival;
	u32 *slot;

	if (!site_writes(site))
		return;
	slot = map_slot(index, code_function_key(profile, site->code), 0);
	if (!*slot) {
		vec_push(&rivals->rows)->code = site->code;
		*slot = rivals->rows.len;
	}
	rival = &rivals->rows.items[*slot - 1];
	if (!rival->lines.len || rival->lines.items[rival->lines.len - 1].rank != rank)
		*vec_push(&rival->lines) = (struct written_line){ .rank = rank, .site = site };
	line = &rival->lines.items[rival->lines.len - 1];
	if (site->count > line->site->count)
		line->site = site;
	line->writes += site->count;
	rival->writes += site->count;
	rivals->writes += site->count;
}

void rivals_init(struct rivals *rivals, const struct analysis *analysis,
		 const struct reader_function *reader)
{
	struct map index = {};

	*rivals = (struct rivals){};
	vec_for_each(rank, &reader->lines)
		span_for_each(line, &analysis->lines.items[*rank].span)
			line_for_each_site(site, analysis->profile, line)
				add_write(rivals, &index, analysis->profile, site, *rank);
	map_free(&index);
	vec_for_each(rival, &rivals->rows)
		vec_sort(&rival->lines, by_line_writes);
	vec_sort(&rivals->rows, by_rival_writes);
}

void rivals_free(struct rivals *rivals)
{
	vec_for_each(rival, &rivals->rows)
		vec_free(&rival->lines);
	vec_free(&rivals->rows);
}
