// SPDX-License-Identifier: GPL-2.0
/*
 * The overflow handler. It runs in NMI, or with interrupts off: it takes no
 * lock, allocates nothing, and writes only the tables of its own CPU. Above
 * 2.5 us on average, perf would lower the whole machine's sample rate for good.
 */
#include <linux/cgroup.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/rcupdate.h>

#include "handler.h"
#include "translate.h"

/* What perf stores in hw.interrupts as it throttles an event. */
#define THROTTLED (~0ULL)

static_assert(TASK_COMM_LEN >= KC2C_COMM_LEN);

/* perf has not prepared @data: a field is stack garbage unless its flag is set. */
static __always_inline struct kc2c_sample read_sample(const struct kc2c_counter *counter,
						      const struct perf_sample_data *data,
						      struct pt_regs *regs)
{
	const u64 valid = data->sample_flags;
	const u64 data_src = valid & PERF_SAMPLE_DATA_SRC ? data->data_src.val : 0;

	return (struct kc2c_sample){
		.addr = valid & PERF_SAMPLE_ADDR ? data->addr : 0,
		.phys = valid & PERF_SAMPLE_PHYS_ADDR ? data->phys_addr : 0,
		.ip = instruction_pointer(regs),
		.data_src = counter->data_src ?: data_src,
		.pid = task_tgid_nr(current),
		.tid = task_pid_nr(current),
		.latency = valid & PERF_SAMPLE_WEIGHT_TYPE ? data->weight.var1_dw : 0,
		.cpu = smp_processor_id(),
	};
}

/*
 * Reading another CPU's table is contention too, and recording it would fill
 * the tables with more to read. It counts in the totals, as it would for perf.
 */
static bool is_own(const struct kc2c_entry *draft)
{
	return draft->kind & KC2C_KIND_CONTENDED && within_module_core(draft->ip, THIS_MODULE) &&
	       is_vmalloc_addr((void *)draft->addr);
}

/* Returns NULL, having counted why, if the sample is not wanted. */
static __always_inline struct kc2c_entry *draft_sample(struct kc2c_table *table,
						       const struct kc2c_counter *counter,
						       const struct perf_sample_data *data,
						       struct pt_regs *regs)
{
	const struct kc2c_request *request = counter->collector->request;
	const struct kc2c_sample sample = read_sample(counter, data, regs);
	u32 kind;

	/* IBS cannot exclude a KVM guest, whose addresses mean nothing here. */
	if (unlikely(current->flags & PF_VCPU)) {
		kc2c_table_discard(table, KC2C_FILTER_MODE, 1);
		return NULL;
	}
	if (unlikely(request->cgroup) && !task_under_cgroup_hierarchy(current, request->cgroup)) {
		kc2c_table_discard(table, KC2C_FILTER_TASK, 1);
		return NULL;
	}
	kind = kc2c_table_admit(table, &request->filter, &sample);
	return kind ? kc2c_table_draft(table, &sample, kind) : NULL;
}

static __always_inline void take_sample(struct kc2c_table *table,
					const struct kc2c_counter *counter,
					const struct perf_sample_data *data, struct pt_regs *regs)
{
	struct kc2c_entry *draft = draft_sample(table, counter, data, regs);

	if (!draft)
		return;
	if (unlikely(is_own(draft))) {
		kc2c_table_discard(table, KC2C_FILTER_OWN, 1);
		return;
	}

	if (kc2c_is_kernel(draft->addr)) {
		draft->phys = draft->phys ?: kc2c_kernel_phys(draft->addr);
		draft->tag = kc2c_owner_tag(counter->collector->owners, draft->addr, draft->phys);
	} else {
		draft->phys = draft->phys ?: kc2c_user_phys(draft->addr);
	}
	if (data->sample_flags & PERF_SAMPLE_CALLCHAIN && data->callchain)
		kc2c_table_set_stack(table, draft, data->callchain->ip,
				     min_t(u64, data->callchain->nr, KC2C_MAX_FRAMES));
	kc2c_table_commit(table, draft, current->comm);
}

void kc2c_handle_sample(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	const struct kc2c_counter *counter = event->overflow_handler_context;
	struct kc2c_cpu_tables *tables = counter->tables;
	struct kc2c_table *table;

	rcu_read_lock_sched();
	table = kc2c_collector_table(counter->collector, tables);

	/*
	 * An NMI from one PMU can interrupt the handler of another. It leaves
	 * before that one resumes, so a plain flag will do. "seen" is in use,
	 * so the collector adds these to it.
	 */
	if (unlikely(READ_ONCE(tables->busy))) {
		table->stats.discarded[KC2C_DROP_NESTED]++;
	} else {
		WRITE_ONCE(tables->busy, true);
		barrier();
		if (unlikely(event->hw.interrupts == THROTTLED))
			table->stats.throttled++;
		take_sample(table, counter, data, regs);
		barrier();
		WRITE_ONCE(tables->busy, false);
	}
	rcu_read_unlock_sched();
}
