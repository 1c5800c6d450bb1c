/* SPDX-License-Identifier: GPL-2.0 */
/* What the scenarios of the stress test share. Each runs in a process of its own. */
#ifndef KC2C_STRESS_H
#define KC2C_STRESS_H

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include <uapi/kc2c_owner.h>

#include "lib/client.h"
#include "lib/fixture.h"

#define FREQ 500

#define CHECK(condition)                                                              \
	do {                                                                          \
		if (!(condition))                                                     \
			errx(1, "%s:%d: not so: %s", __FILE__, __LINE__, #condition); \
	} while (0)

#define ROWS(client, attr, type) ((client)->reply[attr].size / sizeof(type))

/* The true offsets of the running kernel. */
extern struct kc2c_offsets offsets;

/* A comment in the test's output, for counts. */
__printf(1, 2) void tell(const char *fmt, ...);

/* The same numbers in every run, from each seed. */
void seed_random(u64 seed);
u64 random_below(u64 limit);
u64 random_word(void);

/* These return 0 or a negative error number. */
int load_kc2c(void);
int unload(const char *module);

/* The first number after @key in a small file. */
u64 read_number(const char *path, const char *key);

/* Loads the module if need be. */
struct client *connect_client(void);

/* Begins a START with small tables and true offsets, to which a caller may add. */
struct nlmsghdr *begin_start(struct client *client, u32 flags);
/* Adds the fixture's PMU to a START. */
void put_injector(struct nlmsghdr *request);
int start(struct client *client, u32 flags);
int start_submitted(struct client *client, const struct kc2c_offsets *with);

/* Checks that the snapshot in the client's last reply adds up, and returns its counts. */
const struct kc2c_stats *check_snapshot(const struct client *client);
const struct kc2c_stats *snapshot(struct client *client);

/* Stops the recording, checks it and releases it. Returns the samples that it saw. */
u64 finish(struct client *client);

/* Submits a contended load of each address. */
int submit_addresses(struct client *client, const u64 *addrs, u32 count);

/* Starts a recording whose dump takes many messages. */
void start_large(struct client *client);

void run_on(int cpu);

/* Has @cpu make some system calls, for there to be samples. */
void make_traffic(int cpu);

/*
 * The simulated PMU makes a checked kernel too slow for many rounds. So from
 * here on a child injects samples on CPU 2, make_traffic() injects some too,
 * and only one START in NMI_SHARE asks for the simulated PMU as well.
 */
#define NMI_SHARE 25
void inject_in_background(void);

/* The scenarios. */
void start_and_stop(u32 count);
void load_and_unload(u32 count);
void unload_under_clients(u32 count);
void many_clients(u32 count);
void killed_clients(u32 count);
void killed_controller(u32 count);
void cpu_hotplug(u32 count);
void objects_destroyed(u32 count);
void failed_allocations(u32 count);
void wild_addresses(u32 count);
void wrong_offsets(u32 count);
void malformed_messages(u32 count);
void unprivileged(u32 count);
void lockdown(u32 count);

#endif
