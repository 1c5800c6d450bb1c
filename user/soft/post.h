/* SPDX-License-Identifier: GPL-2.0 */
/* One actor's part in a visit: the watches that it has yet to keep, and their traps. */
#ifndef KC2C_SOFT_POST_H
#define KC2C_SOFT_POST_H

#include "soft/estimate.h"
#include "soft/survey.h"

#define MAX_WATCHES 16

/* The line under watch, and all that has been seen of it. */
struct sightings {
	u64 addr;
	u32 pid; /* whose address that is, or 0 */
	bool shared; /* other processes may map it */
	bool trusted; /* it was proved contended not long ago */
	VEC(struct hit) hits;
	VEC(u64) frames;
};

struct post {
	struct watched watched;
	u32 index;
	u64 line; /* the address at which its process has the line */
	struct watch queue[MAX_WATCHES];
	u32 nr_queued;
	u32 aimed; /* a bit for each slot */
	u32 traps; /* in the last arming */
};

/* Aims as many queued watches as there are slots. False if the kernel refuses the line. */
bool post_aim(struct post *post);

/* Adds the traps of a disarmed post to @sightings, with their rates. */
void post_collect(struct post *post, struct survey *survey, struct sightings *sightings,
		  u64 disarmed_at);

#endif
