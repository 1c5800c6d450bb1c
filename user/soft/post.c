// SPDX-License-Identifier: GPL-2.0
#include "soft/post.h"

#define MAX_TRAPS (DEBUG_REGISTERS * MAX_BUDGET)

/* The slot that is aimed at @addr, or DEBUG_REGISTERS. A trap names no more than that. */
static u32 slot_at(const struct post *post, u64 addr)
{
	for (u32 slots = post->aimed; slots; slots &= slots - 1)
		if (post->watched.set->slots[__ffs(slots)].addr == addr)
			return __ffs(slots);
	return DEBUG_REGISTERS;
}

static bool take_watch(struct post *post, u32 slot, struct watch *watch)
{
	for (u32 i = 0; i < post->nr_queued; i++) {
		*watch = post->queue[i];
		if (slot_at(post, watch->addr) == DEBUG_REGISTERS &&
		    (watch->only_writes == (slot == WRITE_SLOT) || post->watched.set->len == 1)) {
			post->nr_queued--;
			memmove(post->queue + i, post->queue + i + 1,
				(post->nr_queued - i) * sizeof(*watch));
			return true;
		}
	}
	return false;
}

bool post_aim(struct post *post)
{
	struct watch watch;

	for (u32 slot = 0; slot < post->watched.set->len; slot++) {
		int err;

		if (!take_watch(post, slot, &watch))
			continue;
		err = watchpoint_aim(post->watched.set, slot, &watch);
		if (err) {
			post->nr_queued = 0;
			return err != -EINVAL;
		}
		post->aimed |= 1U << slot;
		if (watch.alone)
			break;
	}
	return true;
}

/* The traps of one arming of one post, ours or not. */
struct tally {
	u64 times[MAX_TRAPS];
	u32 len;
	u32 traps[DEBUG_REGISTERS];
	u64 last[DEBUG_REGISTERS];
	u8 slot_of_hit[MAX_TRAPS];
};

static void count_trap(struct tally *tally, struct survey *survey, u32 slot, u64 time)
{
	const u64 gap = time - tally->last[slot];

	if (tally->traps[slot] && gap && (gap < survey->trap_ns || !survey->trap_ns))
		survey->trap_ns = gap;
	tally->traps[slot]++;
	tally->last[slot] = time;
	tally->times[tally->len++] = time;
}

/* A CPU's watchpoint fires in every process, on whatever it has at that address. */
static bool is_on_line(const struct post *post, const struct sightings *sightings,
		       const struct event *trap)
{
	return !sightings->pid ||
	       trap->pid == (sightings->shared ? post->watched.actor.pid : sightings->pid);
}

static bool is_known(const struct sightings *sightings, const struct hit *hit)
{
	vec_for_each(other, &sightings->hits)
		if (other->access.ip == hit->access.ip && other->post == hit->post)
			return true;
	return false;
}

static void add_hit(const struct post *post, struct survey *survey, struct sightings *sightings,
		    const struct event *trap, const struct watchpoint *point)
{
	const struct passage *passage = survey_passage(survey, trap);
	struct hit hit = {
		.access = explain_trap(passage, trap, point->len),
		.time = trap->time,
		.phys = line_of(trap->phys),
		.pid = trap->pid,
		.tid = trap->tid,
		.cpu = trap->cpu,
		.first_frame = sightings->frames.len,
		.nr_frames = trap->nr_frames,
		.post = post->index,
		.word = word_of(trap->addr),
		.filtered = point->only_writes,
	};
	struct access *access = &hit.access;
	const u64 end = min(access->addr + access->size, post->line + LINE_SIZE);

	access->addr = max(access->addr, post->line);
	access->size = end - access->addr;
	access->writes |= point->only_writes;
	access->placed |= access->size >= point->len;

	/* Traps reach where the timer cannot: into code that runs with interrupts off. */
	if (sightings->trusted && kc2c_is_kernel(trap->ip) && !is_known(sightings, &hit))
		survey_nominate(survey, passage, trap, false);
	*vec_push(&sightings->hits) = hit;
	vec_append(&sightings->frames, trap->frames, trap->nr_frames);
}

static struct exposure exposure_of(const struct watchpoint *point, const struct tally *tally,
				   u32 slot, u64 disarmed_at)
{
	const bool spent = tally->traps[slot] >= point->budget;
	const u64 end = spent ? tally->last[slot] : disarmed_at;
	struct exposure exposure = { end - point->armed_at, tally->traps[slot], .spent = spent };

	for (u32 i = 0; i < tally->len; i++)
		exposure.all_traps += tally->times[i] >= point->armed_at && tally->times[i] <= end;
	return exposure;
}

static void set_rates(const struct post *post, const struct tally *tally, struct hit *hits, u32 len,
		      const struct survey *survey, u64 disarmed_at)
{
	for (u32 slot = 0; slot < post->watched.set->len; slot++) {
		const struct watchpoint *point = &post->watched.set->slots[slot];
		const struct exposure exposure = exposure_of(point, tally, slot, disarmed_at);

		/* A wide access trips the watch of each part that it covers. */
		for (u32 i = 0; i < len; i++) {
			const u32 parts = max(hits[i].access.size / point->len, 1U);

			if (tally->slot_of_hit[i] == slot)
				hits[i].rate = rate_per_trap(&exposure, survey->trap_ns) / parts;
		}
	}
}

void post_collect(struct post *post, struct survey *survey, struct sightings *sightings,
		  u64 disarmed_at)
{
	struct watchpoints *set = post->watched.set;
	const u32 first = sightings->hits.len;
	struct tally tally = {};
	struct event trap;

	while (event_next(&set->ring, &set->attr, &trap, &survey->lost)) {
		const u32 slot = slot_at(post, trap.addr);

		/* With interrupts off, a spent watchpoint traps on until they are back. */
		if (slot == DEBUG_REGISTERS || trap.time < set->slots[slot].armed_at ||
		    tally.len == MAX_TRAPS)
			continue;
		count_trap(&tally, survey, slot, trap.time);
		if (scope_covers(&survey->scope, &trap) && is_on_line(post, sightings, &trap)) {
			tally.slot_of_hit[sightings->hits.len - first] = slot;
			add_hit(post, survey, sightings, &trap, &set->slots[slot]);
		}
	}
	if (tally.len)
		set_rates(post, &tally, sightings->hits.items + first, sightings->hits.len - first,
			  survey, disarmed_at);
	post->traps = tally.len;
	post->aimed = 0;
}
