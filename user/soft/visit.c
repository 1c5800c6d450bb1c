// SPDX-License-Identifier: GPL-2.0
#include "soft/visit.h"

#include <sched.h>

#define MAX_ALONE 2
#define WORD_BUDGET 6
#define TURNS_BUDGET MAX_BUDGET
/*
 * Fewer returns, or slower, come of threads that take turns and of housekeeping,
 * that of our own waking included. They cost a CPU a few parts in ten thousand.
 */
#define MIN_RETURNS 4
#define MAX_RETURN_NS NSEC_PER_MSEC

static void queue(struct post *post, u32 offset, struct watch watch)
{
	watch.addr = post->line + offset;
	if (post->nr_queued < MAX_WATCHES)
		post->queue[post->nr_queued++] = watch;
}

/*
 * Reads can spend a budget before the first write comes, so writes get watches
 * of their own. The likeliest are kept alone: no other trap then slows the
 * writer, and emulators that miss atomics next to a watch for reads see them.
 */
static void plan_writes(struct post *post, const u8 order[LINE_WORDS], u32 written, u32 nr_alone)
{
	struct watch watch = { .len = WORD_SIZE, .budget = WORD_BUDGET, .only_writes = true };
	u32 spare = LINE_WORDS / 2;

	for (u32 i = LINE_WORDS; i--;) {
		watch.alone = nr_alone;
		if (written & 1U << order[i]) {
			queue(post, order[i] * WORD_SIZE, watch);
			nr_alone -= watch.alone;
			spare -= spare && !watch.alone;
		}
	}
	/* The slot for writes would be idle while the others do their round. */
	watch.alone = false;
	for (u32 i = LINE_WORDS; spare && i--;) {
		if (!(written & 1U << order[i])) {
			queue(post, order[i] * WORD_SIZE, watch);
			spare--;
		}
	}
}

/* Which words meet in an arming must vary, or some would always slow each other. */
static void plan_accesses(struct visit *visit, u32 written, u32 nr_alone)
{
	const struct watch watch = { .len = WORD_SIZE, .budget = WORD_BUDGET };
	const u32 first = random(), stride = random() | 1;
	u8 order[LINE_WORDS];

	for (u32 i = 0; i < LINE_WORDS; i++)
		order[i] = (first + i * stride) % LINE_WORDS;
	vec_for_each(post, &visit->posts) {
		plan_writes(post, order, written, nr_alone);
		for (u32 i = 0; i < LINE_WORDS; i++)
			queue(post, order[i] * WORD_SIZE, watch);
	}
}

/* The word that a post wrote, or else read, the most; LINE_WORDS if none. */
static u32 busiest_word(const struct visit *visit, const struct post *post, bool writes)
{
	double rates[LINE_WORDS + 1] = {};
	u32 best = LINE_WORDS;

	vec_for_each(hit, &visit->sightings.hits)
		if (hit->post == post->index && hit->access.writes == writes)
			rates[hit->word] += hit->rate;
	for (u32 word = 0; word < LINE_WORDS; word++)
		if (rates[word] > rates[best])
			best = word;
	return best;
}

static const struct post *busiest_writer(const struct visit *visit)
{
	double rates[MAX_WATCHED] = {};
	u32 best = 0;

	vec_for_each(hit, &visit->sightings.hits) {
		rates[hit->post] += hit->access.writes ? hit->rate : 0;
		if (rates[hit->post] > rates[best])
			best = hit->post;
	}
	return &visit->posts.items[best];
}

/*
 * A single watch for each post starts them all at nearly the same moment. The
 * first try sets writers against writers, and the second one against readers.
 */
static void plan_turns(struct visit *visit)
{
	const struct post *writer = busiest_writer(visit);

	vec_for_each(post, &visit->posts) {
		const u32 written = busiest_word(visit, post, true);
		const u32 read = busiest_word(visit, post, false);
		const bool writes = written != LINE_WORDS && (visit->stage == STAGE_TURNS ||
							      post == writer || read == LINE_WORDS);

		if (writes || read != LINE_WORDS)
			queue(post, (writes ? written : read) * WORD_SIZE,
			      (struct watch){ .len = WORD_SIZE,
					      .budget = TURNS_BUDGET,
					      .only_writes = writes });
	}
}

static bool is_vague(const struct hit *hit)
{
	return hit->access.size && !hit->access.placed;
}

/* A load into its own base register leaves only the watchpoint to say where it was. */
static void plan_bytes(struct visit *visit)
{
	u32 sizes[MAX_WATCHED][LINE_WORDS] = {};

	vec_for_each(hit, &visit->sightings.hits) {
		u32 *size = &sizes[hit->post][hit->word];

		if (is_vague(hit))
			*size = min_t(u32, *size ?: WORD_SIZE,
				      rounddown_pow_of_two(hit->access.size));
	}
	vec_for_each(post, &visit->posts) {
		for (u32 offset = 0; offset < LINE_SIZE; offset++) {
			const u32 size = sizes[post->index][offset / WORD_SIZE];

			if (size && offset % size == 0)
				queue(post, offset,
				      (struct watch){ .len = size, .budget = WORD_BUDGET });
		}
	}
}

static bool has_two_users(const struct visit *visit)
{
	const struct hit *first = visit->sightings.hits.items;
	bool two_cpus = false, two_tasks = false;

	vec_for_each(hit, &visit->sightings.hits) {
		two_cpus |= hit->cpu != first->cpu;
		two_tasks |= hit->tid != first->tid || !hit->tid;
	}
	return two_cpus && two_tasks;
}

static bool is_written(const struct visit *visit)
{
	vec_for_each(hit, &visit->sightings.hits)
		if (hit->access.writes)
			return true;
	return false;
}

/* Queues the watches of the next stage, which may have none. */
static void next_stage(struct visit *visit)
{
	const enum stage stage = visit->stage + 1;
	const bool contended = visit->finding == FOUND_CONTENDED;

	visit->stage = stage;
	if ((stage == STAGE_TURNS || stage == STAGE_TURNS_AGAIN) && is_written(visit) &&
	    has_two_users(visit)) {
		if (!contended && visit->sightings.trusted) {
			visit->finding = FOUND_STILL_SHARED;
		} else if (!contended) {
			visit->finding = FOUND_SHARED;
			plan_turns(visit);
		}
	} else if (stage == STAGE_BYTES && visit_is_contended(visit)) {
		plan_bytes(visit);
	} else {
		visit->stage = STAGE_DONE;
	}
}

static u64 line_in(const struct sightings *sightings, const struct shared_byte *byte, u32 pid)
{
	return sightings->shared && pid != sightings->pid ? memory_address_of(pid, byte) :
							    sightings->addr;
}

bool visit_begin(struct visit *visit, struct survey *survey, const struct candidate *line)
{
	struct sightings *sightings = &visit->sightings;
	struct casting casting = { line->users, line->nr_users, line->pid };
	struct watched chosen[MAX_WATCHED];
	struct shared_byte byte;
	u32 len;

	sightings->addr = line->addr;
	sightings->pid = line->pid;
	sightings->shared = line->pid && roster_has_others(&survey->roster, line->pid) &&
			    memory_find_shared(line->pid, line->addr, &byte);
	sightings->hits.len = 0;
	sightings->frames.len = 0;
	if (sightings->shared)
		casting.pid = 0;

	len = roster_choose(&survey->roster, &survey->scope, &casting, chosen);
	visit->posts.len = 0;
	for (u32 i = 0; i < len; i++) {
		const struct post post = {
			.watched = chosen[i],
			.index = visit->posts.len,
			.line = line_in(sightings, &byte, chosen[i].actor.pid),
		};

		if (post.line)
			*vec_push(&visit->posts) = post;
	}
	if (visit->posts.len < 2)
		visit->posts.len = 0;
	visit->stage = STAGE_ACCESSES;
	visit->finding = FOUND_NOTHING;
	visit->sightings.trusted = line->trust;
	plan_accesses(visit, line->written, line->nr_users > 1 ? MAX_ALONE : 0);
	return visit->posts.len;
}

static bool has_queued(struct visit *visit)
{
	vec_for_each(post, &visit->posts)
		if (post->nr_queued)
			return true;
	return false;
}

/*
 * The posts that we keep from running go first, since they spend nothing until
 * we sleep. The known users of the line are the first posts, and go last together.
 */
static void arm_posts(struct visit *visit)
{
	const u32 here = sched_getcpu();

	vec_for_each(post, &visit->posts)
		for (u32 slot = 0; slot < DEBUG_REGISTERS; slot++)
			if (post->watched.actor.cpu == here && post->aimed & 1U << slot)
				watchpoint_arm(post->watched.set, slot);
	for (u32 slot = 0; slot < DEBUG_REGISTERS; slot++)
		for (struct post *post = visit->posts.items + visit->posts.len;
		     post-- > visit->posts.items;)
			if (post->watched.actor.cpu != here && post->aimed & 1U << slot)
				watchpoint_arm(post->watched.set, slot);
}

bool visit_arm(struct visit *visit)
{
	while (!has_queued(visit)) {
		next_stage(visit);
		if (visit->stage == STAGE_DONE)
			return false;
	}
	vec_for_each(post, &visit->posts) {
		if (!post_aim(post)) {
			visit->finding = FOUND_REFUSED;
			return false;
		}
	}
	visit->armed_at = monotonic_ns();
	arm_posts(visit);
	return true;
}

static int by_time(const void *left, const void *right)
{
	return kc2c_cmp(((const struct hit *)left)->time, ((const struct hit *)right)->time);
}

static bool same_site(const struct hit *a, const struct hit *b)
{
	return a->post == b->post && a->word == b->word && a->access.ip == b->access.ip;
}

/* Each access must count once, by the watch that measures it best. */
static void reconcile(struct visit *visit, u32 first)
{
	struct hit *hits = visit->sightings.hits.items, *end = hits + visit->sightings.hits.len;

	for (struct hit *new = hits + first; new < end; new ++) {
		bool counts = visit->stage == STAGE_ACCESSES;

		for (struct hit *old = hits; old < hits + first; old++) {
			if (!same_site(old, new))
				continue;
			old->access.writes |= new->access.writes;
			new->access.writes |= old->access.writes;
			if ((visit->stage == STAGE_ACCESSES && new->filtered) ||
			    (visit->stage == STAGE_BYTES && is_vague(old))) {
				old->rate = 0;
				counts = true;
			} else if (visit->stage == STAGE_ACCESSES) {
				counts = false;
			}
		}
		if (!counts)
			new->rate = 0;
	}
}

/* Whether it does from the start to any point: a thread may be stopped at any time. */
static bool alternates(const struct hit *hits, u32 len, u64 armed_at)
{
	u32 returns = 0;

	for (u32 i = 0; i < len; i++) {
		returns += is_return(hits, len, i);
		if (returns >= MIN_RETURNS && hits[i].time - armed_at <= returns * MAX_RETURN_NS)
			return true;
	}
	return false;
}

void visit_collect(struct visit *visit, struct survey *survey)
{
	struct sightings *sightings = &visit->sightings;
	const u32 first = sightings->hits.len;
	const u64 now = monotonic_ns();
	u32 len;

	vec_for_each(post, &visit->posts)
		watchpoints_disarm(post->watched.set);
	visit->traps = 0;
	vec_for_each(post, &visit->posts) {
		post_collect(post, survey, sightings, now);
		visit->traps = max(visit->traps, post->traps);
	}
	len = sightings->hits.len - first;
	if (!len)
		return;

	qsort(sightings->hits.items + first, len, sizeof(struct hit), by_time);
	if (alternates(sightings->hits.items + first, len, visit->armed_at))
		visit->finding = FOUND_CONTENDED;
	reconcile(visit, first);
}

void visit_free(struct visit *visit)
{
	vec_free(&visit->posts);
	vec_free(&visit->sightings.hits);
	vec_free(&visit->sightings.frames);
}
