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

static int share_ring(struct watchpoints *set, bool stacks)
{
	if (ring_map(&set->ring, set->slots[0].fd, stacks ? STACK_RING_BYTES : RING_BYTES))
		return -errno;
	for (u32 i = 1; i < set->len; i++)
		if (ioctl(set->slots[i].fd, PERF_EVENT_IOC_SET_OUTPUT, set->slots[0].fd))
			return -errno;
	return 0;
}

int watchpoints_open(struct watchpoints *set, const struct scope *scope, u32 actor)
{
	int err = -ENOSPC;

	*set = (struct watchpoints){
		.attr = breakpoint_attr(scope),
		.actor = actor,
	};
	while (set->len < DEBUG_REGISTERS) {
		const int fd = scope->by_task ? scope_open(scope, &set->attr, actor, -1) :
						scope_open(scope, &set->attr, 0, actor);

		if (fd < 0) {
			err = -errno;
			break;
		}
		set->slots[set->len++].fd = fd;
	}
	if (set->len)
		close(set->slots[--set->len].fd);
	if (set->len)
		err = share_ring(set, scope->options->stacks);
	if (err)
		watchpoints_close(set);
	return err;
}

void watchpoints_close(struct watchpoints *set)
{
	ring_unmap(&set->ring);
	while (set->len)
		close(set->slots[--set->len].fd);
}

int watchpoint_aim(struct watchpoints *set, u32 slot, const struct watch *watch)
{
	struct watchpoint *point = &set->slots[slot];

	set->attr.bp_addr = watch->addr;
	set->attr.bp_len = watch->len;
	set->attr.bp_type = watch->only_writes ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW;
	point->addr = watch->addr;
	point->len = watch->len;
	point->budget = max(watch->budget, point->credit);
	return ioctl(point->fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &set->attr) ? -errno : 0;
}

/* A refresh adds to what is left of the last one, and a sum of 0 would mean no limit. */
void watchpoint_arm(struct watchpoints *set, u32 slot)
{
	struct watchpoint *point = &set->slots[slot];
	const bool was_spent = point->count && !point->credit;
	const u64 period = 1;

	point->armed_at = monotonic_ns();
	if (ioctl(point->fd, PERF_EVENT_IOC_REFRESH, point->budget - point->credit))
		return;
	point->credit = point->budget;
	point->is_armed = true;

	/* Some kernels leave a spent breakpoint stopped, until its period is set. */
	if (was_spent)
		ioctl(point->fd, PERF_EVENT_IOC_PERIOD, &period);
}

void watchpoints_disarm(struct watchpoints *set)
{
	for (struct watchpoint *point = set->slots; point < set->slots + set->len; point++) {
		u64 count;

		if (!point->is_armed)
			continue;
		point->is_armed = false;
		ioctl(point->fd, PERF_EVENT_IOC_DISABLE, 0);
		/* The count is exact even if the ring overflowed. When in doubt, assume it spent. */
		if (read(point->fd, &count, sizeof(count)) != sizeof(count))
			count = point->count + point->credit;
		point->credit -= min_t(u64, point->credit, count - point->count);
		point->count = count;
	}
}
