/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the stages that put names on a profile, in their order. */
#ifndef KC2C_RECORD_NAMING_H
#define KC2C_RECORD_NAMING_H

#include "record/snapshot.h"

struct link;
struct maps;

struct naming_options {
	const char *system_map;
	const char *vmlinux;
	bool no_source;
};

/* What is known beside the profile. Any member may be missing. */
struct naming_input {
	const struct naming_options *options;
	/* The profile is of the kernel that is running, since its last boot. */
	bool live;
	/* Missing when a saved profile is named again. Naming frees all of it but the symbols. */
	struct snapshot *snapshot;
	struct maps *maps;
	struct link *link; /* to the module that recorded it */
};

/* Fails only for a file that the user named; any other lack becomes a note. */
int profile_name(struct profile *profile, const struct naming_input *input);

#endif
