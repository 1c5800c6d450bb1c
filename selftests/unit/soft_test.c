// SPDX-License-Identifier: GPL-2.0
/* The software source on this machine's own cores, on processes that the test starts. */
#include <kselftest_harness.h>
#include <sched.h>

#include "lib/run.h"
#include "soft/watchpoints.h"

#define KC2C "$KC2C_BUILD/kc2c"
#define SHARING "$KC2C_BUILD/selftests/workloads/sharing"
#define RECORD KC2C " record -e software -u"

FIXTURE(host)
{
	struct record_options options;
	struct scope scope;
	const char *lack;
};

FIXTURE_SETUP(host)
{
	const struct feeder_target target = { &self->options, getpid() };
	struct watchpoints set;
	cpu_set_t cpus;

	ASSERT_EQ(0, scope_init(&self->scope, &target, false));
	ASSERT_EQ(0, sched_getaffinity(0, sizeof(cpus), &cpus));
	if (watchpoints_open(&set, &self->scope, getpid()))
		self->lack = "perf_event_open gives no watchpoints here";
	else if (CPU_COUNT(&cpus) < 2)
		self->lack = "there is no second core";
	else if (run("uname -m | grep -qx x86_64").status)
		self->lack = "the software source needs x86-64";
	else if (!access("/sys/module/kc2c", F_OK))
		self->lack = "with the module, a recording would cover the whole machine";
	watchpoints_close(&set);
	enter_scratch_dir();
}

FIXTURE_TEARDOWN(host)
{
}

#define need_host()                                     \
	do {                                            \
		if (self->lack)                         \
			SKIP(return, "%s", self->lack); \
	} while (0)

/*
 * On a busy machine two threads may seldom run at once, and then they do not
 * contend. So @command, which lasts $T seconds, gets longer until it shows.
 */
static json_object *find(const char *command, const char *verdict)
{
	json_object *report = NULL;

	for (int tenths = 4;
	     tenths < 300 && strcmp(json_str(report, "/lines/0/verdict"), verdict) != 0;
	     tenths *= 4)
		report = run_json("T=%d.%d; (%s) >/dev/null && " KC2C " report --json", tenths / 10,
				  tenths % 10, command);
	return report;
}

/* Of the first line: a bit for each byte that was written, or only read. */
static u64 bytes_of(json_object *report, bool written)
{
	u64 bytes = 0;

	for (int i = 0; i < json_len(report, "/lines/0/accesses"); i++) {
		json_object *access = json_at(report, "/lines/0/accesses/%d", i);

		if (!!json_u64(access, "/stores") == written)
			bytes |= ((1ULL << json_u64(access, "/size")) - 1)
				 << json_u64(access, "/offset");
	}
	return bytes;
}

#define LONG 120 /* seconds */

TEST_F_TIMEOUT(host, finds_two_counters, LONG)
{
	json_object *report;

	need_host();
	report = find(RECORD " -g -- " SHARING " counters $T", "false");
	EXPECT_STREQ("false", json_str(report, "/lines/0/verdict"));
	EXPECT_STREQ("counters", json_str(report, "/lines/0/object/name"));
	EXPECT_STREQ("count", json_str(report, "/lines/0/accesses/0/symbol"));
	EXPECT_LT(0, json_len(report, "/lines/0/accesses/0/stacks"));
	EXPECT_EQ(0xffff, bytes_of(report, true));
	EXPECT_STREQ("software", json_str(report, "/source"));
	EXPECT_STREQ("false", json_str(report, "/measured"));
	EXPECT_EQ(0, json_u64(report, "/totals/hitm"));
}

TEST_F_TIMEOUT(host, tells_a_refcount_from_the_field_in_its_word, LONG)
{
	json_object *report;

	need_host();
	report = find(RECORD " -- " SHARING " refcount $T", "false");
	EXPECT_STREQ("false", json_str(report, "/lines/0/verdict"));
	EXPECT_EQ(0x0f, bytes_of(report, true));
	EXPECT_EQ(0xf0, bytes_of(report, false));
}

TEST_F_TIMEOUT(host, calls_one_counter_true_sharing_in_a_running_process, LONG)
{
	json_object *report;

	need_host();
	report = find(SHARING " one-counter 60 & " RECORD " -p $! --duration $T; kill $!", "true");
	EXPECT_STREQ("true", json_str(report, "/lines/0/verdict"));
	EXPECT_STREQ("total", json_str(report, "/lines/0/object/name"));
}

TEST_F_TIMEOUT(host, finds_a_writer_that_never_stalls_without_privilege, LONG)
{
	char *paranoid = run("cat /proc/sys/kernel/perf_event_paranoid").out;
	json_object *report;

	need_host();
	if (!geteuid() && strtol(paranoid, NULL, 10) > 2)
		SKIP(return, "perf_event_open is for root alone here");
	ASSERT_EQ(0, run("cp " KC2C " " SHARING " . && chmod 777 .").status);
	report = find(
		"$([ $(id -u) != 0 ] || echo setpriv --reuid 65534 --regid 65534 --clear-groups)"
		" ./kc2c record -- ./sharing cheap-writer $T",
		"false");
	EXPECT_STREQ("setting", json_str(report, "/lines/0/object/name"));
	EXPECT_EQ(0xff, bytes_of(report, true));
	EXPECT_EQ(0xffULL << 56, bytes_of(report, false));
}

TEST_F_TIMEOUT(host, joins_a_page_that_two_processes_map_apart, LONG)
{
	json_object *report;

	need_host();
	if (!self->scope.privileged)
		SKIP(return, "physical addresses take privilege");
	report = find(RECORD " -- " SHARING " shared-page $T", "false");
	EXPECT_STREQ("false", json_str(report, "/lines/0/verdict"));
	EXPECT_EQ(0xffff, bytes_of(report, true));
}

TEST_F_TIMEOUT(host, finds_nothing_where_no_line_moves, LONG)
{
	static const char *const patterns[] = {
		"padded-counters", "padded-refcount", "read-only", "private-misses",
		"private-copies",  "one-cpu",	      "migrate",
	};

	need_host();
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		json_object *report = run_json(RECORD " -- " SHARING " %s 0.4 >/dev/null && " KC2C
						      " report --json",
					       patterns[i]);

		EXPECT_LT(0, json_u64(report, "/samples/seen")) TH_LOG("%s", patterns[i]);
		EXPECT_EQ(0, json_len(report, "/lines")) TH_LOG("%s", patterns[i]);
	}
}

TEST_F(host, too_short_a_run_is_not_called_clean)
{
	need_host();
	EXPECT_STREQ("blind", json_str(run_json(RECORD " -- true && " KC2C " report --json"),
				       "/conclusion"));
}

TEST_F(host, every_arming_traps_its_budget_and_no_more)
{
	static u64 word;
	const struct watch watch = { (uintptr_t)&word, WORD_SIZE, .budget = 5 };
	struct watchpoints set;
	struct event trap;
	u64 lost = 0;

	need_host();
	ASSERT_EQ(0, watchpoints_open(&set, &self->scope, getpid()));
	/* What one arming leaves of its budget must not add to the next. */
	for (u32 round = 0; round < 6; round++) {
		const u32 writes = round % 3 == 1 ? 2 : 1000;
		u32 traps = 0;

		ASSERT_EQ(0, watchpoint_aim(&set, 0, &watch));
		watchpoint_arm(&set, 0);
		for (u32 i = 0; i < writes; i++)
			__atomic_store_n(&word, i, __ATOMIC_RELAXED);
		watchpoints_disarm(&set);
		while (event_next(&set.ring, &set.attr, &trap, &lost))
			traps++;
		EXPECT_EQ(min(writes, watch.budget), traps);
	}
}

TEST_F(host, leaves_a_register_for_a_debugger)
{
	struct perf_event_attr debugger;
	struct watchpoints set;

	need_host();
	for (u32 ours = DEBUG_REGISTERS - 1; ours; ours--) {
		ASSERT_EQ(0, watchpoints_open(&set, &self->scope, getpid()));
		EXPECT_EQ(ours, set.len);
		debugger = set.attr;
		EXPECT_LE(0, event_open(&debugger, 0, -1, 0));
		watchpoints_close(&set);
	}
	EXPECT_EQ(-ENOSPC, watchpoints_open(&set, &self->scope, getpid()));
	EXPECT_LE(0, event_open(&debugger, 0, -1, 0));
}

TEST_HARNESS_MAIN
