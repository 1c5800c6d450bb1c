/* SPDX-License-Identifier: GPL-2.0 */
/* The debug registers of one thread or one CPU. */
#ifndef KC2C_SOFT_WATCHPOINTS_H
#define KC2C_SOFT_WATCHPOINTS_H

#include "soft/scope.h"

#define DEBUG_REGISTERS 4
#define MAX_BUDGET 24

/*
 * This slot is opened for writes alone, and the others for all accesses. To
 * change the type on a CPU the kernel waits for a grace period, which is slow
 * and is contention of our own making.
 */
#define WRITE_SLOT 0

struct watchpoint {
	int fd; /* or -1 */
	u32 credit; /* traps until the kernel disables it */
	u32 budget; /* the same, when it was armed */
	u64 count; /* of all its traps */
	u64 addr;
	u32 len;
	u64 armed_at;
	bool only_writes;
	bool is_armed;
};

struct watchpoints {
	const struct scope *scope;
	struct perf_event_attr attr;
	struct ring ring;
	int ring_fd; /* an event of its own, so that slots can come and go */
	u32 actor;
	u32 len; /* 0 if closed */
	struct watchpoint slots[DEBUG_REGISTERS];
};

/*
 * Takes all free registers but one, which stays for a debugger. Returns 0 or a
 * negative errno: -ENOSPC if there is none to spare.
 */
int watchpoints_open(struct watchpoints *set, const struct scope *scope, u32 actor);
void watchpoints_close(struct watchpoints *set);

struct watch {
	u64 addr; /* a multiple of @len */
	u32 len;
	u32 budget; /* traps cost microseconds each, and nothing else throttles them */
	bool only_writes;
	bool alone; /* no other is to be armed with it */
};

/*
 * Prepares a slot, and may sleep. Returns -EINVAL if the kernel refuses the
 * address, and another errno if the slot or its thread is gone.
 */
int watchpoint_aim(struct watchpoints *set, u32 slot, const struct watch *watch);
/* Starts a slot that was aimed. */
void watchpoint_arm(struct watchpoints *set, u32 slot);
void watchpoints_disarm(struct watchpoints *set);

#endif
