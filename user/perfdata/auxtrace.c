// SPDX-License-Identifier: GPL-2.0
#include "perfdata/auxtrace.h"

#define MAX_TRACES (2 * KC2C_MAX_CPUS)

/* From perf 6.12 and older, the SPE metadata is this many words, with no MIDR. */
#define OLD_METADATA_WORDS 2
#define METADATA_HEADER_WORDS 4

static u64 midr_of(const struct auxtrace *aux, u32 cpu)
{
	return map_get(&aux->midr_by_cpu, cpu, 0) ?: aux->setting->midr;
}

/* See arm_spe_info_fill() in tools/perf/arch/arm64/util/arm-spe.c. */
static void read_metadata(struct auxtrace *aux, struct cursor body)
{
	u64 header_words, nr_cpus, cpu_size;

	aux->is_spe = take_u32(&body) == AUXTRACE_ARM_SPE;
	take_u32(&body);
	if (!aux->is_spe || body.left <= OLD_METADATA_WORDS * sizeof(u64))
		return;
	take_u64(&body); /* the version */
	header_words = take_u64(&body);
	take_u64(&body); /* the PMU's type */
	nr_cpus = take_u64(&body);
	take_array(&body, header_words - METADATA_HEADER_WORDS, sizeof(u64));

	cpu_size = nr_cpus ? body.left / nr_cpus : 0;
	while (cpu_size && body.left >= cpu_size) {
		struct cursor entry = take_cursor(&body, cpu_size);
		struct {
			u64 magic, cpu, nr_params, midr;
		} params;

		take_bytes(&entry, &params, sizeof(params));
		if (params.cpu < KC2C_MAX_CPUS && !entry.overrun)
			*map_slot(&aux->midr_by_cpu, params.cpu, 0) = params.midr;
	}
}

/* Older records end after the third word. */
static void read_clock(struct spe_clock *clock, struct cursor body)
{
	struct {
		u8 has_zero, is_short;
	} caps;

	take_bytes(&body, clock, offsetof(struct spe_clock, cycles));
	clock->cycles = take_u64(&body);
	clock->mask = take_u64(&body);
	take_bytes(&body, &caps, sizeof(caps));
	if (!caps.is_short)
		clock->mask = 0;
}

static struct spe_trace *find_trace(struct auxtrace *aux, u32 cpu, u32 tid)
{
	const bool per_cpu = cpu < KC2C_MAX_CPUS;
	u32 index = map_get(&aux->trace_by_buffer, per_cpu, per_cpu ? cpu : tid);

	if (!index && aux->traces.len < MAX_TRACES) {
		*vec_push(&aux->traces) = (struct spe_trace){
			.sink = aux->sink,
			.core = spe_find_core(midr_of(aux, per_cpu ? cpu : 0)),
			.clock = &aux->clock,
			.cpu = per_cpu ? cpu : UNKNOWN_CPU,
			.task.tid = per_cpu ? 0 : tid,
		};
		index = aux->traces.len;
		*map_slot(&aux->trace_by_buffer, per_cpu, per_cpu ? cpu : tid) = index;
	}
	aux->has_gaps |= !index;
	return index ? &aux->traces.items[index - 1] : NULL;
}

static void read_trace(struct auxtrace *aux, struct cursor body, struct stream *stream)
{
	struct auxtrace_record record;
	struct spe_trace *trace;
	struct cursor piece;

	take_bytes(&body, &record, sizeof(record));
	trace = aux->is_spe ? find_trace(aux, record.cpu, record.tid) : NULL;
	while (stream_next_trailing(stream, &record.size, &piece))
		if (trace)
			spe_trace_feed(trace, piece.at, piece.left);
}

static void read_switch(struct auxtrace *aux, const struct record *record)
{
	const struct origin origin = parse_origin(&aux->setting->events, record);
	struct spe_trace *trace = origin.cpu == UNKNOWN_CPU ? NULL : find_trace(aux, origin.cpu, 0);

	if (trace)
		spe_trace_switch(trace, (struct spe_task){ origin.time, origin.pid, origin.tid });
}

static void read_status(struct auxtrace *aux, struct cursor body)
{
	take_array(&body, 2, sizeof(u64)); /* an offset and a size */
	aux->has_gaps |= take_u64(&body) & PERF_AUX_FLAG_TRUNCATED;
}

void auxtrace_add_record(struct auxtrace *aux, const struct record *record, struct stream *stream)
{
	switch (record->header.type) {
	case RECORD_AUXTRACE_INFO:
		read_metadata(aux, record->body);
		break;
	case RECORD_TIME_CONV:
		read_clock(&aux->clock, record->body);
		break;
	case RECORD_AUXTRACE:
		read_trace(aux, record->body, stream);
		break;
	case PERF_RECORD_AUX:
		read_status(aux, record->body);
		break;
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (aux->is_spe && !(record->header.misc & PERF_RECORD_MISC_SWITCH_OUT))
			read_switch(aux, record);
		break;
	}
}

void auxtrace_end(struct auxtrace *aux)
{
	vec_for_each(trace, &aux->traces)
		spe_trace_break(trace);
}

void auxtrace_explain(const struct auxtrace *aux, struct profile *profile)
{
	vec_for_each(trace, &aux->traces) {
		spe_explain(midr_of(aux, trace->cpu == UNKNOWN_CPU ? 0 : trace->cpu), profile);
		spe_trace_explain(trace, profile);
	}
	if (aux->is_spe && aux->has_gaps)
		profile_note(profile, NOTE_BLIND, "The SPE trace has gaps: its buffer filled up.");
}

void auxtrace_free(struct auxtrace *aux)
{
	vec_for_each(trace, &aux->traces)
		spe_trace_free(trace);
	vec_free(&aux->traces);
	map_free(&aux->midr_by_cpu);
	map_free(&aux->trace_by_buffer);
}
