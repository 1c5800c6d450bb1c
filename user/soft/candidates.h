/* SPDX-License-Identifier: GPL-2.0 */
/* The lines that are worth watching, and the order in which they get their turn. */
#ifndef KC2C_SOFT_CANDIDATES_H
#define KC2C_SOFT_CANDIDATES_H

#include "soft/access.h"

#define MAX_USERS 8

enum finding {
	FOUND_ALONE, /* there was no second actor to watch */
	FOUND_NOTHING, /* one user, or no writer */
	FOUND_SHARED, /* both, but they were not seen to alternate */
	FOUND_STILL_SHARED, /* the same, but they did not long ago */
	FOUND_CONTENDED,
	FOUND_REFUSED, /* the kernel will not have it watched */
};

struct candidate {
	u64 addr;
	u32 pid; /* 0 for a kernel address */
	u32 users[MAX_USERS]; /* the actors that were last seen on it */
	u32 nr_users;
	u32 quiet_visits; /* in a row */
	u32 trust; /* visits for which it may still be taken as contended without proof */
	u8 written; /* a bit for each word that code was seen to write */
	bool visited;
	bool refused;
	/* Since its last visit, or its first nomination: */
	u64 since;
	u32 votes;
	u32 stalls;
};

/* Of fixed size: a new line takes the place of the least promising. */
struct candidates;

struct candidates *candidates_create(void);
void candidates_destroy(struct candidates *candidates);

/* The candidate of an address that @pid used, or NULL. */
struct candidate *candidates_find(struct candidates *candidates, u32 pid, u64 addr);

void candidates_nominate(struct candidates *candidates, const struct guess *guess,
			 const struct event *event, u32 actor);

/* The line whose turn it is, or NULL. */
struct candidate *candidates_next(struct candidates *candidates, u64 now);

/* Whether a line that two actors stalled on, @stalls times or more, has yet to be visited. */
bool candidates_overdue(const struct candidates *candidates, u64 stalls);

void candidate_add_user(struct candidate *line, u32 actor);
void candidate_visited(struct candidate *line, enum finding finding, u64 now);

#endif
