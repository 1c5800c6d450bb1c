/* SPDX-License-Identifier: GPL-2.0 */
/* The actors that were running lately, and the watchpoints that we hold on some of them. */
#ifndef KC2C_SOFT_ROSTER_H
#define KC2C_SOFT_ROSTER_H

#include "soft/watchpoints.h"
#include "util/map.h"

/* Arming is serial: with more than this, the first would be spent before the last began. */
#define MAX_WATCHED 16

struct actor {
	u32 id; /* see actor_of() */
	u32 pid; /* that ran last */
	u32 cpu; /* where it did */
	u64 seen;
	s64 rank; /* while choosing */
};

struct roster {
	VEC(struct actor) actors;
	struct map index;
	struct watchpoints sets[MAX_WATCHED];
	u64 lease_end;
	u32 refusals; /* of debug registers */
	int refusal; /* the last errno */
};

void roster_init(struct roster *roster, const struct scope *scope);
void roster_free(struct roster *roster);

void roster_saw(struct roster *roster, const struct scope *scope, const struct event *tick);

/* Whether any process but @pid ran lately. */
bool roster_has_others(const struct roster *roster, u32 pid);

struct watched {
	struct actor actor;
	struct watchpoints *set;
};

/* Which actors to watch. Threads of other processes than @pid count only if @pid is 0. */
struct casting {
	const u32 *favourites;
	u32 nr_favourites;
	u32 pid;
};

/* Returns how many it chose: none if there are not two. They last until the next call. */
u32 roster_choose(struct roster *roster, const struct scope *scope, const struct casting *casting,
		  struct watched chosen[MAX_WATCHED]);

/* Gives back debug registers that we have held for long. Not during a visit. */
void roster_expire(struct roster *roster, const struct scope *scope, u64 now);

#endif
