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
static void read_sample(struct kc2c_sample *sample, const struct kc2c_counter *counter,
			const struct perf_sample_data *data, struct pt_regs *regs)
{
	const u64 valid = data->sample_flags;

	sample->addr = valid & PERF_SAMPLE_ADDR ? data->addr : 0;
	sample->phys = valid & PERF_SAMPLE_PHYS_ADDR ? data->phys_addr : 0;
	sample->latency = valid & PERF_SAMPLE_WEIGHT_TYPE ? data->weight.var1_dw : 0;
	sample->data_src = counter->data_src;
	if (!sample->data_src && valid & PERF_SAMPLE_DATA_SRC)
		sample->data_src = data->data_src.val;

	sample->ip = instruction_pointer(regs);
	sample->pid = task_tgid_nr(current);
	sample->tid = task_pid_nr(current);
	sample->cpu = smp_processor_id();
	sample->size = 0;
	sample->flags = 0;
	sample->nr_frames = 0;
}

/*
 * Reading another CPU's table is contention too, and recording it would fill
 * the tables with more to read. It counts in the totals, as it would for perf.
 */
static bool is_own(const struct kc2c_sample *sample, u32 kind)
{
	return kind & KC2C_KIND_CONTENDED && is_vmalloc_addr((void *)sample->addr) &&
	       within_module_core(sample->ip, THIS_MODULE);
}

static void take_sample(struct kc2c_table *table, const struct kc2c_counter *counter,
			const struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct kc2c_collector *collector = counter->collector;
	const struct kc2c_request *request = collector->request;
	struct kc2c_sample sample;
	const u64 *frames = NULL;
	u64 tag = 0;
	u32 kind;

	/* IBS cannot exclude a KVM guest, whose addresses mean nothing here. */
	if (unlikely(current->flags & PF_VCPU)) {
		kc2c_table_discard(table, KC2C_FILTER_MODE, 1);
		return;
	}
	if (request->cgroup && !task_under_cgroup_hierarchy(current, request->cgroup)) {
		kc2c_table_discard(table, KC2C_FILTER_TASK, 1);
		return;
	}

	read_sample(&sample, counter, data, regs);
	kind = kc2c_table_admit(table, &request->filter, &sample);
	if (!kind)
		return;
	if (is_own(&sample, kind)) {
		kc2c_count_totals(&table->stats, kind, 1);
		kc2c_table_discard(table, KC2C_FILTER_OWN, 1);
		return;
	}

	if (kc2c_is_kernel(sample.addr)) {
		sample.phys = sample.phys ?: kc2c_kernel_phys(sample.addr);
		tag = kc2c_owner_tag(collector->owners, sample.addr, sample.phys);
	} else {
		sample.phys = sample.phys ?: kc2c_user_phys(sample.addr);
	}

	if (data->sample_flags & PERF_SAMPLE_CALLCHAIN && data->callchain) {
		frames = data->callchain->ip;
		sample.nr_frames = min_t(u64, data->callchain->nr, KC2C_MAX_FRAMES);
	}
	/* A rename at this moment garbles the name, and nothing else. */
	data_race(memcpy(sample.comm, current->comm, sizeof(sample.comm)));
	kc2c_table_add(table, &sample, kind, tag, frames);
}

void kc2c_handle_sample(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	const struct kc2c_counter *counter = event->overflow_handler_context;
	struct kc2c_cpu_tables *tables = counter->tables;
	struct kc2c_table *table;

	rcu_read_lock();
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
	rcu_read_unlock();
}
