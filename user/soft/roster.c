// SPDX-License-Identifier: GPL-2.0
#include "soft/roster.h"

/* Opening anew is how we learn that a debugger took the register that we left. */
#define THREAD_LEASE_NS (500 * NSEC_PER_MSEC)
/* On a CPU, that takes a grace period. */
#define CPU_LEASE_NS (4 * NSEC_PER_SEC)
/* Actors that ran within this long of each other take turns at being watched. */
#define SHUFFLE_NS (20 * NSEC_PER_MSEC)
#define FAVOUR_NS (100 * NSEC_PER_MSEC)
#define FORGET_NS (2 * NSEC_PER_SEC)

static struct actor *find_actor(struct roster *roster, u32 id)
{
	u32 *slot = map_slot(&roster->index, id, 0);

	if (!*slot) {
		vec_push(&roster->actors)->id = id;
		*slot = roster->actors.len;
	}
	return &roster->actors.items[*slot - 1];
}

void roster_init(struct roster *roster, const struct scope *scope)
{
	/* A CPU can write from an interrupt, and never be seen by the timer. */
	if (!scope->by_task)
		cpus_for_each(cpu, &scope->cpus)
			find_actor(roster, cpu)->cpu = cpu;
}

void roster_free(struct roster *roster)
{
	for (u32 i = 0; i < MAX_WATCHED; i++)
		watchpoints_close(&roster->sets[i]);
	vec_free(&roster->actors);
	map_free(&roster->index);
}

void roster_saw(struct roster *roster, const struct scope *scope, const struct event *tick)
{
	struct actor *actor = find_actor(roster, actor_of(scope, tick));

	actor->pid = tick->pid;
	actor->cpu = tick->cpu;
	actor->seen = max(actor->seen, tick->time);
}

bool roster_has_others(const struct roster *roster, u32 pid)
{
	vec_for_each(actor, &roster->actors)
		if (actor->seen && actor->pid != pid)
			return true;
	return false;
}

static s64 rank_of(const struct actor *actor, const struct scope *scope,
		   const struct casting *casting, u64 now)
{
	/* Idle CPUs all rank alike, so that each gets its turn. */
	const u64 seen = max_t(s64, actor->seen, now - FORGET_NS);
	s64 rank = seen + random() % SHUFFLE_NS;

	if (scope->by_task && casting->pid && actor->pid != casting->pid)
		return 0;
	for (u32 i = 0; i < casting->nr_favourites; i++)
		if (casting->favourites[i] == actor->id)
			rank += FAVOUR_NS;
	return rank;
}

static int by_rank(const void *left, const void *right)
{
	return kc2c_cmp(((const struct actor *)right)->rank, ((const struct actor *)left)->rank);
}

static struct watchpoints *find_set(struct roster *roster, u32 actor)
{
	for (struct watchpoints *set = roster->sets; set < roster->sets + MAX_WATCHED; set++)
		if (set->len && set->actor == actor)
			return set;
	return NULL;
}

/* There are as many sets as can be chosen, so one is always left. */
static struct watchpoints *spare_set(struct roster *roster, const struct watched *chosen, u32 len)
{
	struct watchpoints *spare = NULL;

	for (struct watchpoints *set = roster->sets; set < roster->sets + MAX_WATCHED; set++) {
		u32 i = 0;

		while (i < len && chosen[i].set != set)
			i++;
		if (i == len && (!spare || !set->len))
			spare = set;
	}
	return spare;
}

static void open_sets(struct roster *roster, const struct scope *scope, struct watched *chosen,
		      u32 len)
{
	for (struct watched *one = chosen; one < chosen + len; one++) {
		int err;

		if (one->set)
			continue;
		one->set = spare_set(roster, chosen, len);
		watchpoints_close(one->set);
		err = watchpoints_open(one->set, scope, one->actor.id);
		if (err == -ESRCH) {
			find_actor(roster, one->actor.id)->seen = 0;
		} else if (err) {
			roster->refusals++;
			roster->refusal = -err;
		}
	}
}

u32 roster_choose(struct roster *roster, const struct scope *scope, const struct casting *casting,
		  struct watched chosen[MAX_WATCHED])
{
	const u64 now = monotonic_ns();
	VEC(struct actor) ranked = {};
	u32 len, kept = 0;

	vec_for_each(actor, &roster->actors) {
		actor->rank = rank_of(actor, scope, casting, now);
		if (actor->rank && (actor->seen || !scope->by_task))
			*vec_push(&ranked) = *actor;
	}
	vec_sort(&ranked, by_rank);
	len = ranked.len < 2 ? 0 : min_t(u32, ranked.len, MAX_WATCHED);
	for (u32 i = 0; i < len; i++)
		chosen[i] = (struct watched){ ranked.items[i],
					      find_set(roster, ranked.items[i].id) };
	vec_free(&ranked);

	open_sets(roster, scope, chosen, len);
	for (u32 i = 0; i < len; i++)
		if (chosen[i].set->len)
			chosen[kept++] = chosen[i];
	return kept < 2 ? 0 : kept;
}

static void forget_threads(struct roster *roster, u64 now)
{
	u32 kept = 0;

	vec_for_each(actor, &roster->actors)
		if (actor->seen + FORGET_NS > now)
			roster->actors.items[kept++] = *actor;
	if (kept == roster->actors.len)
		return;
	roster->actors.len = kept;
	map_free(&roster->index);
	vec_for_each(actor, &roster->actors)
		*map_slot(&roster->index, actor->id, 0) = vec_index(&roster->actors, actor) + 1;
}

void roster_expire(struct roster *roster, const struct scope *scope, u64 now)
{
	if (now < roster->lease_end)
		return;
	roster->lease_end = now + (scope->by_task ? THREAD_LEASE_NS : CPU_LEASE_NS);
	for (u32 i = 0; i < MAX_WATCHED; i++)
		watchpoints_close(&roster->sets[i]);
	if (scope->by_task)
		forget_threads(roster, now);
}
