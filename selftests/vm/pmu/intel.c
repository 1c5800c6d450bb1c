// SPDX-License-Identifier: GPL-2.0
/* PEBS on Skylake-SP, Sapphire Rapids and Alder Lake, after arch/x86/events/intel/. */
#include "simpmu.h"

#define EVENT_MASK 0xffff
#define MEM_LOADS 0x01cd
#define MEM_LOADS_AUX 0x8203
#define MAX_PRECISE 3

/* Of so many records in a large PEBS buffer, a kernel counter sees the last. */
#define LARGE_PEBS_RECORDS 256
#define LARGE_PEBS_FIELDS                                                                         \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_IDENTIFIER |                  \
	 PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_REGS_INTR |                \
	 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CODE_PAGE_SIZE |                \
	 PERF_SAMPLE_WEIGHT_TYPE)

/* How much an event's data_src says. */
enum detail {
	DETAIL_NONE,
	DETAIL_LOAD, /* only that it was a load */
	DETAIL_L1, /* that it was a store, and whether it hit L1 */
	DETAIL_FULL, /* the source, the lock and a latency */
};

struct pebs_event {
	u16 code;
	enum sim_event counts;
	enum detail detail;
};

struct core {
	struct sim_pmu sim;
	const struct pebs_event *events;
	bool golden_cove;
};

static const struct pebs_event skylake_events[] = { { MEM_LOADS, SIM_EVENT_LOADS, DETAIL_FULL },
						    { 0x82d0, SIM_EVENT_STORES, DETAIL_L1 },
						    { 0x04d2, SIM_EVENT_LOCAL_HITM, DETAIL_LOAD },
						    { 0x04d3, SIM_EVENT_REMOTE_HITM, DETAIL_LOAD },
						    {} };

static const struct pebs_event golden_cove_events[] = {
	{ MEM_LOADS, SIM_EVENT_LOADS, DETAIL_FULL },
	{ 0x02cd, SIM_EVENT_STORES, DETAIL_FULL },
	{ 0x82d0, SIM_EVENT_STORES, DETAIL_L1 },
	{ 0x04d2, SIM_EVENT_LOCAL_HITM, DETAIL_LOAD },
	{ 0x04d3, SIM_EVENT_REMOTE_HITM, DETAIL_LOAD },
	{}
};

static const struct pebs_event gracemont_events[] = { { 0x05d0, SIM_EVENT_LOADS, DETAIL_FULL },
						      { 0x06d0, SIM_EVENT_STORES, DETAIL_FULL },
						      { 0x20d1, SIM_EVENT_LOCAL_HITM, DETAIL_NONE },
						      {} };

#define LEVEL(name) (P(LVL, name) | P(LVLNUM, name))
#define REMOTE(name) (P(REMOTE, REMOTE) | P(LVLNUM, name))

static const u64 sources[SIM_SOURCES] = {
	[SIM_L1] = LEVEL(L1) | P(SNOOP, NONE),
	[SIM_FILL_BUFFER] = LEVEL(LFB) | P(SNOOP, NONE),
	[SIM_L2] = LEVEL(L2) | P(SNOOP, NONE),
	[SIM_LOCAL_CLEAN] = LEVEL(L3) | P(SNOOP, HIT),
	[SIM_LOCAL_HITM] = LEVEL(L3) | P(SNOOP, HITM),
	[SIM_REMOTE_CLEAN] = REMOTE(ANY_CACHE) | P(SNOOPX, FWD),
	[SIM_REMOTE_HITM] = REMOTE(ANY_CACHE) | P(SNOOP, HITM),
	[SIM_LOCAL_RAM] = P(LVL, LOC_RAM) | P(LVLNUM, RAM) | P(SNOOP, HIT),
	[SIM_REMOTE_RAM] = REMOTE(RAM) | P(SNOOP, NONE),
};

static struct core *to_core(struct perf_event *event)
{
	return container_of(to_sim_pmu(event->pmu), struct core, sim);
}

static bool is_event(const struct perf_event *event, u16 code)
{
	return (event->attr.config & EVENT_MASK) == code;
}

/* Hardware takes any code. One that is not modelled ends on the terminator, and never fires. */
static const struct pebs_event *find_event(struct perf_event *event)
{
	const struct pebs_event *known = to_core(event)->events;

	while (known->code && !is_event(event, known->code))
		known++;
	return known;
}

static bool follows_aux(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;

	if (leader == event)
		return false;
	if (is_event(leader, MEM_LOADS_AUX))
		return true;
	for_each_sibling_event(sibling, leader)
		if (is_event(sibling, MEM_LOADS_AUX))
			return true;
	return false;
}

static int configure(struct perf_event *event, struct sim_config *config)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->precise_ip && !is_sampling_event(event))
		return -EINVAL;
	if (to_core(event)->golden_cove && is_event(event, MEM_LOADS)) {
		if (attr->sample_type & PERF_SAMPLE_DATA_SRC && !follows_aux(event))
			return -ENODATA;
		/* That needs counter 0, which this event cannot use. */
		if (attr->precise_ip == MAX_PRECISE)
			return -EINVAL;
	}

	config->event = find_event(event)->counts;
	if (config->event == SIM_EVENT_LOADS) {
		if (attr->config1 > U16_MAX)
			return -EINVAL;
		config->ldlat = attr->config1;
	}
	if (attr->precise_ip > 1)
		event->hw.flags |= SIM_EXACT_IP;
	if (attr->precise_ip && !attr->freq && (!attr->wakeup_events || attr->watermark) &&
	    !(attr->sample_type & ~LARGE_PEBS_FIELDS))
		event->hw.flags |= SIM_LARGE_PEBS;
	return 0;
}

static u64 data_source(enum detail detail, const struct sim_record *record)
{
	union perf_mem_data_src src = { .val = PERF_MEM_NA };

	if (detail == DETAIL_FULL)
		src.val = sources[record->source] | P(LVL, HIT) | P(BLK, NA) | P(TLB, HIT) |
			  P(TLB, L1) | P(TLB, L2) | (record->locked ? P(LOCK, LOCKED) : 0);
	if (detail == DETAIL_L1)
		src.mem_lvl = PERF_MEM_LVL_L1 |
			      (record->source == SIM_L1 ? PERF_MEM_LVL_HIT : PERF_MEM_LVL_MISS);
	if (detail != DETAIL_NONE)
		src.mem_op = record->op == SIM_OP_LOAD ? PERF_MEM_OP_LOAD : PERF_MEM_OP_STORE;
	return src.val;
}

static bool describe(struct perf_event *event, const struct sim_record *record,
		     struct perf_sample_data *data)
{
	enum detail detail = find_event(event)->detail;
	u64 wanted = event->attr.sample_type;

	if (!event->attr.precise_ip)
		return true;
	/* The earlier records go to perf_event_output(), and a kernel counter has no ring. */
	if (event->hw.flags & SIM_LARGE_PEBS && sim_is_kernel_counter(event) &&
	    ++event->hw.last_tag % LARGE_PEBS_RECORDS)
		return false;

	if (wanted & (PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)) {
		data->addr = record->virt;
		data->sample_flags |= PERF_SAMPLE_ADDR;
	}
	if (wanted & PERF_SAMPLE_DATA_SRC) {
		data->data_src.val = data_source(detail, record);
		data->sample_flags |= PERF_SAMPLE_DATA_SRC;
	}
	if (wanted & PERF_SAMPLE_WEIGHT_TYPE) {
		data->weight.full = detail == DETAIL_FULL ? record->latency : 0;
		/* The instruction's latency shares the word. */
		if (wanted & PERF_SAMPLE_WEIGHT_STRUCT && to_core(event)->golden_cove)
			data->weight.var2_w = record->latency + 8;
		data->sample_flags |= PERF_SAMPLE_WEIGHT_TYPE;
	}
	return true;
}

static ssize_t cpus_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(&to_sim_pmu(dev_get_drvdata(dev))->cpus));
}
static DEVICE_ATTR_RO(cpus);

#define FORMAT                                                                                 \
	SIM_GROUP("format", SIM_ATTR("event", "config:0-7"), SIM_ATTR("umask", "config:8-15"), \
		  SIM_ATTR("edge", "config:18"), SIM_ATTR("inv", "config:23"),                 \
		  SIM_ATTR("cmask", "config:24-31"), SIM_ATTR("ldlat", "config1:0-15"))

#define CAPS(name) \
	SIM_GROUP("caps", SIM_ATTR("pmu_name", "simulated_" name), SIM_ATTR("max_precise", "3"))

#define GOLDEN_COVE_EVENTS                                                         \
	SIM_GROUP("events", SIM_ATTR("mem-loads", "event=0xcd,umask=0x1,ldlat=3"), \
		  SIM_ATTR("mem-stores", "event=0xcd,umask=0x2"),                  \
		  SIM_ATTR("mem-loads-aux", "event=0x03,umask=0x82"))

static const struct attribute_group *skylake_files[] = {
	FORMAT,
	CAPS("skylake"),
	SIM_GROUP("events", SIM_ATTR("mem-loads", "event=0xcd,umask=0x1,ldlat=3"),
		  SIM_ATTR("mem-stores", "event=0xd0,umask=0x82")),
	NULL,
};

static const struct attribute_group *sapphire_rapids_files[] = {
	FORMAT,
	CAPS("sapphire_rapids"),
	GOLDEN_COVE_EVENTS,
	NULL,
};

static const struct attribute_group *p_core_files[] = {
	FORMAT, CAPS("alderlake_hybrid"), GOLDEN_COVE_EVENTS, SIM_GROUP(NULL, &dev_attr_cpus.attr),
	NULL,
};

static const struct attribute_group *e_core_files[] = {
	FORMAT,
	CAPS("alderlake_hybrid"),
	SIM_GROUP("events", SIM_ATTR("mem-loads", "event=0xd0,umask=0x5,ldlat=3"),
		  SIM_ATTR("mem-stores", "event=0xd0,umask=0x6")),
	SIM_GROUP(NULL, &dev_attr_cpus.attr),
	NULL,
};

static struct core big_core, small_core;

static int register_core(struct core *core, const char *name, const struct pebs_event *events,
			 const struct attribute_group **files)
{
	core->events = events;
	core->golden_cove = events == golden_cove_events;
	core->sim.name = name;
	core->sim.type = core == &big_core ? PERF_TYPE_RAW : -1;
	core->sim.nr_counters = SIM_COUNTERS;
	core->sim.shares_counters = true;
	core->sim.configure = configure;
	core->sim.describe = describe;
	core->sim.pmu.attr_groups = files;
	return sim_pmu_register(&core->sim);
}

int sim_skylake_register(void)
{
	return register_core(&big_core, "cpu", skylake_events, skylake_files);
}

int sim_sapphire_rapids_register(void)
{
	return register_core(&big_core, "cpu", golden_cove_events, sapphire_rapids_files);
}

/* The first half of the CPUs are P-cores. */
int sim_alder_lake_register(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		cpumask_set_cpu(cpu,
				cpu < nr_cpu_ids / 2 ? &big_core.sim.cpus : &small_core.sim.cpus);

	return register_core(&big_core, "cpu_core", golden_cove_events, p_core_files) ?:
		       register_core(&small_core, "cpu_atom", gracemont_events, e_core_files);
}
