// SPDX-License-Identifier: GPL-2.0
/*
 * IBS op sampling on Zen 4, after arch/x86/events/amd/ibs.c. Where kernel
 * versions differ, an event is refused if any of them would refuse it.
 */
#include "simpmu.h"

#define MAX_COUNT GENMASK_ULL(15, 0)
#define L3_MISS_ONLY BIT_ULL(16)
#define COUNT_OPS BIT_ULL(19)
#define MIN_PERIOD 0x90
#define PERIOD_STEP 16

#define LEVEL(name, number) (P(LVL, name) | P(LVL, HIT) | P(LVLNUM, number))
#define FAR (P(REMOTE, REMOTE) | P(HOPS, 1))

static const u64 sources[SIM_SOURCES] = {
	[SIM_L1] = LEVEL(L1, L1) | P(SNOOP, NA),
	[SIM_FILL_BUFFER] = LEVEL(LFB, LFB) | P(SNOOP, NA),
	[SIM_L2] = LEVEL(L2, L2) | P(SNOOP, NA),
	[SIM_LOCAL_CLEAN] = LEVEL(L3, L3) | P(SNOOP, NA),
	[SIM_LOCAL_HITM] = LEVEL(L3, L3) | P(SNOOP, HITM),
	[SIM_REMOTE_CLEAN] = LEVEL(REM_CCE2, ANY_CACHE) | FAR | P(SNOOP, NA),
	[SIM_REMOTE_HITM] = LEVEL(REM_CCE2, ANY_CACHE) | FAR | P(SNOOP, HITM),
	[SIM_LOCAL_RAM] = LEVEL(LOC_RAM, RAM) | P(SNOOP, NA),
	[SIM_REMOTE_RAM] = LEVEL(REM_RAM1, RAM) | FAR | P(SNOOP, NA),
};

static int configure(struct perf_event *event, struct sim_config *config)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->config & ~(MAX_COUNT | L3_MISS_ONLY | COUNT_OPS))
		return -EINVAL;
	/* The period comes from the attr or from the config, never from both. */
	if (!attr->sample_period == !(attr->config & MAX_COUNT))
		return -EINVAL;
	if (!attr->sample_period)
		config->period = (attr->config & MAX_COUNT) * PERIOD_STEP;
	if (!config->freq && (config->period < MIN_PERIOD || config->period % PERIOD_STEP))
		return -EINVAL;

	config->event = SIM_EVENT_OPS;
	event->hw.flags |= SIM_EXACT_IP;
	return 0;
}

static u64 data_source(const struct sim_record *record)
{
	u64 val = sources[record->source];

	/* Beyond L2, IBS knows the source of loads only. */
	if (record->op == SIM_OP_STORE && record->source > SIM_L2)
		val = P(LVL, NA) | P(LVLNUM, NA) | P(SNOOP, NA);

	return val | (record->op == SIM_OP_LOAD ? P(OP, LOAD) : P(OP, STORE)) |
	       (record->locked ? P(LOCK, LOCKED) : P(LOCK, NA)) | P(TLB, L1) | P(TLB, HIT);
}

static bool describe(struct perf_event *event, const struct sim_record *record,
		     struct perf_sample_data *data)
{
	u64 valid = PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC;
	u64 wanted = event->attr.sample_type;

	if (event->attr.config & L3_MISS_ONLY && record->source < SIM_REMOTE_CLEAN)
		return false;
	if (record->op == SIM_OP_OTHER)
		return true;

	if (wanted & PERF_SAMPLE_ADDR)
		data->addr = record->virt;
	if (wanted & PERF_SAMPLE_PHYS_ADDR)
		data->phys_addr = record->phys;
	if (wanted & PERF_SAMPLE_DATA_SRC)
		data->data_src.val = data_source(record);
	data->sample_flags |= wanted & valid;

	if (wanted & PERF_SAMPLE_WEIGHT_TYPE && record->op == SIM_OP_LOAD &&
	    record->source != SIM_L1) {
		data->weight.full = record->latency;
		/* The time from tagging to retirement shares the word. */
		if (wanted & PERF_SAMPLE_WEIGHT_STRUCT)
			data->weight.var2_w = record->latency + 20;
		data->sample_flags |= PERF_SAMPLE_WEIGHT_TYPE;
	}
	return true;
}

static const struct attribute_group *files[] = {
	SIM_GROUP("format", SIM_ATTR("cnt_ctl", "config:19"), SIM_ATTR("l3missonly", "config:16")),
	SIM_GROUP("caps", SIM_ATTR("pmu_name", "simulated_zen4"),
		  SIM_ATTR("zen4_ibs_extensions", "1")),
	NULL,
};

static struct sim_pmu ibs_op = {
	.pmu.attr_groups = files,
	.pmu.capabilities = PERF_PMU_CAP_NO_EXCLUDE,
	.name = "ibs_op",
	.type = -1,
	.nr_counters = 1,
	.configure = configure,
	.describe = describe,
};

int sim_zen4_register(void)
{
	return sim_pmu_register(&ibs_op);
}
