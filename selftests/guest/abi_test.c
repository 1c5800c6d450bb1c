// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.1; --kernel 6.12; --kernel latest
/* The netlink ABI, through a client that shares no code with the controller. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>

#include <kselftest_harness.h>

#include "lib/client.h"
#include "lib/run.h"

#define USER_ADDR 0x7f0000001000ULL
#define USER_IP 0x401000ULL
#define PHYS 0x12345000ULL
#define NOBODY 65534

FIXTURE(abi)
{
	struct client *client;
};

FIXTURE_SETUP(abi)
{
	if (access("/sys/module/kc2c", F_OK))
		ASSERT_EQ(0, run("insmod $KC2C_MODULE").status);
	self->client = client_open();
	ASSERT_NE(NULL, self->client);
}

FIXTURE_TEARDOWN(abi)
{
	client_command(self->client, KC2C_CMD_STOP);
	client_command(self->client, KC2C_CMD_RELEASE);
	client_close(self->client);
}

static struct kc2c_sample sample_at(u64 addr, u64 phys, u64 data_src)
{
	return (struct kc2c_sample){
		.addr = addr,
		.phys = phys,
		.ip = USER_IP,
		.data_src = data_src,
		.pid = 7,
		.tid = 7,
	};
}

static const struct kc2c_stats *stats_of(const struct client *client)
{
	return client->reply[KC2C_A_STATS].data;
}

static size_t count_of(const struct client *client, enum kc2c_attr attr, size_t row_size)
{
	return client->reply[attr].size / row_size;
}

TEST_F(abi, goes_from_idle_to_running_to_stopped_to_idle)
{
	struct client *client = self->client;

	EXPECT_EQ(KC2C_STATE_IDLE, client_state(client));
	EXPECT_EQ(-ENOENT, client_command(client, KC2C_CMD_STOP));
	EXPECT_EQ(-ENOENT, client_command(client, KC2C_CMD_SNAPSHOT));

	mnl_attr_put(client_start_events(client, 0, 1000), KC2C_A_CONTEXT, 5, "mine");
	ASSERT_EQ(0, client_call(client));
	EXPECT_EQ(KC2C_STATE_RUNNING, client_state(client));
	EXPECT_STREQ("mine", client->reply[KC2C_A_CONTEXT].data);
	EXPECT_EQ(-EEXIST, client_start_submitted(client, 0));
	EXPECT_EQ(-EBUSY, client_command(client, KC2C_CMD_RELEASE));

	mnl_attr_put_u64(client_request(client, KC2C_CMD_STOP), KC2C_A_ID, 1);
	EXPECT_EQ(-ENOENT, client_call(client));
	EXPECT_EQ(0, client_command(client, KC2C_CMD_STOP));
	EXPECT_EQ(KC2C_STATE_STOPPED, client_state(client));
	EXPECT_EQ(0, client_command(client, KC2C_CMD_SNAPSHOT));
	EXPECT_EQ(0, client_command(client, KC2C_CMD_RELEASE));
	EXPECT_EQ(KC2C_STATE_IDLE, client_state(client));
}

TEST_F(abi, a_snapshot_of_a_running_recording_adds_up)
{
	struct client *client = self->client;
	const struct kc2c_stats *stats;
	const struct kc2c_cpu *cpus;
	u64 accounted, by_cpu = 0;

	client_start_events(client, 0, 4000);
	ASSERT_EQ(0, client_call(client));
	ASSERT_EQ(0, run("cases file 0.3").status);
	ASSERT_EQ(0, client_command(client, KC2C_CMD_SNAPSHOT));

	stats = stats_of(client);
	accounted = stats->kept;
	for (int why = 0; why < KC2C_NR_DISCARDS; why++)
		accounted += stats->discarded[why];
	cpus = client->reply[KC2C_A_CPUS].data;
	for (size_t cpu = 0; cpu < count_of(client, KC2C_A_CPUS, sizeof(*cpus)); cpu++)
		by_cpu += cpus[cpu].seen;
	EXPECT_GT(stats->kept, 0);
	EXPECT_EQ(stats->seen, accounted);
	EXPECT_EQ(stats->seen, by_cpu);
}

TEST_F(abi, two_views_of_one_physical_line_are_one_row)
{
	const struct kc2c_sample samples[] = {
		sample_at(USER_ADDR + 8, PHYS + 8, SRC_HITM),
		sample_at(2 * USER_IP + 16, PHYS + 16, SRC_STORE),
		sample_at(USER_ADDR + 64, 0, SRC_HITM),
		sample_at(0, 0, SRC_HITM),
		sample_at(USER_ADDR, PHYS, 0),
		{ .addr = USER_ADDR, .data_src = SRC_HITM, .cpu = KC2C_MAX_CPUS },
	};
	const struct kc2c_line *lines, *physical, *virtual;
	struct client *client = self->client;

	ASSERT_EQ(0, client_start_submitted(client, 0));
	ASSERT_EQ(0, client_submit(client, samples, sizeof(samples)));
	ASSERT_EQ(0, client_command(client, KC2C_CMD_SNAPSHOT));

	EXPECT_EQ(ARRAY_SIZE(samples), stats_of(client)->seen);
	EXPECT_EQ(3, stats_of(client)->kept);
	EXPECT_EQ(1, stats_of(client)->discarded[KC2C_DROP_NO_ADDRESS]);
	EXPECT_EQ(1, stats_of(client)->discarded[KC2C_FILTER_NOT_MEMORY]);
	EXPECT_EQ(1, stats_of(client)->discarded[KC2C_DROP_INVALID]);

	lines = client->reply[KC2C_A_LINES].data;
	ASSERT_EQ(2, count_of(client, KC2C_A_LINES, sizeof(*lines)));
	physical = &lines[lines[0].space != KC2C_SPACE_PHYSICAL];
	virtual = &lines[lines[0].space == KC2C_SPACE_PHYSICAL];
	EXPECT_EQ(PHYS, physical->addr);
	EXPECT_EQ(1, physical->counts[KC2C_LOCAL_HITM]);
	EXPECT_EQ(1, physical->counts[KC2C_STORE]);
	EXPECT_EQ(USER_ADDR + 64, virtual->addr);
	EXPECT_EQ(KC2C_SPACE_OF_PID(7), virtual->space);
}

TEST_F(abi, a_line_that_turns_hot_after_a_million_cold_ones_is_there)
{
	struct client *client = self->client;
	const struct kc2c_line *lines, *hot = NULL;
	struct kc2c_sample batch[500];
	u64 next = PHYS;

	ASSERT_EQ(0, client_start_submitted(client, 0));
	for (int round = 0; round < 2100; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(batch); i++)
			batch[i] = sample_at(USER_ADDR, next += 64, i % 8 ? SRC_STORE : SRC_HITM);
		if (round >= 2000)
			batch[0].phys = PHYS;
		ASSERT_EQ(0, client_submit(client, batch, sizeof(batch)));
	}
	ASSERT_EQ(0, client_command(client, KC2C_CMD_SNAPSHOT));

	lines = client->reply[KC2C_A_LINES].data;
	for (size_t i = 0; i < count_of(client, KC2C_A_LINES, sizeof(*lines)); i++)
		if (!hot || lines[i].samples[KC2C_CONTENDED] > hot->samples[KC2C_CONTENDED])
			hot = &lines[i];
	ASSERT_NE(NULL, hot);
	EXPECT_EQ(PHYS, hot->addr);
	EXPECT_LE(hot->samples[KC2C_CONTENDED], 100);
	EXPECT_GE(hot->samples[KC2C_CONTENDED] + hot->error[KC2C_CONTENDED], 100);
}

TEST_F(abi, the_module_names_a_global)
{
	const u64 jiffies = strtoull(run("grep -m1 ' jiffies_64$' /proc/kallsyms").out, NULL, 16);
	const struct kc2c_sample sample = sample_at(jiffies, 0, SRC_HITM);
	struct client *client = self->client;
	const struct kc2c_symbol *symbols;
	const struct kc2c_line *line;

	ASSERT_EQ(0, client_start_submitted(client, 0));
	ASSERT_EQ(0, client_submit(client, &sample, sizeof(sample)));
	ASSERT_EQ(0, client_command(client, KC2C_CMD_SNAPSHOT));

	line = client->reply[KC2C_A_LINES].data;
	symbols = client->reply[KC2C_A_SYMBOLS].data;
	ASSERT_NE(NULL, line);
	ASSERT_NE(NULL, symbols);
	EXPECT_EQ(KC2C_SPACE_PHYSICAL, line->space);
	EXPECT_EQ(jiffies, symbols[0].start);
	EXPECT_EQ(0, strncmp(symbols[0].name, "jiffies", strlen("jiffies")));
}

TEST_F(abi, samples_come_only_from_the_owner_and_only_whole)
{
	struct kc2c_sample samples[2] = { sample_at(USER_ADDR, PHYS, SRC_HITM),
					  { .nr_frames = 1 } };
	struct client *stranger = client_open();
	struct client *client = self->client;

	ASSERT_EQ(0, client_start_submitted(client, 0));
	EXPECT_EQ(-ENOENT, client_submit(stranger, samples, sizeof(samples[0])));
	EXPECT_EQ(-EINVAL, client_submit(client, samples, sizeof(samples)));
	samples[1].nr_frames = 1ULL << 61;
	EXPECT_EQ(-EINVAL, client_submit(client, samples, sizeof(samples)));
	ASSERT_EQ(0, client_command(client, KC2C_CMD_SNAPSHOT));
	EXPECT_EQ(0, stats_of(client)->seen);
	client_close(stranger);
}

TEST_F(abi, an_owned_recording_ends_with_its_socket)
{
	struct client *owner = client_open();

	ASSERT_EQ(0, client_start_submitted(owner, 0));
	client_close(owner);
	EXPECT_EQ(KC2C_STATE_IDLE, client_state(self->client));

	owner = client_open();
	ASSERT_EQ(0, client_start_submitted(owner, KC2C_F_KEEP));
	client_close(owner);
	EXPECT_EQ(KC2C_STATE_STOPPED, client_state(self->client));
}

static void start_one_event(struct client *client, u32 type, u32 freq)
{
	struct nlmsghdr *request = client_request(client, KC2C_CMD_START);
	struct nlattr *nest = mnl_attr_nest_start(request, KC2C_A_EVENT);

	mnl_attr_put_u32(request, KC2C_EVENT_A_TYPE, type);
	mnl_attr_put_u32(request, KC2C_EVENT_A_FREQ, freq);
	mnl_attr_nest_end(request, nest);
}

/* The request that has been built must fail with @err, in words that include @words. */
static bool is_refused(struct client *client, int err, const char *words)
{
	const int result = client_call(client);

	if (result == -err && strstr(client->message, words))
		return true;
	fprintf(stderr, "# got %d '%s'\n", result, client->message);
	return false;
}

TEST_F(abi, bad_requests_are_refused_in_words)
{
	struct client *client = self->client;

	client_request(client, KC2C_CMD_START);
	EXPECT_TRUE(is_refused(client, EINVAL, "either events or"));
	start_one_event(client, PERF_TYPE_RAW, 0);
	EXPECT_TRUE(is_refused(client, EINVAL, "period or a frequency"));
	start_one_event(client, PERF_TYPE_RAW, KC2C_MAX_FREQ + 1);
	EXPECT_TRUE(is_refused(client, ERANGE, "highest frequency"));
	start_one_event(client, PERF_TYPE_SOFTWARE, 100);
	EXPECT_TRUE(is_refused(client, EOPNOTSUPP, "does not sample memory"));
	start_one_event(client, 12345, 100);
	EXPECT_TRUE(is_refused(client, ENOENT, "PMU refused"));

	mnl_attr_put_u64(client_start_events(client, 0, 100), KC2C_A_MEMORY, KC2C_MAX_MEMORY + 1);
	EXPECT_TRUE(is_refused(client, ERANGE, "4 GiB"));
	mnl_attr_put_u64(client_start_events(client, 0, 100), KC2C_A_MEMORY, KC2C_MAX_MEMORY);
	EXPECT_TRUE(is_refused(client, ERANGE, "half of the machine"));
	mnl_attr_put_u32(client_start_events(client, 0, 100), KC2C_A_PID, INT32_MAX);
	EXPECT_TRUE(is_refused(client, ESRCH, "no process"));
	mnl_attr_put_u32(client_start_events(client, 0, 100), KC2C_A_CGROUP_FD, STDOUT_FILENO);
	EXPECT_TRUE(is_refused(client, EBADF, "cgroup2"));

	client_start_events(client, KC2C_F_ALL + 1, 100);
	EXPECT_TRUE(is_refused(client, EINVAL, "reserved bit"));
	mnl_attr_put_u32(client_start_events(client, 0, 100), KC2C_A_STATE, 0);
	EXPECT_TRUE(is_refused(client, EINVAL, "attribute"));
	mnl_attr_put_u32(client_request(client, KC2C_CMD_STATUS), KC2C_A_FLAGS, 0);
	EXPECT_TRUE(is_refused(client, EINVAL, "attribute"));
	EXPECT_EQ(KC2C_STATE_IDLE, client_state(client));
}

static int keep_only(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	sets[CAP_TO_INDEX(capability)].permitted = CAP_TO_MASK(capability);
	sets[CAP_TO_INDEX(capability)].effective = CAP_TO_MASK(capability);
	return syscall(SYS_capset, &header, sets);
}

static int become_nobody(int unused)
{
	return setuid(NOBODY);
}

/* How many commands a process is refused once it has called @change. */
static int count_refusals(int (*change)(int arg), int arg)
{
	int status, refusals = 0;
	struct client *client;

	if (fork()) {
		wait(&status);
		return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
	}
	if (change(arg))
		abort();
	client = client_open();
	for (u8 cmd = KC2C_CMD_LOOKUP; cmd >= KC2C_CMD_START; cmd--)
		refusals += client_command(client, cmd) == -EPERM &&
			    !client->reply[KC2C_A_STATE].size;
	_exit(refusals);
}

TEST_F(abi, only_perfmon_and_sys_admin_of_the_initial_namespace_get_in)
{
	const int nr_commands = KC2C_CMD_LOOKUP;

	ASSERT_EQ(0, client_start_submitted(self->client, 0));
	EXPECT_EQ(nr_commands, count_refusals(become_nobody, 0));
	EXPECT_EQ(nr_commands, count_refusals(keep_only, CAP_NET_ADMIN));
	EXPECT_EQ(nr_commands, count_refusals(unshare, CLONE_NEWUSER));
	EXPECT_EQ(nr_commands, count_refusals(unshare, CLONE_NEWUSER | CLONE_NEWNET));
	EXPECT_EQ(KC2C_STATE_RUNNING, client_state(self->client));

	EXPECT_EQ(0, count_refusals(keep_only, CAP_PERFMON));
	EXPECT_EQ(0, count_refusals(keep_only, CAP_SYS_ADMIN));
}

TEST_HARNESS_MAIN
