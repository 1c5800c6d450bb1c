/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of a recording at one moment, before anything has a name. */
#ifndef KC2C_RECORD_SNAPSHOT_H
#define KC2C_RECORD_SNAPSHOT_H

#include <uapi/kc2c_owner.h>

#include "profile/profile.h"

struct snapshot {
	struct kc2c_stats stats;
	u32 line_size;
	VEC(struct kc2c_cpu) cpus;
	VEC(struct kc2c_line) lines;
	VEC(u64) line_cpus;
	VEC(struct kc2c_site) sites;
	VEC(u64) frames;
	/* Only the module has these. */
	VEC(struct kc2c_owner) owners;
	VEC(struct kc2c_symbol) symbols;
};

void snapshot_free(struct snapshot *snapshot);

/*
 * Fills in the stats, CPUs, lines, sites, codes (addresses only) and stacks of
 * @profile. Sorts the sites of @snapshot, so that site n is the same in both.
 */
void snapshot_to_profile(struct snapshot *snapshot, struct profile *profile);

#endif
