// SPDX-License-Identifier: GPL-2.0
/*
 * A simulated SPE, since QEMU has none. On each tick it writes records of made-up
 * accesses to simspe_line. Like arm_spe_pmu it takes one event on a CPU, refuses
 * a frequency, and hands over its bytes only when it stops or has no room.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/vmalloc.h>

#include "encode.h"

#define LOAD_FILTER BIT_ULL(33)
#define STORE_FILTER BIT_ULL(34)

static bool contextidr = true;
module_param(contextidr, bool, 0644);
MODULE_PARM_DESC(contextidr, "Name the thread in each record");

static uint burst = 1;
module_param(burst, uint, 0644);
MODULE_PARM_DESC(burst, "Rounds of records on each tick");

static atomic_t rounds;
module_param_named(rounds, rounds.counter, int, 0644);
MODULE_PARM_DESC(rounds, "Rounds written so far");

static u64 simspe_line[8] __aligned(64) __used;

/* One round: two local peer loads, a remote one, a hit, and the store behind them. */
static const struct {
	u8 word, op, source;
} accesses[] = {
	{ 1, 0, SOURCE_PEER_CORE },
	{ 1, 0, SOURCE_PEER_CORE },
	{ 2, 0, SOURCE_REMOTE },
	{ 3, 0, SOURCE_L1 },
	{ 0, 1 },
};

#define ROUND_SIZE (ARRAY_SIZE(accesses) * SPE_RECORD_SIZE)

struct aux_buffer {
	u8 *bytes;
	size_t size;
};

/* Used by its own CPU, with interrupts off. */
struct cpu_state {
	struct timer_list timer;
	struct perf_output_handle handle;
	size_t written;
};

static DEFINE_PER_CPU(struct cpu_state, states);

static noinline void simspe_access(struct cpu_state *state, int index)
{
	const struct aux_buffer *buffer = perf_get_aux(&state->handle);
	const u64 *word = &simspe_line[accesses[index].word];
	const struct spe_access access = {
		.pc = _THIS_IP_,
		.addr = (u64)word,
		.phys = PFN_PHYS(vmalloc_to_pfn(word)) + offset_in_page(word),
		.timestamp = get_cycles(),
		.context = contextidr ? task_pid_nr(current) : 0,
		.latency = 100,
		.op = accesses[index].op,
		.source = accesses[index].source,
	};

	if (!(state->handle.event->attr.config & (access.op ? STORE_FILTER : LOAD_FILTER)))
		return;
	spe_encode(&access, buffer->bytes + (state->handle.head + state->written) % buffer->size);
	state->written += SPE_RECORD_SIZE;
}

static void end_output(struct cpu_state *state)
{
	if (state->handle.event)
		perf_aux_output_end(&state->handle, state->written);
	state->written = 0;
}

static void simspe_tick(struct timer_list *timer)
{
	struct cpu_state *state = container_of(timer, struct cpu_state, timer);
	unsigned long flags;

	local_irq_save(flags);
	for (uint round = 0; round < burst && state->handle.event; round++) {
		if (state->written + ROUND_SIZE > state->handle.size) {
			perf_aux_output_flag(&state->handle, PERF_AUX_FLAG_TRUNCATED);
			end_output(state);
			break;
		}
		for (int i = 0; i < ARRAY_SIZE(accesses); i++)
			simspe_access(state, i);
		atomic_inc(&rounds);
	}
	local_irq_restore(flags);
	mod_timer(timer, jiffies + 1);
}

static int simspe_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	return event->attr.freq ? -EINVAL : 0;
}

static void simspe_start(struct perf_event *event, int flags)
{
	event->hw.state = 0;
	perf_aux_output_begin(&this_cpu_ptr(&states)->handle, event);
}

static void simspe_stop(struct perf_event *event, int flags)
{
	end_output(this_cpu_ptr(&states));
	event->hw.state = PERF_HES_STOPPED;
}

static int simspe_add(struct perf_event *event, int flags)
{
	if (flags & PERF_EF_START)
		simspe_start(event, flags);
	return 0;
}

static void simspe_read(struct perf_event *event)
{
}

static void *simspe_setup_aux(struct perf_event *event, void **pages, int nr_pages, bool snapshot)
{
	struct page **list = kcalloc(nr_pages, sizeof(*list), GFP_KERNEL);
	struct aux_buffer *buffer = kzalloc(sizeof(*buffer), GFP_KERNEL);

	if (list && buffer && !snapshot) {
		for (int i = 0; i < nr_pages; i++)
			list[i] = virt_to_page(pages[i]);
		buffer->bytes = vmap(list, nr_pages, VM_MAP, PAGE_KERNEL);
		buffer->size = nr_pages * PAGE_SIZE;
	}
	kfree(list);
	if (buffer && buffer->bytes)
		return buffer;
	kfree(buffer);
	return NULL;
}

static void simspe_free_aux(void *aux)
{
	struct aux_buffer *buffer = aux;

	vunmap(buffer->bytes);
	kfree(buffer);
}

#define TEXT_FILE(name, text) \
	(&(struct perf_pmu_events_attr){ __ATTR(name, 0444, show_text, NULL), 0, text }.attr.attr)

static ssize_t show_text(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n",
			  container_of(attr, struct perf_pmu_events_attr, attr)->event_str);
}

static struct attribute *formats[] = {
	TEXT_FILE(ts_enable, "config:0"),
	TEXT_FILE(pa_enable, "config:1"),
	TEXT_FILE(jitter, "config:16"),
	TEXT_FILE(load_filter, "config:33"),
	TEXT_FILE(store_filter, "config:34"),
	TEXT_FILE(min_latency, "config2:0-11"),
	NULL,
};

static struct attribute *caps[] = {
	TEXT_FILE(min_interval, "1024"),
	TEXT_FILE(pmu_name, "simulated_spe"),
	NULL,
};

static const struct attribute_group format_group = { .name = "format", .attrs = formats };
static const struct attribute_group caps_group = { .name = "caps", .attrs = caps };
static const struct attribute_group *groups[] = { &format_group, &caps_group, NULL };

static struct pmu simspe_pmu = {
	.module = THIS_MODULE,
	.capabilities = PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE,
	.attr_groups = groups,
	.task_ctx_nr = perf_sw_context,
	.event_init = simspe_event_init,
	.add = simspe_add,
	.del = simspe_stop,
	.start = simspe_start,
	.stop = simspe_stop,
	.read = simspe_read,
	.setup_aux = simspe_setup_aux,
	.free_aux = simspe_free_aux,
};

static int __init simspe_init(void)
{
	const int err = perf_pmu_register(&simspe_pmu, "arm_spe_0", -1);
	int cpu;

	if (err)
		return err;
	for_each_online_cpu(cpu) {
		struct timer_list *timer = &per_cpu(states, cpu).timer;

		timer_setup(timer, simspe_tick, TIMER_PINNED);
		timer->expires = jiffies + 1;
		add_timer_on(timer, cpu);
	}
	return 0;
}

static void __exit simspe_exit(void)
{
	int cpu;

	for_each_online_cpu(cpu)
		timer_delete_sync(&per_cpu(states, cpu).timer);
	perf_pmu_unregister(&simspe_pmu);
}

module_init(simspe_init);
module_exit(simspe_exit);
MODULE_DESCRIPTION("A simulated Arm SPE, for testing kc2c");
MODULE_LICENSE("GPL");
