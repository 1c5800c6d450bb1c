// SPDX-License-Identifier: GPL-2.0
/* The call chain that the PEBS and IBS drivers attach. perf_callchain() is not exported. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/version.h>
#include <asm/unwind.h>

#include "simpmu.h"

/* Laid out as struct perf_callchain_entry, with room for the two context markers. */
struct chain {
	u64 nr;
	u64 ip[PERF_MAX_STACK_DEPTH + 2];
};

static DEFINE_PER_CPU(struct chain, chains);

/* Each walk takes the number of frames still allowed. This one returns what is left. */
static unsigned int walk_kernel(struct chain *chain, struct pt_regs *regs, unsigned int room)
{
	unsigned long ip = regs->ip;
	struct unwind_state state;

	chain->ip[chain->nr++] = PERF_CONTEXT_KERNEL;
	unwind_start(&state, current, regs, NULL);
	for (; room && ip; room--) {
		chain->ip[chain->nr++] = ip;
		ip = unwind_get_return_address(&state);
		unwind_next_frame(&state);
	}
	return room;
}

static void walk_user(struct chain *chain, struct pt_regs *regs, unsigned int room)
{
	struct {
		unsigned long next;
		unsigned long ip;
	} frame = { regs->bp, regs->ip };

	chain->ip[chain->nr++] = PERF_CONTEXT_USER;
	for (; room; room--) {
		chain->ip[chain->nr++] = frame.ip;
		if (copy_from_user_nmi(&frame, (void __user *)frame.next, sizeof(frame)))
			break;
	}
}

void sim_save_callchain(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	unsigned int room = min_t(unsigned int, event->attr.sample_max_stack, PERF_MAX_STACK_DEPTH);
	struct chain *chain = this_cpu_ptr(&chains);

	chain->nr = 0;
	if (!user_mode(regs) && !event->attr.exclude_callchain_kernel)
		room = walk_kernel(chain, regs, room);
	if (current->mm && !(current->flags & PF_KTHREAD) && !event->attr.exclude_callchain_user)
		walk_user(chain, user_mode(regs) ? regs : task_pt_regs(current), room);

	data->callchain = (struct perf_callchain_entry *)chain;
	data->sample_flags |= PERF_SAMPLE_CALLCHAIN;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
	data->dyn_size += (1 + chain->nr) * sizeof(u64);
#endif
}
