// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_EVENT_IOC_REFRESH has the kernel itself disable an event after so many
 * traps, however late we are. It does not work on inherited events, which is
 * why each thread has watchpoints of its own.
 */
#include "soft/watchpoints.h"

#include <linux/hw_breakpoint.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Room for every budget, in samples without a stack and with one. */
#define RING_BYTES (16 << 10)
#define STACK_RING_BYTES (64 << 10)

static struct perf_event_attr breakpoint_attr(const struct scope *scope)
{
	struct perf_event_attr attr = scope_attr(scope);

	attr.type = PERF_TYPE_BREAKPOINT;
	attr.bp_type = HW_BREAKPOINT_RW;
	attr.bp_len = WORD_SIZE;
	attr.sample_period = 1;
	attr.disabled = 1;
	/* An excluded access traps all the same, but is not charged to the budget. */
	attr.exclude_kernel = !scope->privileged;
	if (scope->privileged)
		attr.sample_type |= PERF_SAMPLE_PHYS_ADDR;
	if (scope->options->stacks) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		/* Aiming must repeat the attributes, so the kernel may fill none in. */
		attr.sample_max_stack = KC2C_MAX_FRAMES;
	}
	return attr;
}

/*
 * Kernels that stop an event as it spends its budget, and lack the fix to
 * hw_breakpoint_add(), never start it again: it traps without end and counts
 * nothing. Opening a new one cures that, but on a CPU waits for a grace period.
 */
static bool spent_slots_restart(const struct scope *scope)
{
	static enum {
		UNTRIED,
		NO,
		YES
	} answer;
	struct perf_event_attr attr = breakpoint_attr(scope);
	int fd __close = -1;
	u64 bait = 0, count = 0;

	if (answer == UNTRIED) {
		attr.bp_addr = (uintptr_t)&bait;
		fd = event_open(&attr, 0, -1, 0);
		for (u32 i = 0; i < 2 && !ioctl(fd, PERF_EVENT_IOC_REFRESH, 1); i++) {
			__atomic_store_n(&bait, i, __ATOMIC_RELAXED);
			ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
		}
		answer = read(fd, &count, sizeof(count)) > 0 && count == 2 ? YES : NO;
	}
	return answer == YES;
}

static int open_on_actor(const struct watchpoints *set, struct perf_event_attr *attr)
{
	return set->scope->by_task ? scope_open(set->scope, attr, set->actor, -1) :
				     scope_open(set->scope, attr, 0, set->actor);
}

static int open_ring(struct watchpoints *set)
{
	struct perf_event_attr attr = scope_attr(set->scope);

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.disabled = 1;
	attr.exclude_kernel = 1;
	set->ring_fd = open_on_actor(set, &attr);
	if (set->ring_fd < 0)
		return -errno;
	if (ring_map(&set->ring, set->ring_fd,
		     set->scope->options->stacks ? STACK_RING_BYTES : RING_BYTES)) {
		const int err = -errno;

		close(set->ring_fd);
		return err;
	}
	return 0;
}

static int open_slot(struct watchpoints *set, struct watchpoint *point)
{
	*point = (struct watchpoint){ .fd = open_on_actor(set, &set->attr) };
	if (point->fd < 0)
		return -errno;
	/* Without the ring a slot shows nothing, and does no harm. */
	ioctl(point->fd, PERF_EVENT_IOC_SET_OUTPUT, set->ring_fd);
	return 0;
}

int watchpoints_open(struct watchpoints *set, const struct scope *scope, u32 actor)
{
	int err;

	*set = (struct watchpoints){ .scope = scope,
				     .attr = breakpoint_attr(scope),
				     .actor = actor };
	err = open_ring(set);
	while (!err && set->len < DEBUG_REGISTERS) {
		set->attr.bp_type = set->len == WRITE_SLOT ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW;
		err = open_slot(set, &set->slots[set->len]);
		set->len += !err;
	}
	if (set->len)
		close(set->slots[--set->len].fd);
	if (set->len)
		return 0;
	watchpoints_close(set);
	return err;
}

void watchpoints_close(struct watchpoints *set)
{
	while (set->len)
		close_fd(&set->slots[--set->len].fd);
	if (set->ring.page)
		close(set->ring_fd);
	ring_unmap(&set->ring);
}

int watchpoint_aim(struct watchpoints *set, u32 slot, const struct watch *watch)
{
	struct watchpoint *point = &set->slots[slot];
	int err = 0;

	set->attr.bp_addr = watch->addr;
	set->attr.bp_len = watch->len;
	set->attr.bp_type = watch->only_writes ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW;
	if (point->fd < 0 || (point->count && !point->credit && !spent_slots_restart(set->scope))) {
		close_fd(&point->fd);
		err = open_slot(set, point);
	} else if (ioctl(point->fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &set->attr)) {
		err = -errno;
	}
	point->addr = watch->addr;
	point->len = watch->len;
	point->only_writes = watch->only_writes;
	point->budget = max(watch->budget, point->credit);
	return err == -EPERM ? -EINVAL : err;
}

/* A refresh adds to what is left of the last one, and a sum of 0 would mean no limit. */
void watchpoint_arm(struct watchpoints *set, u32 slot)
{
	struct watchpoint *point = &set->slots[slot];

	point->armed_at = monotonic_ns();
	point->is_armed = !ioctl(point->fd, PERF_EVENT_IOC_REFRESH, point->budget - point->credit);
	if (point->is_armed)
		point->credit = point->budget;
}

void watchpoints_disarm(struct watchpoints *set)
{
	for (struct watchpoint *point = set->slots; point < set->slots + set->len; point++) {
		u64 count;

		if (!point->is_armed)
			continue;
		point->is_armed = false;
		ioctl(point->fd, PERF_EVENT_IOC_DISABLE, 0);
		/* The count is exact even if the ring overflowed. In doubt, assume it spent. */
		if (read(point->fd, &count, sizeof(count)) != sizeof(count))
			count = point->count + point->credit;
		point->credit -= min_t(u64, point->credit, count - point->count);
		point->count = count;
	}
}
