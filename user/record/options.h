/* SPDX-License-Identifier: GPL-2.0 */
/* What to record. cmd/sampling.c fills it in. */
#ifndef KC2C_RECORD_OPTIONS_H
#define KC2C_RECORD_OPTIONS_H

#include <sys/types.h>

#include "util/cpus.h"
#include "util/vec.h"

/* All zeroes asks for the defaults. */
struct record_options {
	VEC(const char *) events; /* each -e, as typed */
	u32 ldlat;
	u64 period;
	u32 freq;
	bool no_kernel;
	bool no_user;
	bool stacks;
	bool all_tasks; /* -a */
	bool has_cpus;
	struct cpus cpus;
	VEC(pid_t) pids;
	char *cgroup; /* the path of its directory */
	u64 memory;
};

void record_options_free(struct record_options *options);

/* The options that are flags of a start request. */
static inline u32 record_flags(const struct record_options *options)
{
	return (options->stacks ? KC2C_F_STACKS : 0) | (options->no_kernel ? KC2C_F_NO_KERNEL : 0) |
	       (options->no_user ? KC2C_F_NO_USER : 0);
}

#endif
