// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.12
#include <signal.h>

#include <kselftest_harness.h>

#include "lib/terminal.h"
#include "util/base.h"

#define TIME_LIMIT 200

FIXTURE(top)
{
	int workload; /* a process */
};

FIXTURE_SETUP(top)
{
	enter_scratch_dir();
}

FIXTURE_TEARDOWN(top)
{
	terminal_close();
	if (self->workload)
		kill(self->workload, SIGTERM);
	run("kc2c stop -o /dev/null");
}

static const char *state(void)
{
	return json_str(run_json("kc2c status --json"), "/state");
}

TEST_F_TIMEOUT(top, its_own_recording_ends_with_it, TIME_LIMIT)
{
	self->workload = atoi(run("nice two_counters shared %d >&- & echo $!", TIME_LIMIT).out);
	/* Its loader would bring in the C library's debug information. */
	run("until [ $(ls /proc/%d/task | wc -l) -gt 1 ]; do sleep 0.1; done", self->workload);
	/* Naming is slow in a guest that is being sampled, so give it little to name. */
	terminal_open(xasprintf("kc2c top -u -F 200 --no-source -p %d", self->workload));
	ASSERT_TRUE(terminal_shows("count_"));
	ASSERT_TRUE(terminal_shows("window |"));
	tmux("send-keys w / count_a Enter Enter");
	ASSERT_TRUE(terminal_shows("total |"));
	ASSERT_TRUE(terminal_shows("evict each other"));
	tmux("send-keys q q");
	ASSERT_TRUE(terminal_shows("restored\nstatus 0"));
	EXPECT_STREQ("idle", state());
}

TEST_F_TIMEOUT(top, a_recording_that_it_joined_goes_on, TIME_LIMIT)
{
	ASSERT_EQ(0, run("kc2c start -u -p 1").status);
	terminal_open("kc2c top");
	ASSERT_TRUE(terminal_shows("window |"));
	tmux("send-keys q");
	ASSERT_TRUE(terminal_shows("restored\nstatus 0"));
	EXPECT_STREQ("running", state());
}

TEST_HARNESS_MAIN
