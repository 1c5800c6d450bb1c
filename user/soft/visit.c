// SPDX-License-Identifier: GPL-2.0
#include "soft/visit.h"

#include <sched.h>

#define WORD_BUDGET 6
#define TURNS_BUDGET MAX_BUDGET
/* One return may be two threads that took turns once. */
#define MIN_RETURNS 2
#define MIN_STALLS 8
#define FILTER_EVERY_NS NSEC_PER_SEC

static void queue(struct post *post, u32 offset, struct watch watch)
{
	watch.addr = post->line + offset;
	if (post->nr_queued < MAX_WATCHES)
		post->queue[post->nr_queued++] = watch;
}

/* Which words meet in an arming must vary, or some would always slow each other. */
static void plan_accesses(struct visit *visit)
{
	const u32 first = random(), stride = random() | 1;

	vec_for_each(post, &visit->posts)
		for (u32 i = 0; i < LINE_WORDS; i++)
			queue(post, (first + i * stride) % LINE_WORDS * WORD_SIZE,
			      (struct watch){ .len = WORD_SIZE, .budget = WORD_BUDGET });
}

/* What one post did to the words of the line. */
struct usage {
	double accesses[LINE_WORDS];
	double writes[LINE_WORDS];
	u32 used; /* these three have a bit for each word */
	u32 written;
	u32 undecoded;
};

static struct usage usage_of(const struct visit *visit, const struct post *post)
{
	struct usage usage = {};

	vec_for_each(hit, &visit->sightings.hits) {
		if (hit->post != post->index)
			continue;
		usage.accesses[hit->word] += hit->rate;
		usage.writes[hit->word] += hit->access.writes ? hit->rate : 0;
		usage.used |= 1U << hit->word;
		usage.written |= hit->access.writes << hit->word;
		usage.undecoded |= !hit->access.size << hit->word;
	}
	return usage;
}

static u32 busiest(const double rates[LINE_WORDS])
{
	u32 best = 0;

	for (u32 word = 1; word < LINE_WORDS; word++)
		if (rates[word] > rates[best])
			best = word;
	return best;
}

static void plan_writes(struct visit *visit)
{
	vec_for_each(post, &visit->posts) {
		const struct usage usage = usage_of(visit, post);
		const u32 unsure = (post->spent_words & usage.used & ~usage.written) |
				   usage.undecoded;

		visit->filtered |= unsure;
		for (u32 words = unsure; words; words &= words - 1)
			queue(post, __ffs(words) * WORD_SIZE,
			      (struct watch){ .len = WORD_SIZE,
					      .budget = WORD_BUDGET,
					      .only_writes = true });
	}
}

/* A single watch for each post starts them all at nearly the same moment. */
static void plan_turns(struct visit *visit)
{
	struct watch watch = { .len = WORD_SIZE, .budget = TURNS_BUDGET };
	const struct post *writer = NULL;
	double most = 0;

	vec_for_each(post, &visit->posts) {
		const struct usage usage = usage_of(visit, post);

		if (usage.writes[busiest(usage.writes)] > most) {
			most = usage.writes[busiest(usage.writes)];
			writer = post;
		}
	}
	vec_for_each(post, &visit->posts) {
		const struct usage usage = usage_of(visit, post);

		watch.only_writes = post == writer && visit->filtered;
		if (usage.used)
			queue(post,
			      busiest(post == writer ? usage.writes : usage.accesses) * WORD_SIZE,
			      watch);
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
	if (stage == STAGE_WRITES && has_two_users(visit)) {
		if (visit->may_filter)
			plan_writes(visit);
	} else if ((stage == STAGE_TURNS || stage == STAGE_TURNS_AGAIN) && is_written(visit)) {
		if (!contended && visit->trusted) {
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

/*
 * To change the type of a CPU's watchpoint, the kernel waits for a grace period,
 * which is slow and is contention of our own making. Where the code tells reads
 * from writes, only a line that stalls is worth it, and not often.
 */
static bool may_filter(struct survey *survey, const struct candidate *line)
{
	const u64 now = monotonic_ns();

	if (survey->scope.by_task || (!line->pid && !survey->kcore))
		return true;
	if (line->stalls < MIN_STALLS || now < survey->next_filter)
		return false;
	survey->next_filter = now + FILTER_EVERY_NS;
	return true;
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
	visit->trusted = line->trust;
	visit->may_filter = may_filter(survey, line);
	visit->filtered = false;
	plan_accesses(visit);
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
		for (u32 slot = 0; post->watched.actor.cpu == here && slot < post->nr_aimed; slot++)
			watchpoint_arm(post->watched.set, slot);
	for (u32 slot = 0; slot < DEBUG_REGISTERS; slot++)
		for (struct post *post = visit->posts.items + visit->posts.len;
		     post-- > visit->posts.items;)
			if (post->watched.actor.cpu != here && slot < post->nr_aimed)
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

/* Each access must count once, from the stage that measures it best. */
static void reconcile(struct visit *visit, u32 first)
{
	struct hit *hits = visit->sightings.hits.items, *end = hits + visit->sightings.hits.len;

	for (struct hit *new = hits + first; new < end; new ++) {
		bool replaces = visit->stage == STAGE_WRITES;

		for (struct hit *old = hits; old < hits + first; old++) {
			if (!same_site(old, new))
				continue;
			old->access.writes |= new->access.writes;
			if (visit->stage == STAGE_WRITES ||
			    (visit->stage == STAGE_BYTES && is_vague(old))) {
				old->rate = 0;
				replaces = true;
			}
		}
		if (!replaces)
			new->rate = 0;
	}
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
	if (count_returns(sightings->hits.items + first, len) >= MIN_RETURNS)
		visit->finding = FOUND_CONTENDED;
	if (visit->stage != STAGE_ACCESSES)
		reconcile(visit, first);
}

void visit_free(struct visit *visit)
{
	vec_free(&visit->posts);
	vec_free(&visit->sightings.hits);
	vec_free(&visit->sightings.frames);
}
