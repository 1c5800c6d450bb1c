// SPDX-License-Identifier: GPL-2.0
/*
 * A thousand instances with three samples each prove nothing one by one. Their
 * samples cannot just be added up either: a field that each CPU writes in an
 * instance of its own would look shared. So only two things are carried over
 * from one instance to the next: how often a field is written, and whether
 * those who write it in one instance are strangers to those who miss on it.
 */
#include "analysis/pool.h"

#include "analysis/place.h"

/* Busier lines speak for themselves, and comparing their sites takes quadratic time. */
#define MAX_LUKEWARM_SITES 128

struct habit {
	const struct site *writer; /* any */
	u64 writes;
	u64 locked;
	/* Instances where it was both written and missed: by strangers, and not. */
	u32 shared;
	u32 private;
};

struct pool {
	const struct profile *profile;
	enum display display;
	VEC(struct habit) habits;
	struct map index;
};

static struct habit *habit_of(struct pool *pool, const struct site *site)
{
	u32 *slot = map_slot(&pool->index, place_hash(pool->profile, site), 0);

	if (!*slot) {
		vec_push(&pool->habits);
		*slot = pool->habits.len;
	}
	return &pool->habits.items[*slot - 1];
}

/* Looks for a write to the very bytes on which @victim missed. */
static void learn_sharing(struct pool *pool, const struct site *victim)
{
	const struct line *line = &pool->profile->lines.items[victim->line];
	bool written = false, shared = false;

	line_for_each_site(site, pool->profile, line) {
		if (!site_writes(site) || site->object != victim->object ||
		    site->object_offset != victim->object_offset ||
		    (site == victim && site->count == 1))
			continue;
		written = true;
		shared = sites_are_strangers(site, victim);
		if (shared)
			break;
	}
	habit_of(pool, victim)->shared += shared;
	habit_of(pool, victim)->private += written && !shared;
}

/* The most written other field that this instance has in the line of @victim. */
static const struct habit *busiest_neighbour(const struct pool *pool, const struct site *victim,
					     u32 line_size)
{
	const s64 line_start = (s64)victim->object_offset - (s64)(victim->addr & (line_size - 1));
	const u32 end = victim->object_offset + site_width(pool->profile, victim);
	const struct habit *best = NULL;

	vec_for_each(habit, &pool->habits) {
		const u32 offset = habit->writer ? habit->writer->object_offset : 0;

		if (!habit->writer || offset < line_start || offset >= line_start + line_size)
			continue;
		if (offset < end &&
		    victim->object_offset < offset + site_width(pool->profile, habit->writer))
			return NULL;
		if (!best || habit->writes > best->writes)
			best = habit;
	}
	return best;
}

static void settle(struct pair *pair, enum sharing kind, const struct habit *writer)
{
	pair->kind = kind;
	pair->doubt = DOUBT_NONE;
	pair->writer = writer->writer;
	pair->flags = PAIR_SAME_OBJECT | (writer->locked ? PAIR_WRITER_ATOMIC : 0) |
		      (kind == SHARING_TRUE ? PAIR_VICTIM_WRITTEN : 0);
}

static void decide(struct pool *pool, struct pair *pair, u32 line_size)
{
	const struct habit *own = habit_of(pool, pair->victim);
	const struct habit *neighbour;

	/* Of two samples from two busy CPUs, half the time both are of one. */
	if (own->shared >= MIN_CONTENDED && own->shared >= own->private / 2) {
		settle(pair, SHARING_TRUE, own);
		return;
	}
	if (own->writes || (pool->profile->meta.flags & PROFILE_NO_STORES))
		return;
	neighbour = busiest_neighbour(pool, pair->victim, line_size);
	if (neighbour && neighbour->writes >= READ_MOSTLY)
		settle(pair, SHARING_FALSE, neighbour);
}

static bool is_open(const struct profile *profile, const struct pair *pair)
{
	return (pair->doubt == DOUBT_FEW_SAMPLES || pair->doubt == DOUBT_NO_WRITER) &&
	       site_object(profile, pair->victim)->type_name && pair->victim->field &&
	       site_width(profile, pair->victim);
}

void pool_evidence(const struct analysis *analysis, const struct site *const *sites, u32 nr_sites,
		   struct pairs *pairs)
{
	struct pool pool = { .profile = analysis->profile, .display = analysis->options.display };

	for (u32 i = 0; i < nr_sites; i++) {
		const struct site *site = sites[i];
		struct habit *habit;

		if (!site->field)
			continue;
		habit = habit_of(&pool, site);
		if (site_writes(site)) {
			habit->writer = site;
			habit->writes += site->count;
			habit->locked += site->kind & KC2C_KIND(KC2C_LOCKED) ? site->count : 0;
		}
		if (site_contended(site, pool.display) &&
		    pool.profile->lines.items[site->line].nr_sites <= MAX_LUKEWARM_SITES)
			learn_sharing(&pool, site);
	}
	vec_for_each(pair, pairs)
		if (is_open(pool.profile, pair))
			decide(&pool, pair, analysis->line_size);
	vec_free(&pool.habits);
	map_free(&pool.index);
}
