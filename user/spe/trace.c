// SPDX-License-Identifier: GPL-2.0
#include "spe/trace.h"

/* Switches wait for the bytes of their time, which come a buffer at a time. */
#define MAX_SWITCHES (1U << 16)

static void forget_switches(struct spe_trace *trace)
{
	if (!trace->next_switch)
		return;
	trace->switches.len -= trace->next_switch;
	memmove(trace->switches.items, trace->switches.items + trace->next_switch,
		trace->switches.len * sizeof(*trace->switches.items));
	trace->next_switch = 0;
}

void spe_trace_switch(struct spe_trace *trace, struct spe_task task)
{
	if (trace->switches.len == MAX_SWITCHES) {
		/* Samples from before those that remain get no task, not a wrong one. */
		trace->task = (struct spe_task){};
		trace->next_switch = MAX_SWITCHES / 2;
		forget_switches(trace);
	}
	*vec_push(&trace->switches) = task;
}

static u64 perf_time(const struct spe_clock *clock, u64 cycles)
{
	if (!cycles || !clock->mult || clock->shift > 63)
		return 0;
	if (clock->mask)
		cycles = clock->cycles + ((cycles - clock->cycles) & clock->mask);
	/* In two parts, since the product may not fit in 64 bits. */
	return clock->zero + (cycles >> clock->shift) * clock->mult +
	       ((cycles & ((1ULL << clock->shift) - 1)) * clock->mult >> clock->shift);
}

/* Without a time, the task is known only as long as no other has run. */
static void follow_switches(struct spe_trace *trace, u64 time)
{
	for (; trace->next_switch < trace->switches.len; trace->next_switch++) {
		const struct spe_task *next = &trace->switches.items[trace->next_switch];

		if (time && next->since > time)
			break;
		if (time || !trace->task.since || next->tid == trace->task.tid)
			trace->task = *next;
		else
			trace->task = (struct spe_task){ .since = next->since };
	}
}

static void add_sample(struct spe_trace *trace, const struct spe_record *record)
{
	const u64 time = perf_time(trace->clock, record->timestamp);
	struct kc2c_sample sample = {
		.addr = record->addr,
		.phys = record->phys,
		.ip = record->pc,
		.data_src = spe_data_src(trace->core, record),
		.latency = record->latency,
		.cpu = trace->cpu,
	};

	follow_switches(trace, time);
	sample.tid = record->has_context ? record->context : trace->task.tid;
	if (sample.tid == trace->task.tid)
		sample.pid = trace->task.pid;
	/* Only the idle task has the id 0, and it runs no user code. */
	trace->without_task += !sample.tid && !kc2c_is_kernel(sample.ip);
	trace->first_time = trace->first_time ?: time;
	trace->last_time = time ?: trace->last_time;
	trace->sink->add(trace->sink, &sample, NULL);
}

void spe_trace_feed(struct spe_trace *trace, const u8 *bytes, size_t len)
{
	const u8 *end = bytes + len;
	struct spe_record record;

	while (spe_decode(&trace->decoder, &bytes, end, &record))
		add_sample(trace, &record);
	forget_switches(trace);
}

void spe_trace_break(struct spe_trace *trace)
{
	struct spe_record record;

	if (spe_decode_rest(&trace->decoder, &record))
		add_sample(trace, &record);
	forget_switches(trace);
}

void spe_trace_free(struct spe_trace *trace)
{
	vec_free(&trace->switches);
}

void spe_trace_explain(const struct spe_trace *trace, struct profile *profile)
{
	if (trace->decoder.bad_bytes)
		profile_note(profile, NOTE_BLIND, "Some bytes of the SPE trace were not packets.");
	if (trace->without_task)
		profile_note(profile, NOTE_SYMBOLS,
			     "Some SPE samples name no task, so their user code has no names; a "
			     "kernel with CONFIG_PID_IN_CONTEXTIDR names them all.");
}
