/* SPDX-License-Identifier: GPL-2.0 */
/* Sites that are shown as one: who ran them, where, and by which way. */
#ifndef KC2C_ANALYSIS_GROUP_H
#define KC2C_ANALYSIS_GROUP_H

#include "analysis/analysis.h"

/* Some sites, and their sum. */
struct group {
	const struct site *const *sites;
	u32 nr_sites;
	const struct site *top; /* the most contended, else the busiest */
	struct counts counts;
};

/* Adds the CPUs and the nodes of its sites to the sets. */
void group_where(const struct group *group, struct cpus *cpus, struct cpus *nodes);
void group_node_cpus(const struct group *group, u32 node, struct cpus *cpus);

/* An id is KC2C_MANY_TASKS, and the name is empty, where the sites differ. */
struct group_task {
	u32 pid;
	u32 tid;
	str_id comm;
};

struct group_task group_task(const struct group *group);

/* "read", "write" or "atomic". */
const char *group_access(const struct group *group);

/* A sum of sites that agree in something. */
struct tally {
	const struct site *site; /* the first of them */
	u64 key;
	u64 contended;
	u64 writes;
	u64 samples;
};

struct tallies {
	struct tally *items;
	u32 len;
	u32 capacity;
};

enum tally_by {
	TALLY_FUNCTION,
	TALLY_CALLER,
	TALLY_STACK, /* by the functions in it; the key is 0 for none */
	TALLY_OBJECT,
	TALLY_NODE,
};

/* Hottest first. The caller frees them with vec_free(). */
struct tallies group_tally(const struct analysis *analysis, const struct group *group,
			   enum tally_by by);

/* "vfs_read, fput": up to @limit of the functions that write, or that miss. May be "". */
char *group_functions(const struct analysis *analysis, const struct group *group, bool writers,
		      u32 limit);

/* The code that most often led to these sites, outside locking code; 0 without stacks. */
u32 group_caller(const struct analysis *analysis, const struct group *group);

#endif
