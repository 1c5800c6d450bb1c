// SPDX-License-Identifier: GPL-2.0
/*
 * A trap takes a hundred times as long as a miss, so the order of the traps
 * shows that a line moves but not how often it would have. That comes from the
 * rate of each CPU's accesses, and, where traps cannot keep up, from the timer.
 */
#include "soft/estimate.h"

#include <math.h>

/* The price of a miss that the timer did not see, and its least share of a trap's. */
#define MISS_NS 100.0
#define MISSES_PER_TRAP 64

/* The time between traps is known to about this part of a trap. */
#define TRAP_NOISE 0.25

/* Every CPU's idle task has the id 0. */
static bool same_task(const struct hit *a, const struct hit *b)
{
	return a->tid && a->tid == b->tid;
}

bool is_return(const struct hit *hits, u32 len, u32 back)
{
	const u32 cpu = hits[back].cpu;
	bool stranger = false, written = false;
	u32 left = back;

	while (left && hits[left - 1].cpu != cpu)
		left--;
	if (!left || left == back)
		return false;

	for (u32 i = left; i < back; i++) {
		if (!same_task(&hits[i], &hits[left - 1]) && !same_task(&hits[i], &hits[back])) {
			stranger = true;
			written |= hits[i].access.writes;
		}
	}
	for (u32 i = back; i < len && hits[i].cpu == cpu; i++)
		written |= hits[i].access.writes;
	return stranger && written;
}

double rate_per_trap(const struct exposure *exposure, u64 trap_ns)
{
	const double traps = exposure->traps;
	const double running_ns = fmax((double)exposure->ns - (double)exposure->all_traps * trap_ns,
				       traps * trap_ns * TRAP_NOISE);

	/* A watch that ends on a trap has seen one more than its time would bring. */
	return (traps - exposure->spent) / traps * NSEC_PER_SEC / fmax(running_ns, 1);
}

struct rates {
	double accesses;
	double writes;
};

static void add_rate(struct rates *rates, const struct hit *hit)
{
	rates->accesses += hit->rate;
	rates->writes += hit->access.writes ? hit->rate : 0;
}

static double chance(double others, double own)
{
	return others < own ? fmax(others, 0) / own : 1;
}

/*
 * A read misses no more often than the others write. A write misses then too,
 * and also when another has read the line since the last one.
 */
void estimate_misses(struct hit *hits, u32 len)
{
	struct rates posts[UINT8_MAX + 1] = {}, all = {};

	for (u32 i = 0; i < len; i++) {
		add_rate(&posts[hits[i].post], &hits[i]);
		add_rate(&all, &hits[i]);
	}
	for (struct hit *hit = hits; hit < hits + len; hit++) {
		const struct rates *own = &posts[hit->post];

		hit->misses = hit->rate *
			      (hit->access.writes ?
				       chance(all.accesses - own->accesses, own->writes) :
				       chance(all.writes - own->writes, own->accesses));
	}
}

/*
 * Each estimate falls short in its own way: the timer is blind while interrupts
 * are off, and rates level off near that of the traps. So the greater one wins.
 */
double estimate_points(const struct hit *hits, u32 len, const struct interval *interval)
{
	const double miss_ns = fmax(MISS_NS, (double)interval->trap_ns / MISSES_PER_TRAP);
	double accesses = 0, misses = 0;

	for (u32 i = 0; i < len; i++) {
		accesses += hits[i].rate;
		misses += hits[i].misses;
	}
	if (!misses)
		return 0;
	return fmax(interval->stalled_ns * misses / accesses,
		    misses * miss_ns * interval->ns / NSEC_PER_SEC) /
	       POINT_NS;
}
