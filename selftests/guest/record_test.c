// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.12
/* record, start, status and stop, as a user meets them. */
#include <sys/stat.h>

#include <kselftest_harness.h>

#include "lib/run.h"

/* Root, but with no capability: it can still read the build tree. */
#define POWERLESS "setpriv --bounding-set=-all --inh-caps=-all "
#define UNTIL_RUNNING "until kc2c status | grep -q ^running; do sleep 0.2; done; "

/* Naming is slow in a guest, so most tests give it nothing to name. */
#define LITTLE " -k -F 100 -p 2 "

FIXTURE(cli){};

FIXTURE_SETUP(cli)
{
	enter_scratch_dir();
}

FIXTURE_TEARDOWN(cli)
{
	run("kc2c stop -o /dev/null");
}

static bool is_idle(void)
{
	return !strcmp("idle", json_str(run_json("kc2c status --json"), "/state"));
}

TEST_F(cli, each_refusal_is_one_line_with_cause_and_remedy)
{
	run("rmmod kc2c");
	EXPECT_TRUE(fails_with(run("kc2c stop"), "nothing is being recorded", "kc2c start"));
	EXPECT_TRUE(fails_with(run("KC2C_MODULE=/no/kc2c.ko kc2c start"), "not found", "insmod"));
	EXPECT_TRUE(fails_with(run(POWERLESS "kc2c start"), "not permitted", "run as root"));

	ASSERT_EQ(0, run("kc2c start" LITTLE).status);
	EXPECT_TRUE(fails_with(run("kc2c start"), "already running", "kc2c stop"));
	EXPECT_TRUE(fails_with(run("kc2c record -- touch ran"), "already running", "kc2c stop"));
	EXPECT_NE(0, access("ran", F_OK));
	EXPECT_TRUE(fails_with(run(POWERLESS "kc2c stop"), "CAP_PERFMON", "run as root"));
	EXPECT_TRUE(fails_with(run("kc2c stop -o no/such/file"), "cannot write", "no/such/file"));
	EXPECT_FALSE(is_idle());

	ASSERT_EQ(0, run("kc2c stop").status);
	EXPECT_TRUE(fails_with(run("kc2c stop"), "nothing is being recorded", "kc2c start"));
}

TEST_F(cli, a_full_disk_loses_neither_the_old_file_nor_the_recording)
{
	struct result result;
	struct stat st;

	ASSERT_EQ(0, run("mkdir full && mount -t tmpfs -o size=4k none full && echo old >full/p")
			     .status);
	result = run("kc2c record -k -F 100 -o full/p -- cases file 0.3");
	EXPECT_STREQ("p\nold\n", run("ls full; cat full/p; umount full").out);
	EXPECT_TRUE(fails_with(result, "No space left", "kc2c stop -o"));
	EXPECT_TRUE(fails_with(run("kc2c start"), "not been saved", "kc2c stop"));

	ASSERT_EQ(0, run("umask 0; kc2c stop -o elsewhere").status);
	ASSERT_EQ(0, stat("elsewhere", &st));
	EXPECT_EQ(0600, st.st_mode & 0777);
	EXPECT_GT(json_u64(run_json("kc2c report --json elsewhere"), "/samples/kept"), 0);
	EXPECT_TRUE(is_idle());
}

TEST_F(cli, without_the_module_a_full_disk_sends_the_recording_elsewhere)
{
	const struct result result = run(
		"rmmod kc2c 2>/dev/null; KC2C_MODULE=/no/kc2c.ko "
		"kc2c record -e software --no-source -o /dev/full -- true");
	char *path = strstr(result.err, "/var/tmp/kc2c-");
	struct stat st;

	EXPECT_EQ(1, result.status);
	EXPECT_HAS(result.err, "No space left");
	ASSERT_NE(NULL, path);
	path = strsep(&path, " ");
	ASSERT_EQ(0, stat(path, &st));
	EXPECT_EQ(0600, st.st_mode & 0777);
	EXPECT_STREQ("true", json_str(run_json("kc2c report --json %s", path), "/command"));
	unlink(path);
}

TEST_F(cli, the_status_and_the_output_are_the_commands)
{
	struct result result = run("kc2c record" LITTLE "-- sh -c 'echo mine; exit 7'");

	EXPECT_EQ(7, result.status);
	EXPECT_STREQ("mine\n", result.out);
	EXPECT_EQ(0, access("kc2c.data", F_OK));

	result = run("kc2c record" LITTLE "-o other -- no-such-command");
	EXPECT_EQ(127, result.status);
	EXPECT_TRUE(fails_with(result, "cannot run", "no-such-command"));
	EXPECT_NE(0, access("other", F_OK));
	EXPECT_TRUE(is_idle());
}

TEST_F(cli, a_terminal_shows_progress_and_ctrl_c_keeps_the_recording)
{
	const struct result result = run(
		"{ " UNTIL_RUNNING
		"sleep 0.3; printf '\\003'; until [ -e kc2c.data ]; do sleep 0.1; done; } |"
		"script -qec 'exec kc2c record" LITTLE "-- sleep 1000' /dev/null");

	EXPECT_EQ(128 + SIGINT, result.status);
	EXPECT_NE(NULL, strstr(result.out, "Ctrl-C ends it"));
	EXPECT_NE(NULL, strstr(result.out, "saved as kc2c.data"));
	EXPECT_GT(json_u64(run_json("kc2c report --json"), "/samples/seen"), 0);
}

TEST_F(cli, a_killed_record_leaves_nothing_running)
{
	const struct result result = run(
		"kc2c record" LITTLE "-- sh -c 'echo $$ >pid; exec sleep 1000' & "
		"until [ -s pid ]; do sleep 0.1; done; kc2c stop; kill -9 $!; wait; "
		"while grep -qs '^State:.[^Z]' /proc/$(cat pid)/status; do sleep 0.1; done");

	EXPECT_NE(NULL, strstr(result.err, "runs this recording"));
	EXPECT_TRUE(is_idle());
}

TEST_F(cli, a_duration_ends_the_command_and_its_children)
{
	json_object *report;

	ASSERT_EQ(0, run("kc2c record" LITTLE "--delay 3 --duration 0.2 -- "
			 "sh -c 'sleep 1000 & echo $! >pid; wait'")
			     .status);
	EXPECT_NE(0, run("kill -0 $(cat pid)").status);
	report = run_json("kc2c report --json");
	EXPECT_GE(json_u64(report, "/duration_ns"), 200000000);
	EXPECT_LT(json_u64(report, "/duration_ns"), 3000000000);
}

/* Whether there are accesses, and all have a member @key that begins with @prefix. */
static bool all_accesses_have(json_object *report, const char *key, const char *prefix)
{
	int count = 0;

	for (int i = 0; i < json_len(report, "/lines"); i++)
		for (int j = 0; j < json_len(report, "/lines/%d/accesses", i); j++, count++)
			if (strncmp(json_str(report, "/lines/%d/accesses/%d/%s", i, j, key), prefix,
				    strlen(prefix)))
				return false;
	return count;
}

TEST_F(cli, filters_keep_only_what_they_name)
{
	json_object *report;

	ASSERT_EQ(
		0,
		run("cases file 1000 & kc2c record -k -C 1 -p $! --duration 0.7; s=$?; kill $!; exit $s")
			.status);
	report = run_json("kc2c report --json");
	EXPECT_TRUE(all_accesses_have(report, "comm", "cases"));
	EXPECT_TRUE(all_accesses_have(report, "ip", "0xffff"));
	EXPECT_TRUE(all_accesses_have(report, "cpus/0", "1"));

	ASSERT_EQ(
		0,
		run("mkdir /sys/fs/cgroup/empty && kc2c record --cgroup /empty -- cases file 0.2; "
		    "s=$?; rmdir /sys/fs/cgroup/empty; exit $s")
			.status);
	report = run_json("kc2c report --json");
	EXPECT_GT(json_u64(report, "/samples/filtered_by/task"), 0);
	EXPECT_EQ(0, json_u64(report, "/samples/kept"));
}

TEST_HARNESS_MAIN
