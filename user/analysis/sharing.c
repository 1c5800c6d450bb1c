// SPDX-License-Identifier: GPL-2.0
/*
 * A contended sample says that another CPU had written the line, but not where.
 * So take each actor in turn, and weigh the writes that the others made to the
 * bytes it wanted against those that they made to the rest of the line.
 */
#include "analysis/sharing.h"

#include "analysis/place.h"

/*
 * A field explains its own misses if its share of the writes is at least a
 * quarter of its share of the misses. Stores that follow each other closely
 * cost one miss between them, and the doubt goes to true sharing: padding that
 * cannot help is the worse advice.
 */
#define TRUE_MARGIN 4

const char *const verdict_names[NR_VERDICTS] = {
	[VERDICT_FALSE] = "false",     [VERDICT_TRUE] = "true",	  [VERDICT_LOCK] = "lock",
	[VERDICT_UNKNOWN] = "unknown", [VERDICT_MIXED] = "mixed",
};

const struct wording doubt_names[NR_DOUBTS] = {
	[DOUBT_FEW_SAMPLES] = { "few_samples", "too few samples. Record for longer" },
	[DOUBT_NO_WRITER] = { "no_writer", "no write by another CPU was sampled" },
	[DOUBT_NO_STORES] = { "no_stores", "this source sees no stores, so writers are unknown" },
	[DOUBT_ONE_TASK] = { "one_task", "one task alone used it, and moved between CPUs" },
	[DOUBT_WIDTH] = { "width", "accesses of unknown width within one word may overlap" },
	[DOUBT_NO_ROOM] = { "no_room", "the tables had no room for the detail. Raise --mem" },
};

/* The accesses to one object that start at one byte. */
struct spot {
	const struct site *site; /* the first */
	const struct site *top_writer;
	const struct site *top_victim;
	u32 start;
	u32 width; /* 0 if unknown */
	u64 samples;
	u64 writes;
	u64 locked;
	u64 in_locking; /* samples in locking code */
	bool many_writers;
	bool is_lock;
	/* For the actor in hand: */
	u64 missed;
	u64 foreign; /* writes by the others */
};

struct use {
	const struct site *site;
	u32 spot;
};

struct scene {
	const struct profile *profile;
	enum display display;
	VEC(struct spot) spots;
	VEC(struct use) writers;
	VEC(struct use) readers; /* only if contention is inferred */
	VEC(struct use) victims; /* by actor */
	struct counts other;
	u64 contended;
	u64 writes;
	bool one_task;
	bool against_reads; /* the actor in hand is weighed against the readers */
	struct pairs *pairs;
	struct map pair_index;
};

/* Every CPU's idle task has the id 0. */
static bool same_task(const struct site *a, const struct site *b)
{
	return a->tid == b->tid && a->tid && a->tid != KC2C_MANY_TASKS;
}

/*
 * A task's own data follows it from CPU to CPU, and a CPU's own data is used by
 * one task after another. Neither is shared, so both must differ.
 */
bool sites_are_strangers(const struct site *a, const struct site *b)
{
	return (a->cpu != b->cpu || a->cpu == KC2C_MANY_CPUS) && !same_task(a, b);
}

static int by_actor(const void *left, const void *right)
{
	const struct site *a = ((const struct use *)left)->site;
	const struct site *b = ((const struct use *)right)->site;

	return kc2c_cmp(a->cpu, b->cpu) ?: kc2c_cmp(a->tid, b->tid);
}

static struct spot *find_spot(struct scene *scene, const struct site *site, u32 start)
{
	struct spot *added;

	vec_for_each(spot, &scene->spots)
		if (spot->start == start && spot->site->object == site->object &&
		    site_field(scene->profile, spot->site)->path ==
			    site_field(scene->profile, site)->path)
			return spot;
	added = vec_push(&scene->spots);
	added->site = site;
	added->start = start;
	return added;
}

static bool is_inferred(const struct scene *scene)
{
	return !(scene->profile->meta.flags & PROFILE_MEASURED);
}

static void add_site(struct scene *scene, const struct site *site, u32 start)
{
	struct spot *spot = find_spot(scene, site, start);
	const struct use use = { site, vec_index(&scene->spots, spot) };
	const u64 contended = site_contended(site, scene->display);

	spot->width = max(spot->width, site_width(scene->profile, site));
	spot->samples += site->count;
	if (site_code(scene->profile, site)->flags & CODE_LOCKING)
		spot->in_locking += site->count;
	scene->one_task &= same_task(site, scene->spots.items[0].site);

	if (site_writes(site)) {
		spot->writes += site->count;
		scene->writes += site->count;
		if (site->kind & KC2C_KIND(KC2C_LOCKED))
			spot->locked += site->count;
		spot->many_writers |= sites_are_strangers(site, spot->top_writer ?: site);
		if (!spot->top_writer || site->count > spot->top_writer->count)
			spot->top_writer = site;
		*vec_push(&scene->writers) = use;
	} else if (is_inferred(scene)) {
		*vec_push(&scene->readers) = use;
	}
	if (contended) {
		scene->contended += contended;
		if (!spot->top_victim || site->count > spot->top_victim->count)
			spot->top_victim = site;
		*vec_push(&scene->victims) = use;
	}
}

/* Where there is no type to say so, the code that uses it does. */
static bool is_lock(const struct profile *profile, const struct spot *spot)
{
	if (site_field(profile, spot->site)->flags & FIELD_LOCK)
		return true;
	return !site_object(profile, spot->site)->type && spot->in_locking > spot->samples / 2;
}

/* Two kernel objects that claim the same bytes owned them in turn, and never met. */
static bool in_turn(const struct profile *profile, const struct site *a, const struct site *b)
{
	const struct object *x = site_object(profile, a), *y = site_object(profile, b);

	return x != y && x->class > OBJECT_KERNEL && y->class > OBJECT_KERNEL &&
	       kc2c_is_kernel(x->start) && x->size && y->size &&
	       (x->start - y->start < y->size || y->start - x->start < x->size);
}

enum relation {
	APART,
	OVERLAPPING,
	UNCLEAR,
	NEVER_MET,
};

static enum relation relate(const struct scene *scene, const struct spot *a, const struct spot *b)
{
	const struct spot *low = a->start <= b->start ? a : b;
	const u32 gap = abs((int)a->start - (int)b->start);

	if (in_turn(scene->profile, a->site, b->site))
		return NEVER_MET;
	if (!gap || gap < low->width)
		return OVERLAPPING;
	if (low->width || a->site->object != b->site->object ||
	    site_field(scene->profile, a->site)->path != site_field(scene->profile, b->site)->path)
		return APART;
	/* An aligned scalar is no wider than its offset allows. */
	return gap < 1U << __ffs(low->start | sizeof(u64)) ? UNCLEAR : APART;
}

static u32 pair_flags(const struct spot *writer, const struct spot *victim)
{
	return (writer->site->object == victim->site->object ? PAIR_SAME_OBJECT : 0) |
	       (victim->writes > writer->writes / READ_MOSTLY ? PAIR_VICTIM_WRITTEN : 0) |
	       (writer->locked ? PAIR_WRITER_ATOMIC : 0) |
	       (victim->locked ? PAIR_VICTIM_ATOMIC : 0) |
	       (writer->many_writers ? PAIR_MANY_WRITERS : 0) |
	       (writer->is_lock ? PAIR_WRITER_LOCK : 0) | (victim->is_lock ? PAIR_VICTIM_LOCK : 0);
}

static void add_pair(struct scene *scene, const struct spot *writer, const struct spot *victim,
		     struct pair pair)
{
	u32 *index;

	if (!pair.count)
		return;
	index = map_slot(&scene->pair_index, (uintptr_t)writer,
			 (u64)vec_index(&scene->spots, victim) << 16 | pair.kind << 8 | pair.doubt);
	if (*index) {
		scene->pairs->items[*index - 1].count += pair.count;
		return;
	}
	pair.victim = victim->top_victim ?: victim->site;
	if (writer) {
		pair.writer = writer->top_writer;
		pair.flags = pair_flags(writer, victim);
	}
	*vec_push(scene->pairs) = pair;
	*index = scene->pairs->len;
}

static void blame(struct scene *scene, const struct spot *writer, const struct spot *victim,
		  enum sharing kind, u64 count)
{
	const struct pair pair = { .kind = kind, .count = count };

	/* The writer lost the time, but it is still its write that does the harm. */
	if (count && scene->against_reads)
		add_pair(scene, victim, writer, pair);
	else
		add_pair(scene, writer, victim, pair);
}

static void give_up(struct scene *scene, const struct spot *victim, enum doubt doubt, u64 count)
{
	add_pair(scene, NULL, victim,
		 (struct pair){ .kind = SHARING_UNKNOWN, .doubt = doubt, .count = count });
}

/* The writes of the others, as one victim sees them. */
struct evidence {
	u64 same; /* to its bytes */
	u64 beside; /* to other bytes */
	u64 unclear; /* of those, the ones that may yet be its own */
	u64 heaviest; /* to any one other spot */
	const struct spot *top_same;
	/* The most written data beside a lock, or contended lock beside data. */
	const struct spot *partner;
};

static bool lock_and_data(const struct spot *a, const struct spot *b)
{
	return a->is_lock != b->is_lock && (a->is_lock ? a : b)->many_writers;
}

static const struct spot *heavier(const struct spot *best, const struct spot *spot)
{
	return best && best->foreign >= spot->foreign ? best : spot;
}

static struct evidence weigh(const struct scene *scene, const struct spot *victim)
{
	struct evidence evidence = {};

	vec_for_each(spot, &scene->spots) {
		const enum relation relation = spot->foreign ? relate(scene, spot, victim) :
							       NEVER_MET;

		if (relation == OVERLAPPING) {
			evidence.same += spot->foreign;
			evidence.top_same = heavier(evidence.top_same, spot);
		} else if (relation != NEVER_MET) {
			evidence.beside += spot->foreign;
			evidence.heaviest = max(evidence.heaviest, spot->foreign);
			if (relation == UNCLEAR)
				evidence.unclear += spot->foreign;
			else if (lock_and_data(spot, victim))
				evidence.partner = heavier(evidence.partner, spot);
		}
	}
	return evidence;
}

static u64 scale(u64 value, u64 part, u64 whole)
{
	return whole ? (__uint128_t)value * part / whole : 0;
}

/* Why it would be rash to say that the bytes of @victim had not changed. */
static enum doubt doubt_false(const struct scene *scene, const struct spot *victim,
			      const struct evidence *evidence)
{
	if (scene->profile->meta.flags & PROFILE_NO_STORES)
		return DOUBT_NO_STORES;
	if (scene->other.writes > evidence->beside)
		return DOUBT_NO_ROOM;
	if (!evidence->beside)
		return scene->one_task ? DOUBT_ONE_TASK : DOUBT_NO_WRITER;
	if (evidence->heaviest < (is_inferred(scene) ? MIN_CONFIRMED : MIN_WRITES))
		return DOUBT_FEW_SAMPLES;
	/* Two actors that each write at an offset of their own have a variable each. */
	if (evidence->unclear > evidence->beside / 2 && (!victim->writes || victim->many_writers))
		return DOUBT_WIDTH;
	return DOUBT_NONE;
}

/* Shares @count among the other spots, by their writes. */
static void blame_neighbours(struct scene *scene, const struct spot *victim, u64 beside, u64 count)
{
	vec_for_each(spot, &scene->spots) {
		const enum relation relation = relate(scene, spot, victim);
		u64 part;

		if (relation == OVERLAPPING || relation == NEVER_MET)
			continue;
		part = scale(count, spot->foreign, beside);
		blame(scene, spot, victim,
		      lock_and_data(spot, victim) ? SHARING_LOCK : SHARING_FALSE, part);
		count -= part;
		beside -= spot->foreign;
	}
}

/*
 * Of @count misses on bytes that the others do write, those that come of a lock
 * and its data being neighbours. A waiter misses again whenever the holder
 * writes. The holder got the line with the lock, so it misses only because a
 * waiter took the line back.
 */
static u64 due_to_lock(const struct spot *victim, const struct evidence *evidence, u64 count)
{
	const struct spot *partner = evidence->partner;

	/* Data that is written atomically is not what the lock protects. */
	if (!partner || (victim->is_lock ? partner : victim)->locked)
		return 0;
	if (victim->is_lock)
		return scale(count, partner->foreign, partner->foreign + evidence->same);
	return partner->foreign >= evidence->same / TRUE_MARGIN ? count : 0;
}

/* @missed is all that the actor missed on this line. */
static void attribute_spot(struct scene *scene, const struct spot *victim, u64 missed)
{
	const struct evidence evidence = weigh(scene, victim);
	u64 needed = evidence.same ? victim->missed : 0;
	enum doubt doubt;
	u64 by_lock;

	/* One more, since a count of one or two may be low by chance. */
	if (evidence.same < evidence.heaviest / TRUE_MARGIN)
		needed = min(needed,
			     scale(missed, (evidence.same + 1) * TRUE_MARGIN, evidence.heaviest));
	by_lock = due_to_lock(victim, &evidence, needed);
	blame(scene, evidence.partner, victim, SHARING_LOCK, by_lock);
	blame(scene, evidence.top_same, victim, SHARING_TRUE, needed - by_lock);

	doubt = doubt_false(scene, victim, &evidence);
	if (doubt)
		give_up(scene, victim, doubt, victim->missed - needed);
	else
		blame_neighbours(scene, victim, evidence.beside, victim->missed - needed);
}

/* Real PMUs may see thousands of stores to a line and a handful of its misses. */
static bool is_too_thin(const struct scene *scene)
{
	if (is_inferred(scene) || scene->writes >= AMPLE_WRITES)
		return scene->contended < MIN_CONFIRMED;
	return scene->contended < MIN_CONTENDED;
}

/* Returns whether any of @uses is by a stranger to @actor. */
static bool count_foreign(struct scene *scene, const struct use *uses, u32 nr_uses,
			  const struct site *actor)
{
	bool any = false;

	for (u32 i = 0; i < nr_uses; i++) {
		if (!sites_are_strangers(uses[i].site, actor))
			continue;
		scene->spots.items[uses[i].spot].foreign += uses[i].site->count;
		any = true;
	}
	return any;
}

/* Returns the first use of the next actor. */
static const struct use *attribute_actor(struct scene *scene, const struct use *first)
{
	const struct use *end = scene->victims.items + scene->victims.len, *use;
	u64 missed = 0;

	vec_for_each(spot, &scene->spots) {
		spot->missed = 0;
		spot->foreign = 0;
	}
	for (use = first; use < end && !by_actor(use, first); use++) {
		const u64 contended = site_contended(use->site, scene->display);

		scene->spots.items[use->spot].missed += contended;
		missed += contended;
	}
	/* The software source also sees a lone writer wait for a line that readers took. */
	scene->against_reads =
		!count_foreign(scene, scene->writers.items, scene->writers.len, first->site) &&
		count_foreign(scene, scene->readers.items, scene->readers.len, first->site);

	vec_for_each(spot, &scene->spots) {
		if (is_too_thin(scene))
			give_up(scene, spot, DOUBT_FEW_SAMPLES, spot->missed);
		else if (scene->against_reads && !spot->writes)
			give_up(scene, spot, DOUBT_NO_WRITER, spot->missed);
		else if (spot->missed)
			attribute_spot(scene, spot, missed);
	}
	return use;
}

void sharing_attribute(const struct profile *profile, const struct span *span, enum display display,
		       struct pairs *pairs)
{
	struct scene scene = {
		.profile = profile,
		.display = display,
		.one_task = true,
		.pairs = pairs,
	};

	span_for_each(line, span) {
		counts_add_other(&scene.other, profile, line, display);
		line_for_each_site(site, profile, line)
			add_site(&scene, site, span_offset(profile, span, site));
	}
	vec_for_each(spot, &scene.spots)
		spot->is_lock = is_lock(profile, spot);

	vec_sort(&scene.victims, by_actor);
	for (u32 i = 0; i < scene.victims.len;)
		i = vec_index(&scene.victims, attribute_actor(&scene, &scene.victims.items[i]));

	map_free(&scene.pair_index);
	vec_free(&scene.spots);
	vec_free(&scene.writers);
	vec_free(&scene.readers);
	vec_free(&scene.victims);
}

static enum verdict decide(const u64 *split, u64 total, enum doubt doubt)
{
	const u64 avoidable = split[SHARING_FALSE] + split[SHARING_LOCK];
	const u64 unknown = split[SHARING_UNKNOWN];

	if (total - unknown < MIN_CONFIRMED || unknown > total / 2)
		return VERDICT_UNKNOWN;
	if (sharing_matters(split[SHARING_LOCK], total) &&
	    split[SHARING_LOCK] >= split[SHARING_FALSE])
		return VERDICT_LOCK;
	if (sharing_matters(avoidable, total) && sharing_matters(split[SHARING_TRUE], total))
		return VERDICT_MIXED;
	/* Without stores, the unknown part is just where false sharing would be. */
	if (unknown > total / 3 || (doubt == DOUBT_NO_STORES && sharing_matters(unknown, total)))
		return VERDICT_UNKNOWN;
	return avoidable > split[SHARING_TRUE] ? VERDICT_FALSE : VERDICT_TRUE;
}

struct judgement sharing_judge(const struct pair *pairs, u32 nr_pairs, u64 unplaced)
{
	struct judgement judgement = { .split[SHARING_UNKNOWN] = unplaced };
	u64 doubts[NR_DOUBTS] = { [DOUBT_NO_ROOM] = unplaced };
	u64 total = unplaced;

	for (u32 i = 0; i < nr_pairs; i++) {
		judgement.split[pairs[i].kind] += pairs[i].count;
		if (pairs[i].doubt)
			doubts[pairs[i].doubt] += pairs[i].count;
		total += pairs[i].count;
	}
	for (u32 doubt = 0; doubt < NR_DOUBTS; doubt++)
		if (doubts[doubt] > doubts[judgement.doubt])
			judgement.doubt = doubt;
	judgement.verdict = decide(judgement.split, total, judgement.doubt);
	if (judgement.verdict == VERDICT_UNKNOWN && !judgement.doubt)
		judgement.doubt = DOUBT_FEW_SAMPLES;
	return judgement;
}
