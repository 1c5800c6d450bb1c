// SPDX-License-Identifier: GPL-2.0
#include "analysis/analysis.h"

#include "analysis/place.h"

static int by_line_heat(const void *left, const void *right)
{
	const struct hot_line *a = left, *b = right;
	const struct kc2c_line *x = &(a->span.lines[0] ?: a->span.lines[1])->base;
	const struct kc2c_line *y = &(b->span.lines[0] ?: b->span.lines[1])->base;

	if (a->contended != b->contended)
		return kc2c_cmp(b->contended, a->contended);
	return kc2c_cmp(x->space, y->space) ?: kc2c_cmp(x->addr, y->addr);
}

static int by_type_heat(const void *left, const void *right)
{
	const struct hot_type *a = left, *b = right;

	return kc2c_cmp(b->contended, a->contended) ?: kc2c_cmp(a->key, b->key);
}

static void rank_lines(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	const u64 half = analysis->options.double_line ? profile->meta.line_size : 0;
	struct map index = {};
	u32 kept = 0;

	vec_for_each(line, &profile->lines) {
		const bool upper = line->base.addr & half;
		u32 alone = 0, *slot = &alone;
		struct hot_line *hot;

		if (half)
			slot = map_slot(&index, line->base.space, line->base.addr & ~half);
		if (!*slot || analysis->lines.items[*slot - 1].span.lines[upper]) {
			vec_push(&analysis->lines);
			*slot = analysis->lines.len;
		}
		hot = &analysis->lines.items[*slot - 1];
		hot->span.lines[upper] = line;
		hot->contended += line_contended(line, analysis->options.display);
	}
	map_free(&index);

	vec_for_each(hot, &analysis->lines)
		if (hot->contended)
			analysis->lines.items[kept++] = *hot;
	analysis->lines.len = kept;
	vec_sort(&analysis->lines, by_line_heat);
}

static void rank_types(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	struct map index = {};

	vec_for_each(pair, &analysis->pairs) {
		const u64 key = site_type_key(profile, pair->victim);
		u32 *slot = map_slot(&index, key, 0);
		struct hot_type *type;

		if (!*slot) {
			vec_push(&analysis->types)->key = key;
			*slot = analysis->types.len;
		}
		type = &analysis->types.items[*slot - 1];
		type->contended += pair->count;
		*vec_push(&type->pairs) = vec_index(&analysis->pairs, pair);
	}
	vec_for_each(site, &profile->sites) {
		const u32 slot = map_get(&index, site_type_key(profile, site), 0);

		if (slot)
			*vec_push(&analysis->types.items[slot - 1].sites) =
				vec_index(&profile->sites, site);
	}
	map_free(&index);
	vec_sort(&analysis->types, by_type_heat);
}

void analysis_init(struct analysis *analysis, const struct profile *profile,
		   const struct analysis_options *options)
{
	*analysis = (struct analysis){ .profile = profile };
	if (options)
		analysis->options = *options;
	analysis->line_size = profile->meta.line_size << analysis->options.double_line;

	rank_lines(analysis);
	summary_init(&analysis->summary, profile, analysis->options.display);
	vec_for_each(hot, &analysis->lines) {
		hot->first_pair = analysis->pairs.len;
		sharing_attribute(profile, &hot->span, analysis->options.display, &analysis->pairs);
		hot->nr_pairs = analysis->pairs.len - hot->first_pair;
		summary_add_span(&analysis->summary, profile, &hot->span,
				 analysis->options.display);
	}
	summary_conclude(&analysis->summary, profile,
			 analysis->lines.len ? analysis->lines.items[0].contended : 0);
	rank_types(analysis);
}

void analysis_free(struct analysis *analysis)
{
	summary_free(&analysis->summary);
	vec_free(&analysis->lines);
	vec_for_each(type, &analysis->types) {
		vec_free(&type->sites);
		vec_free(&type->pairs);
	}
	vec_free(&analysis->types);
	vec_free(&analysis->pairs);
}
