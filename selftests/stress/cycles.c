// SPDX-License-Identifier: GPL-2.0
/* Recordings, the module and CPUs come and go. */
#include <signal.h>
#include <sys/wait.h>

#include "stress.h"
#include "util/base.h"

#define MAX_WAITS 1000
#define CLIENTS 2
#define MAX_PAUSE_US 60000000ULL

void start_and_stop(u32 count)
{
	struct client *client = connect_client();
	u64 samples = 0, sampled = 0;

	inject_in_background();
	for (u32 i = 0; i < count; i++) {
		u64 seen;

		CHECK(!start(client, (i % 2 ? KC2C_F_OWNED : 0) | (i % 3 ? 0 : KC2C_F_STACKS)));
		make_traffic(i % 2);
		if (i % 8 == 0)
			snapshot(client);
		seen = finish(client);
		samples += seen;
		sampled += !!seen;
		if (i % 100 == 99 && i + 1 < count)
			tell("%u cycles so far", i + 1);
	}
	tell("%u cycles, %llu of them with samples, %llu samples", count, sampled, samples);
	CHECK(sampled == count);
}

/* A dump holds the module, and outlives the recording that it shows. */
static void unload_in_dump(struct client *client)
{
	struct client *reader = connect_client();
	int result;

	start_large(client);
	client_request(reader, KC2C_CMD_SNAPSHOT);
	CHECK(!client_send(reader));
	CHECK(unload("kc2c") == -EWOULDBLOCK);
	finish(client);
	while ((result = client_read(reader)) > 0)
		;
	CHECK(!result && check_snapshot(reader)->kept);
	client_close(reader);
}

void load_and_unload(u32 count)
{
	enum {
		RUNNING,
		OWNED,
		STOPPED,
		DUMPING,
		NR_STATES
	};

	inject_in_background();

	for (u32 i = 0; i < count; i++) {
		struct client *client = connect_client();

		if (i % NR_STATES == DUMPING) {
			unload_in_dump(client);
		} else {
			CHECK(!start(client, i % NR_STATES == OWNED ? KC2C_F_OWNED : 0));
			make_traffic(i / NR_STATES % 2);
		}
		if (i % NR_STATES == STOPPED)
			CHECK(!client_command(client, KC2C_CMD_STOP));
		CHECK(!unload("kc2c"));
		CHECK(client_state(client) < 0);
		client_close(client);
	}
	tell("%u cycles: running, owned, stopped and dumping in turn", count);
}

/* The pauses outgrow the dumps, so that the module is sooner or later free of them. */
static void dump_until_unloaded(struct client *client)
{
	for (u64 factor = 1;; factor *= 2) {
		const u64 began = monotonic_ns();

		if (client_command(client, KC2C_CMD_SNAPSHOT))
			exit(0);
		check_snapshot(client);
		usleep(random_below(min(factor * (monotonic_ns() - began) / 1000, MAX_PAUSE_US) +
				    1));
	}
}

void unload_under_clients(u32 count)
{
	u32 refusals = 0;
	int status;

	inject_in_background();

	for (u32 i = 0; i < count; i++) {
		struct client *client = connect_client();
		int result;

		CHECK(!start(client, 0));
		client_close(client);
		for (int n = 0; n < CLIENTS; n++) {
			client = connect_client();
			seed_random(i * CLIENTS + n);
			if (!fork())
				dump_until_unloaded(client);
			client_close(client);
		}
		usleep(50000);
		for (; (result = unload("kc2c")) == -EWOULDBLOCK; refusals++)
			usleep(10000);
		CHECK(!result);
		for (int n = 0; n < CLIENTS; n++)
			CHECK(wait(&status) > 0 && !status);
	}
	tell("%u unloads among dumping clients, after %u refusals", count, refusals);
}

static void set_online(int cpu, bool online)
{
	CHECK(!write_text(online ? "1" : "0", "/sys/devices/system/cpu/cpu%d/online", cpu));
}

static struct kc2c_cpu state_of(struct client *client, int cpu)
{
	snapshot(client);
	CHECK(cpu < ROWS(client, KC2C_A_CPUS, struct kc2c_cpu));
	return ((struct kc2c_cpu *)client->reply[KC2C_A_CPUS].data)[cpu];
}

static void wait_for_samples(struct client *client, int cpu)
{
	const u64 before = state_of(client, cpu).seen;

	for (int waits = 0; state_of(client, cpu).seen == before; waits++) {
		CHECK(waits < MAX_WAITS);
		make_traffic(cpu);
	}
	run_on(0);
}

void cpu_hotplug(u32 count)
{
	struct client *client = connect_client();

	/* The CPU ids have a hole at the start, and it is filled later. */
	set_online(1, false);
	CHECK(!start(client, KC2C_F_OWNED));
	wait_for_samples(client, 2);
	CHECK(!state_of(client, 1).flags && !state_of(client, 1).seen);

	for (u32 i = 0; i <= count; i++) {
		if (i)
			set_online(1, false);
		set_online(1, true);
		wait_for_samples(client, 1);
	}
	CHECK(!(state_of(client, 1).flags & KC2C_CPU_FAILED));

	set_online(2, false);
	finish(client);
	set_online(2, true);
	tell("a CPU joined late, and was sampled again after each of %u returns", count);
}
