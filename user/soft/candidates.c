// SPDX-License-Identifier: GPL-2.0
#include "soft/candidates.h"

#define SET_BITS 8
#define WAYS 8

/* A stall says more than a mention does. One of either could be any cache miss. */
#define STALL_VOTES 4
#define MIN_VOTES (STALL_VOTES + 1)
#define MAX_BACKOFF 4
#define REST_NS (500 * NSEC_PER_MSEC)
#define TRUSTED_VISITS 3

struct candidates {
	struct candidate lines[WAYS << SET_BITS];
};

struct candidates *candidates_create(void)
{
	return xcalloc(1, sizeof(struct candidates));
}

void candidates_destroy(struct candidates *candidates)
{
	free(candidates);
}

static struct candidate key_of(u32 pid, u64 addr)
{
	return (struct candidate){
		.addr = line_of(addr),
		.pid = kc2c_is_kernel(addr) ? 0 : pid,
	};
}

static struct candidate *set_of(struct candidates *candidates, const struct candidate *key)
{
	return &candidates->lines[(kc2c_hash(key->pid, key->addr) >> (64 - SET_BITS)) * WAYS];
}

struct candidate *candidates_find(struct candidates *candidates, u32 pid, u64 addr)
{
	const struct candidate key = key_of(pid, addr);
	struct candidate *set = set_of(candidates, &key);

	for (u32 i = 0; i < WAYS; i++)
		if (set[i].addr == key.addr && set[i].pid == key.pid)
			return &set[i];
	return NULL;
}

/* How likely a visit is to find something, in no particular unit. */
static double promise(const struct candidate *line)
{
	double odds = line->nr_users < 2 ? 1 : line->written ? 64 : 4;

	if (line->trust)
		return 128;
	if (!line->visited)
		odds *= 8;
	return odds / (1U << 3 * min_t(u32, line->quiet_visits, MAX_BACKOFF));
}

/* What we would lose by forgetting it. */
static double worth(const struct candidate *line, u64 now)
{
	const u64 age = max_t(s64, now - line->since, 0) + NSEC_PER_SEC;

	if (!line->addr)
		return 0;
	return (line->votes + 1.0) * (line->trust ? 256 : line->visited ? 8 : 1) / age;
}

static struct candidate *make_room(struct candidates *candidates, const struct event *event,
				   u64 addr)
{
	const struct candidate key = key_of(event->pid, addr);
	struct candidate *set = set_of(candidates, &key), *least = set;

	for (u32 i = 1; i < WAYS; i++)
		if (worth(&set[i], event->time) < worth(least, event->time))
			least = &set[i];
	*least = key;
	least->since = event->time;
	return least;
}

void candidate_add_user(struct candidate *line, u32 actor)
{
	u32 i = 0;

	while (i < line->nr_users && line->users[i] != actor)
		i++;
	if (i == line->nr_users && i < MAX_USERS)
		line->nr_users++;
	memmove(line->users + 1, line->users, min_t(u32, i, MAX_USERS - 1) * sizeof(actor));
	line->users[0] = actor;
}

void candidates_nominate(struct candidates *candidates, const struct guess *guess,
			 const struct event *event, u32 actor)
{
	struct candidate *line = candidates_find(candidates, event->pid, guess->addr) ?:
					 make_room(candidates, event, guess->addr);

	candidate_add_user(line, actor);
	line->votes += guess->stalled ? STALL_VOTES : 1;
	line->stalls += guess->stalled;
	line->written |= guess->written;
}

/*
 * Votes and waiting both grow with time, so a line's turns come at the square
 * root of its rate of votes and its promise: a hot line cannot starve the rest.
 */
struct candidate *candidates_next(struct candidates *candidates, u64 now)
{
	struct candidate *best = NULL;
	double best_claim = 0;

	for (size_t i = 0; i < ARRAY_SIZE(candidates->lines); i++) {
		struct candidate *line = &candidates->lines[i];
		double claim;

		if (!line->votes || line->refused ||
		    (line->votes < MIN_VOTES && line->nr_users < 2))
			continue;
		/* A program with nothing to find is left in peace for most of the time. */
		if (line->quiet_visits > 1 &&
		    now - line->since < REST_NS * min_t(u32, line->quiet_visits, MAX_BACKOFF))
			continue;
		claim = promise(line) * line->votes * (s64)(now - line->since);
		if (claim > best_claim) {
			best = line;
			best_claim = claim;
		}
	}
	return best;
}

bool candidates_overdue(const struct candidates *candidates, u64 stalls)
{
	for (size_t i = 0; i < ARRAY_SIZE(candidates->lines); i++) {
		const struct candidate *line = &candidates->lines[i];

		if (!line->visited && line->nr_users > 1 && line->stalls >= stalls)
			return true;
	}
	return false;
}

/* A line that is shared but calm may only have been seen at a bad moment. */
static u32 quiet_after(const struct candidate *line, enum finding finding)
{
	if (line->trust)
		return 0;
	return finding == FOUND_NOTHING ? line->quiet_visits + 1 : 1;
}

void candidate_visited(struct candidate *line, enum finding finding, u64 now)
{
	line->refused = finding == FOUND_REFUSED;
	if (finding != FOUND_ALONE) {
		line->visited = true;
		line->trust = finding == FOUND_CONTENDED ? TRUSTED_VISITS :
							   line->trust - !!line->trust;
		line->quiet_visits = quiet_after(line, finding);
	}
	line->since = now;
	line->votes = 0;
	line->stalls = 0;
}
