// SPDX-License-Identifier: GPL-2.0
/* Clients that get in each other's way, or die. */
#include <signal.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include "lib/run.h"
#include "stress.h"
#include "util/base.h"

#define CLIENTS 4
#define MAX_DUMPS 8
#define MAX_WAITS 3000

enum stage {
	CONNECTED,
	STARTED,
	SUBMITTED,
	IN_DUMP,
	STOPPED,
	IN_LAST_DUMP,
	AT_RANDOM,
	NR_STAGES
};

static void act_at_random(u32 count)
{
	static const u8 commands[] = { KC2C_CMD_START, KC2C_CMD_STATUS,	 KC2C_CMD_SNAPSHOT,
				       KC2C_CMD_STOP,  KC2C_CMD_RELEASE, KC2C_CMD_UNSPEC };
	struct client *client = connect_client();

	while (count--) {
		const u8 command = commands[random_below(ARRAY_SIZE(commands))];
		int result = 0;

		if (command == KC2C_CMD_START) {
			result = start(client, random_below(2) ? KC2C_F_OWNED : 0);
		} else if (command) {
			result = client_command(client, command);
		} else {
			client_close(client);
			client = connect_client();
		}
		CHECK(!result || result == -EEXIST || result == -ENOENT || result == -EBUSY);
		if (!result && command == KC2C_CMD_SNAPSHOT)
			check_snapshot(client);
	}
	exit(0);
}

/* Unread dumps are bounded, and closing their sockets frees them. */
static void hoard_dumps(struct client *client)
{
	struct client *readers[MAX_DUMPS];

	start_large(client);
	for (int i = 0; i < MAX_DUMPS; i++) {
		readers[i] = connect_client();
		client_request(readers[i], KC2C_CMD_SNAPSHOT);
		CHECK(!client_send(readers[i]));
	}
	CHECK(client_command(client, KC2C_CMD_SNAPSHOT) == -EBUSY);
	for (int i = 0; i < MAX_DUMPS; i++)
		client_close(readers[i]);
	for (int waits = 0; client_command(client, KC2C_CMD_SNAPSHOT); waits++) {
		CHECK(waits < MAX_WAITS);
		usleep(10000);
	}
	finish(client);
}

static void clear(struct client *client)
{
	client_command(client, KC2C_CMD_STOP);
	client_command(client, KC2C_CMD_RELEASE);
	CHECK(client_state(client) == KC2C_STATE_IDLE);
}

void many_clients(u32 count)
{
	struct client *client = connect_client();
	int status;

	inject_in_background();
	for (int i = 0; i < CLIENTS; i++) {
		seed_random(i);
		if (!fork())
			act_at_random(count);
	}
	for (int i = 0; i < CLIENTS; i++)
		CHECK(wait(&status) > 0 && !status);
	clear(client);
	hoard_dumps(client);
	tell("%d clients at once, %u requests each", CLIENTS, count);
}

static void reach(enum stage now, enum stage last)
{
	if (now == last)
		raise(SIGKILL);
}

static void live_until(enum stage last, bool submits)
{
	struct client *client = connect_client();

	for (;;) {
		reach(CONNECTED, last);
		if (submits)
			start_large(client);
		else
			CHECK(!start(client, KC2C_F_OWNED));
		reach(STARTED, last);
		make_traffic(1);
		reach(SUBMITTED, last);
		client_request(client, KC2C_CMD_SNAPSHOT);
		CHECK(!client_send(client));
		reach(IN_DUMP, last);
		while (client_read(client) > 0)
			;
		CHECK(!client_command(client, KC2C_CMD_STOP));
		reach(STOPPED, last);
		client_request(client, KC2C_CMD_SNAPSHOT);
		CHECK(!client_send(client));
		reach(IN_LAST_DUMP, last);
		while (client_read(client) > 0)
			;
		CHECK(!client_command(client, KC2C_CMD_RELEASE));
	}
}

static void wait_for_kill(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child);
	CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

void killed_clients(u32 count)
{
	struct client *client = connect_client();

	inject_in_background();
	for (u32 i = 0; i < count * NR_STAGES; i++) {
		const pid_t child = fork();

		if (!child)
			live_until(i % NR_STAGES, i % 2);
		if (i % NR_STAGES == AT_RANDOM) {
			usleep(random_below(500000));
			kill(child, SIGKILL);
		}
		wait_for_kill(child);
		CHECK(client_state(client) == KC2C_STATE_IDLE);
	}
	tell("%u clients killed, at %d stages in turn", count * NR_STAGES, NR_STAGES);
}

static pid_t spawn_record(void)
{
	const pid_t child = fork();

	if (!child) {
		CHECK(freopen("/dev/null", "w", stderr));
		execlp("kc2c", "kc2c", "record", "--mem", "2M", NULL);
		exit(1);
	}
	return child;
}

static void wait_for_state(struct client *client, enum kc2c_state state)
{
	for (int waits = 0; client_state(client) != (int)state; waits++) {
		CHECK(waits < MAX_WAITS);
		usleep(10000);
	}
}

void killed_controller(u32 count)
{
	struct client *client = connect_client();

	enter_scratch_dir();
	for (u32 i = 0; i < count; i++) {
		const pid_t child = spawn_record();

		/* While it records, while it saves, and while it prepares. */
		if (i % 3 != 2)
			wait_for_state(client, KC2C_STATE_RUNNING);
		if (i % 3 == 1)
			kill(child, SIGINT);
		usleep(random_below(i % 3 == 2 ? 1000000 : 20000));
		kill(child, SIGKILL);
		CHECK(waitpid(child, NULL, 0) == child);
		CHECK(client_state(client) != KC2C_STATE_RUNNING);
		clear(client);
	}

	CHECK(!run("setsid --wait sh -c 'kc2c start --mem 2M; kill -HUP $$' 2>&1 || true").status);
	make_traffic(1);
	CHECK(client_state(client) == KC2C_STATE_RUNNING);
	finish(client);
	tell("kc2c record killed %u times; kc2c start outlived its shell", count);
}

/* What is running can still be ended, but shows no address. */
void lockdown(u32 count)
{
	struct client *client = connect_client();

	mount("securityfs", "/sys/kernel/security", "securityfs", 0, NULL);
	CHECK(!write_text("integrity", "/sys/kernel/security/lockdown"));
	CHECK(!start(client, 0));
	snapshot(client);

	CHECK(!write_text("confidentiality", "/sys/kernel/security/lockdown"));
	CHECK(client_command(client, KC2C_CMD_SNAPSHOT) == -EPERM);
	CHECK(strstr(client->message, "lockdown") && !client->reply[KC2C_A_LINES].size);
	CHECK(!client_command(client, KC2C_CMD_STOP));
	CHECK(!client_command(client, KC2C_CMD_RELEASE));
	CHECK(start(client, 0) == -EPERM);
}
