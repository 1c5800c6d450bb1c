/* SPDX-License-Identifier: GPL-2.0 */
/* From the traps on one line to whether it is contended, and at what cost. */
#ifndef KC2C_SOFT_ESTIMATE_H
#define KC2C_SOFT_ESTIMATE_H

#include "soft/access.h"

/* The CPU time that one inferred sample, a point, stands for. */
#define POINT_NS 50000

/* A trap, explained. */
struct hit {
	struct access access;
	u64 time;
	u64 phys; /* of the line, or 0 */
	u32 pid;
	u32 tid;
	u32 cpu;
	u32 first_frame;
	u32 nr_frames;
	u8 post; /* who was watched: the hits of one post never contend */
	u8 word;
	bool filtered; /* seen by a watch for writes alone */
	double rate; /* the accesses a second that it stands for */
	double misses; /* those of them that find the line taken */
};

/*
 * Whether with hits[@back] the line came back to a CPU, having been with another
 * task on another CPU, with a write along the way. @hits are in time order.
 */
bool is_return(const struct hit *hits, u32 len, u32 back);

/* One slot's part in an arming. */
struct exposure {
	u64 ns; /* until its budget was spent, or it was disarmed */
	u32 traps; /* its own */
	u32 all_traps; /* of all slots of its post, meanwhile */
	bool spent;
};

/* The accesses a second that each trap stands for, were there no traps to slow them. */
double rate_per_trap(const struct exposure *exposure, u64 trap_ns);

/* Sets the misses of each hit from the rates of all. */
void estimate_misses(struct hit *hits, u32 len);

/* What is known of a line's cost since its last visit. */
struct interval {
	u64 ns;
	u64 stalled_ns; /* by the timer */
	u64 trap_ns; /* what a trap costs on this machine */
};

/* The points that @hits, with their misses set, earn for their line. */
double estimate_points(const struct hit *hits, u32 len, const struct interval *interval);

#endif
