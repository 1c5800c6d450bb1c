// SPDX-License-Identifier: GPL-2.0
/* The layouts are those of PERF_RECORD_SAMPLE and struct sample_id in linux/perf_event.h. */
#include "perfdata/events.h"

#define MAX_EVENTS (1U << 14)
#define MAX_IDS (1U << 20)

#define BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define IN_ORIGIN \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)

int events_add(struct events *events, struct cursor attr, struct cursor ids, const char *name)
{
	if (attr.left < PERF_ATTR_SIZE_VER0)
		return fail(EINVAL, "%s is corrupt: its events have an impossible size", name);
	if (events->list.len == MAX_EVENTS || ids.left / sizeof(u64) > MAX_IDS - events->nr_ids)
		return fail(E2BIG, "%s has more events than kc2c can read", name);
	take_bytes(&attr, &vec_push(&events->list)->attr,
		   min(attr.left, sizeof(struct perf_event_attr)));
	for (; ids.left >= sizeof(u64); events->nr_ids++)
		*map_slot(&events->index_by_id, take_u64(&ids), 0) = events->list.len;
	return 0;
}

void events_set_cpu(struct events *events, u64 id, u32 cpu)
{
	if (map_get(&events->index_by_id, id, 0))
		*map_slot(&events->cpu_by_id, id, 0) = cpu + 1;
}

void events_free(struct events *events)
{
	vec_free(&events->list);
	map_free(&events->index_by_id);
	map_free(&events->cpu_by_id);
}

/* Without the instruction for it, a population count is a call. */
static u32 count_bits(u64 bits)
{
	u32 count = 0;

	for (; bits; bits &= bits - 1)
		count++;
	return count;
}

/* The records that perf makes up itself have the id 0, and the first event's layout. */
static struct event *find_event(const struct events *events, u64 id)
{
	const u32 index = id && events->list.len > 1 ? map_get(&events->index_by_id, id, 0) : 1;

	return index ? &events->list.items[index - 1] : NULL;
}

/* perf sees to it that the id is in the same place for all events. */
static u64 sample_id(u64 type, struct cursor body)
{
	if (!(type & PERF_SAMPLE_IDENTIFIER)) {
		if (!(type & PERF_SAMPLE_ID))
			return 0;
		take_array(&body, count_bits(type & BEFORE_ID), sizeof(u64));
	}
	return take_u64(&body);
}

static struct cursor last_words(struct cursor body, u32 n)
{
	take_array(&body, body.left - n * sizeof(u64), 1);
	return body;
}

static u64 origin_id(u64 type, struct cursor body)
{
	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return 0;
	body = last_words(body,
			  type & PERF_SAMPLE_IDENTIFIER ? 1 : 1 + count_bits(type & AFTER_ID));
	return take_u64(&body);
}

static inline u64 take_if(struct cursor *body, u64 present)
{
	return present ? take_u64(body) : 0;
}

/* Unless asked to, perf mem record leaves the CPU out; but an id is of one CPU. */
static u32 take_cpu(const struct events *events, struct cursor *body, u64 type, u64 id)
{
	u32 cpu;

	if (type & PERF_SAMPLE_CPU) {
		cpu = take_u32(body);
		take_u32(body);
	} else {
		cpu = map_get(&events->cpu_by_id, id, 0) - 1;
	}
	return cpu < KC2C_MAX_CPUS ? cpu : UNKNOWN_CPU;
}

struct origin parse_origin(const struct events *events, const struct record *record)
{
	struct origin origin = { .cpu = UNKNOWN_CPU };
	const struct event *event;
	struct cursor body;
	u64 id, type;

	if (!events->list.len || !events->list.items->attr.sample_id_all)
		return origin;
	id = origin_id(events->list.items->attr.sample_type, record->body);
	event = find_event(events, id);
	if (!event)
		return origin;

	type = event->attr.sample_type;
	body = last_words(record->body, count_bits(type & IN_ORIGIN));
	if (type & PERF_SAMPLE_TID) {
		origin.pid = take_u32(&body);
		origin.tid = take_u32(&body);
	}
	origin.time = take_if(&body, type & PERF_SAMPLE_TIME);
	take_if(&body, type & PERF_SAMPLE_ID);
	take_if(&body, type & PERF_SAMPLE_STREAM_ID);
	origin.cpu = take_cpu(events, &body, type, id);
	return origin;
}

static void skip_read_values(struct cursor *body, u64 format)
{
	const u64 times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	const u32 words = 1 + count_bits(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	const u64 nr = format & PERF_FORMAT_GROUP ? take_u64(body) : 1;

	take_array(body, count_bits(format & times), sizeof(u64));
	take_array(body, nr, words * sizeof(u64));
}

static void take_frames(struct cursor *body, struct parsed_sample *parsed)
{
	const u64 nr = take_u64(body);
	const void *frames = take_array(body, nr, sizeof(u64));
	u64 kept = frames ? min_t(u64, nr, KC2C_MAX_FRAMES) : 0;

	if (kept)
		memcpy(parsed->frames, frames, kept * sizeof(u64));
	/* A cookie follows this mark; the user frames come in a later record. */
	for (u32 i = 0; i < kept; i++)
		if (parsed->frames[i] == CONTEXT_USER_DEFERRED)
			kept = i;
	parsed->sample.nr_frames = kept;
}

static void skip_branches(struct cursor *body, u64 type)
{
	const u64 nr = take_u64(body);

	take_if(body, type & PERF_SAMPLE_BRANCH_HW_INDEX);
	take_array(body, nr, sizeof(struct perf_branch_entry));
	if (type & BRANCH_COUNTERS)
		take_array(body, nr, sizeof(u64));
}

static void skip_registers(struct cursor *body, u64 mask)
{
	if (take_u64(body) != PERF_SAMPLE_REGS_ABI_NONE)
		take_array(body, count_bits(mask), sizeof(u64));
}

static void take_variable_parts(struct cursor *body, const struct perf_event_attr *attr,
				struct parsed_sample *parsed)
{
	const u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_READ)
		skip_read_values(body, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		take_frames(body, parsed);
	if (type & PERF_SAMPLE_RAW)
		take_array(body, take_u32(body), 1);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(body, attr->branch_sample_type);
	if (type & PERF_SAMPLE_REGS_USER)
		skip_registers(body, attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER) {
		const u64 size = take_u64(body);

		take_array(body, size, 1);
		take_if(body, size);
	}
}

struct event *parse_sample(const struct events *events, struct cursor body,
			   struct parsed_sample *parsed)
{
	const u64 id = events->list.len ? sample_id(events->list.items->attr.sample_type, body) : 0;
	struct event *event = events->list.len ? find_event(events, id) : NULL;
	struct kc2c_sample *sample = &parsed->sample;
	u64 type, weight;

	if (!event)
		return NULL;
	type = event->attr.sample_type;
	*sample = (struct kc2c_sample){};
	take_if(&body, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(&body, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID) {
		sample->pid = take_u32(&body);
		sample->tid = take_u32(&body);
	}
	parsed->time = take_if(&body, type & PERF_SAMPLE_TIME);
	sample->addr = take_if(&body, type & PERF_SAMPLE_ADDR);
	take_if(&body, type & PERF_SAMPLE_ID);
	take_if(&body, type & PERF_SAMPLE_STREAM_ID);
	sample->cpu = take_cpu(events, &body, type, id);
	take_if(&body, type & PERF_SAMPLE_PERIOD);

	take_variable_parts(&body, &event->attr, parsed);
	/* In either byte order, the latency of a struct is in the low half. */
	weight = take_if(&body, type & PERF_SAMPLE_WEIGHT_TYPE);
	sample->latency = type & PERF_SAMPLE_WEIGHT_STRUCT ? weight :
							     min_t(u64, weight, UINT32_MAX);
	sample->data_src = take_if(&body, type & PERF_SAMPLE_DATA_SRC);
	sample->data_src = event->implied_source ?: sample->data_src;
	take_if(&body, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		skip_registers(&body, event->attr.sample_regs_intr);
	sample->phys = take_if(&body, type & PERF_SAMPLE_PHYS_ADDR);
	return body.overrun ? NULL : event;
}
