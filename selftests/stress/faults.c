// SPDX-License-Identifier: GPL-2.0
/* Fails the first allocation of an operation, then the second, until it makes no more. */
#include <fcntl.h>

#include "lib/run.h"
#include "stress.h"
#include "util/base.h"

#define DEBUG_FS "/sys/kernel/debug"

struct operation {
	const char *name;
	/* Returns the result of the request that is under test. */
	int (*attempt)(struct client *client);
	void (*undo)(struct client *client);
};

static void allow_faults(void)
{
	CHECK(!write_text("N", DEBUG_FS "/failslab/ignore-gfp-wait"));
	CHECK(!write_text("0", DEBUG_FS "/failslab/verbose"));
	CHECK(!write_text("N", DEBUG_FS "/fail_page_alloc/ignore-gfp-wait"));
	CHECK(!write_text("N", DEBUG_FS "/fail_page_alloc/ignore-gfp-highmem"));
	CHECK(!write_text("0", DEBUG_FS "/fail_page_alloc/min-order"));
	CHECK(!write_text("0", DEBUG_FS "/fail_page_alloc/verbose"));
}

/* A fault that is still pending may meet this very write, or the read below. */
static void arm(int control, u32 nth)
{
	char text[16];
	const int len = snprintf(text, sizeof(text), "%u", nth);

	while (pwrite(control, text, len, 0) < 0)
		CHECK(errno == EFAULT);
}

/* Returns whether the fault happened. */
static bool disarm(int control)
{
	char left[16] = "";
	const bool has_read = pread(control, left, sizeof(left) - 1, 0) > 0;

	arm(control, 0);
	return has_read && left[0] == '0';
}

/* A failure may also swallow the reply, so only the sending is put under test. */
static void drain(struct client *client)
{
	static char buffer[CLIENT_BUFFER_SIZE];
	const int fd = mnl_socket_get_fd(client->socket);

	while (recv(fd, buffer, sizeof(buffer), MSG_DONTWAIT) > 0 || errno == ENOBUFS)
		errno = 0;
}

static void fail_each(const struct operation *operation, struct client *client, pid_t task)
{
	char *path __free = xasprintf("/proc/%d/fail-nth", task);
	const int control = open(path, O_RDWR);
	bool happened = true;
	u32 nth;

	CHECK(control >= 0);
	for (nth = 0; happened;) {
		arm(control, ++nth);
		operation->attempt(client);
		happened = disarm(control);
		drain(client);
		operation->undo(client);
	}
	close(control);
	CHECK(nth > 1);
	tell("%s: failed each of %u allocations and copies", operation->name, nth - 1);
}

static int send_start(struct client *client)
{
	begin_start(client, KC2C_F_OWNED | KC2C_F_STACKS);
	return client_send(client);
}

/* It either started or left nothing behind. */
static void undo_start(struct client *client)
{
	if (client_state(client) != KC2C_STATE_IDLE)
		finish(client);
}

static int send_snapshot(struct client *client)
{
	client_request(client, KC2C_CMD_SNAPSHOT);
	return client_send(client);
}

static int send_status(struct client *client)
{
	client_request(client, KC2C_CMD_STATUS);
	return client_send(client);
}

static void still_records(struct client *client)
{
	make_traffic(0);
	CHECK(snapshot(client)->seen);
}

static int send_lookup(struct client *client)
{
	mnl_attr_put_u64(client_request(client, KC2C_CMD_LOOKUP), KC2C_A_ADDRESS, ~0ULL << 31);
	return client_send(client);
}

/* Loading is left out: the module's init allocates nothing of its own. */
void failed_allocations(u32 count)
{
	static const struct operation starting = { "START", send_start, undo_start };
	static const struct operation per_cpu = { "START on CPU 1", send_start, undo_start };
	static const struct operation dumping = { "SNAPSHOT", send_snapshot, still_records };
	static const struct operation asking = { "STATUS", send_status, still_records };
	static const struct operation looking = { "LOOKUP", send_lookup, still_records };
	struct client *client = connect_client();

	inject_in_background();
	allow_faults();
	fail_each(&starting, client, getpid());
	/* The events and the tables of a CPU are made by its hotplug thread. */
	fail_each(&per_cpu, client, (pid_t)strtol(run("pgrep -x cpuhp/1").out, NULL, 10));

	CHECK(!start(client, KC2C_F_OWNED | KC2C_F_STACKS));
	fail_each(&dumping, client, getpid());
	fail_each(&asking, client, getpid());
	fail_each(&looking, client, getpid());
	finish(client);
}
