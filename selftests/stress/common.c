// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "stress.h"

#define SUBMIT_MEMORY (2 << 20)
#define BATCH 256
#define LARGE_LINES 1024
#define TRAFFIC_CALLS 5
#define INJECT_PAUSE_US 10000

static const char *const targets[] = { "global", "kmalloc", "percpu", "vmalloc", "memcg_node" };

static u64 random_state = 1;
static int injector; /* the fixture, or 0 */
static u64 target_addrs[ARRAY_SIZE(targets)];

void tell(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	fputs("# ", stdout);
	vprintf(fmt, args);
	putchar('\n');
	va_end(args);
}

void seed_random(u64 seed)
{
	random_state = kc2c_hash(1, seed) | 1;
}

u64 random_word(void)
{
	random_state ^= random_state << 13;
	random_state ^= random_state >> 7;
	random_state ^= random_state << 17;
	return random_state;
}

u64 random_below(u64 limit)
{
	return random_word() % limit;
}

u64 read_number(const char *path, const char *key)
{
	const int fd = open(path, O_RDONLY);
	char text[4096] = "";

	if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0)
		err(1, "%s", path);
	close(fd);
	CHECK(strstr(text, key));
	return strtoull(strstr(text, key) + strlen(key), NULL, 0);
}

int load_kc2c(void)
{
	return load_module(getenv("KC2C_MODULE") ?: "");
}

int unload(const char *module)
{
	return syscall(SYS_delete_module, module, O_NONBLOCK) ? -errno : 0;
}

struct client *connect_client(void)
{
	struct client *client;

	if (access("/sys/module/kc2c", F_OK))
		CHECK(!load_kc2c());
	client = client_open();
	CHECK(client);
	return client;
}

void put_injector(struct nlmsghdr *request)
{
	struct nlattr *nest = mnl_attr_nest_start(request, KC2C_A_EVENT);
	static u32 type;

	type = type ?: read_number("/sys/bus/event_source/devices/fixture/type", "");
	mnl_attr_put_u32(request, KC2C_EVENT_A_TYPE, type);
	mnl_attr_put_u64(request, KC2C_EVENT_A_PERIOD, 1);
	mnl_attr_put_u64(request, KC2C_EVENT_A_DATA_SRC, SRC_HITM);
	mnl_attr_nest_end(request, nest);
}

struct nlmsghdr *begin_start(struct client *client, u32 flags)
{
	static u32 starts;
	struct nlmsghdr *request;

	if (!injector || ++starts % NMI_SHARE == 2) {
		request = client_start_events(client, flags, FREQ);
	} else {
		request = client_request(client, KC2C_CMD_START);
		mnl_attr_put_u32(request, KC2C_A_FLAGS, flags);
	}
	if (injector)
		put_injector(request);
	mnl_attr_put_u64(request, KC2C_A_MEMORY, KC2C_MIN_MEMORY);
	mnl_attr_put(request, KC2C_A_OFFSETS, sizeof(offsets), &offsets);
	return request;
}

int start(struct client *client, u32 flags)
{
	begin_start(client, flags);
	return client_call(client);
}

int start_submitted(struct client *client, const struct kc2c_offsets *with)
{
	struct nlmsghdr *request = client_request(client, KC2C_CMD_START);

	mnl_attr_put_u32(request, KC2C_A_FLAGS, KC2C_F_SUBMIT | KC2C_F_OWNED | KC2C_F_STACKS);
	mnl_attr_put_u64(request, KC2C_A_MEMORY, SUBMIT_MEMORY);
	mnl_attr_put(request, KC2C_A_OFFSETS, sizeof(*with), with);
	return client_call(client);
}

const struct kc2c_stats *check_snapshot(const struct client *client)
{
	const struct kc2c_owner *owners = client->reply[KC2C_A_OWNERS].data;
	const struct kc2c_stats *stats = client->reply[KC2C_A_STATS].data;
	const struct kc2c_site *sites = client->reply[KC2C_A_SITES].data;
	u64 accounted;

	CHECK(stats && owners);
	accounted = stats->kept;
	for (u32 why = 0; why < KC2C_NR_DISCARDS; why++)
		accounted += stats->discarded[why];
	CHECK(accounted == stats->seen);

	for (size_t i = 0; i < ROWS(client, KC2C_A_SITES, *sites); i++) {
		CHECK(sites[i].line < ROWS(client, KC2C_A_LINES, struct kc2c_line));
		CHECK(sites[i].stack < ROWS(client, KC2C_A_FRAMES, u64));
		CHECK(sites[i].owner < ROWS(client, KC2C_A_OWNERS, *owners));
		CHECK(sites[i].owner_offset < (owners[sites[i].owner].size ?: 1));
	}
	return stats;
}

const struct kc2c_stats *snapshot(struct client *client)
{
	CHECK(!client_command(client, KC2C_CMD_SNAPSHOT));
	return check_snapshot(client);
}

u64 finish(struct client *client)
{
	u64 seen;

	CHECK(!client_command(client, KC2C_CMD_STOP));
	seen = snapshot(client)->seen;
	CHECK(!client_command(client, KC2C_CMD_RELEASE));
	return seen;
}

int submit_addresses(struct client *client, const u64 *addrs, u32 count)
{
	struct kc2c_sample samples[BATCH];
	int result = 0;

	for (u32 done = 0; done < count && !result; done += BATCH) {
		const u32 n = min(count - done, BATCH);

		for (u32 i = 0; i < n; i++)
			samples[i] = (struct kc2c_sample){ .addr = addrs[done + i],
							   .ip = 1,
							   .data_src = SRC_HITM };
		result = client_submit(client, samples, n * sizeof(*samples));
	}
	return result;
}

void start_large(struct client *client)
{
	u64 addrs[LARGE_LINES];

	for (u32 i = 0; i < LARGE_LINES; i++)
		addrs[i] = (i + 1ULL) << 12;
	CHECK(!start_submitted(client, &offsets));
	CHECK(!submit_addresses(client, addrs, LARGE_LINES));
}

void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK(!sched_setaffinity(0, sizeof(set), &set));
}

static void inject(void)
{
	fixture_command(injector, "inject %llx", target_addrs[random_below(ARRAY_SIZE(targets))]);
}

void inject_in_background(void)
{
	injector = fixture_open();
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		target_addrs[i] = fixture_plant(injector, targets[i]).addr;
	if (fork())
		return;

	CHECK(!prctl(PR_SET_PDEATHSIG, SIGKILL));
	run_on(2);
	for (;;) {
		inject();
		usleep(INJECT_PAUSE_US);
	}
}

void make_traffic(int cpu)
{
	static int zero;
	char byte;

	zero = zero ?: open("/dev/zero", O_RDONLY | O_CLOEXEC);
	run_on(cpu);
	for (int i = 0; i < TRAFFIC_CALLS; i++)
		CHECK(pread(zero, &byte, 1, 0) == 1);
	if (injector)
		inject();
}
