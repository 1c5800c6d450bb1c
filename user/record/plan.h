/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a recording gets its samples: from kernel counters that the module opens,
 * or from a feeder in the controller. Sources fill in a plan, and know nothing
 * of where their samples go.
 */
#ifndef KC2C_RECORD_PLAN_H
#define KC2C_RECORD_PLAN_H

#include "profile/profile.h"
#include "record/options.h"

/* See enum kc2c_event_attr. */
struct plan_event {
	u32 type;
	u64 config;
	u64 config1;
	u64 config2;
	u64 period;
	u32 freq; /* if not 0, in place of the period */
	u32 precise;
	u32 flags;
	u64 data_src; /* 0 trusts the PMU's */
	struct cpus cpus;
};

/* Takes samples into the module's table or the controller's. */
struct sink {
	/* @frames has @sample->nr_frames entries, KC2C_MAX_FRAMES at most. */
	void (*add)(struct sink *sink, const struct kc2c_sample *sample, const u64 *frames);
	void (*lost)(struct sink *sink, u64 count);
};

struct feeder_target {
	const struct record_options *options;
	/* Follow this process and its descendants; 0 follows the options. */
	pid_t command;
};

/* All calls come from one thread. */
struct feeder {
	/* Starts sampling. May add notes to @about, see struct plan. */
	int (*open)(const struct feeder_target *target, struct profile *about, void **state);
	/* Does not block. Returns the milliseconds until the next call, or fails. */
	int (*step)(void *state, struct sink *sink);
	/* Stops sampling, hands over the rest, may add notes, and frees @state. */
	void (*close)(void *state, struct sink *sink, struct profile *about);
};

struct plan {
	VEC(struct plan_event) events;
	const struct feeder *feeder; /* in place of events */
	u32 min_latency; /* for the handler, where the PMU cannot filter */
	/*
	 * A profile without lines, for the source to describe itself in: the
	 * meta members source, pmu, events and flags, and notes.
	 */
	struct profile about;
};

#endif
