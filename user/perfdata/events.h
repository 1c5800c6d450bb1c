/* SPDX-License-Identifier: GPL-2.0 */
/* The events of a perf.data, which say how its records are laid out. */
#ifndef KC2C_PERFDATA_EVENTS_H
#define KC2C_PERFDATA_EVENTS_H

#include "perfdata/stream.h"
#include "profile/strings.h"

struct event {
	struct perf_event_attr attr;
	str_id name;
	u64 implied_source; /* if not 0, the data source of all its samples */
	u64 nr_samples;
};

/* All zeroes is empty. */
struct events {
	VEC(struct event) list;
	/* Each CPU's instance of an event has an id. These hold one more than their value. */
	struct map index_by_id;
	struct map cpu_by_id;
	u32 nr_ids;
};

/* @attr may be older or newer than ours. @name is that of the file, for errors. */
int events_add(struct events *events, struct cursor attr, struct cursor ids, const char *name);
void events_set_cpu(struct events *events, u64 id, u32 cpu);
void events_free(struct events *events);

/* What any record of the kernel may say of itself. */
struct origin {
	u64 time; /* 0 if unknown */
	u32 pid;
	u32 tid;
	u32 cpu; /* or UNKNOWN_CPU */
};

#define UNKNOWN_CPU KC2C_MANY_CPUS

/* For records other than samples. */
struct origin parse_origin(const struct events *events, const struct record *record);

struct parsed_sample {
	struct kc2c_sample sample; /* without comm */
	u64 time;
	u64 frames[KC2C_MAX_FRAMES];
};

/* Returns the event of the sample, or NULL if it is malformed. */
struct event *parse_sample(const struct events *events, struct cursor body,
			   struct parsed_sample *parsed);

#endif
