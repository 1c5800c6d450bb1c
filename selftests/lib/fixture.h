/* SPDX-License-Identifier: GPL-2.0 */
/* Drives the fixture module, in a guest. See selftests/fixture/main.c. */
#ifndef KC2C_SELFTESTS_FIXTURE_H
#define KC2C_SELFTESTS_FIXTURE_H

#include "lib/rig.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

struct planted {
	u64 start;
	u64 size; /* 0 if the fixture cannot know */
	u64 addr; /* that the reader touches */
	u64 phys;
};

/* Returns 0 or a negative error number. */
int load_module(const char *path);

/* The rest exit if they fail. */

/* Loads the module if need be. */
int fixture_open(void);
__printf(2, 3) void fixture_command(int fixture, const char *fmt, ...);
struct planted fixture_plant(int fixture, const char *name);
/* Plants an anonymous page, the first page of @file, a page table and a struct page. */
void fixture_add_pages(int fixture, int file);

/* Makes the cgroup if need be, with the memory and cpu controllers. @path is like "/a". */
void join_cgroup(const char *path);
/* Leaves it first. */
void remove_cgroup(const char *path);

/*
 * A recording, into kc2c.data in a scratch directory, of every HITM between
 * these two calls and of no other access.
 */
void exhaustive_start(void);
void exhaustive_stop(void);

#endif
