// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.12
#include <kselftest_harness.h>

#include "lib/terminal.h"

#define TIME_LIMIT 120

FIXTURE(top)
{
	int workload;
};

FIXTURE_SETUP(top)
{
	enter_scratch_dir();
	self->workload = atoi(run("two_counters shared %d >/dev/null & echo $!", TIME_LIMIT).out);
	ASSERT_LT(0, self->workload);
}

FIXTURE_TEARDOWN(top)
{
	terminal_close();
	run("kill %d; kc2c stop -o /dev/null", self->workload);
}

static const char *state(void)
{
	return json_str(run_json("kc2c status --json"), "/state");
}

TEST_F_TIMEOUT(top, its_own_recording_ends_with_it, TIME_LIMIT)
{
	terminal_open("kc2c top -u");
	ASSERT_TRUE(terminal_shows("count_"));
	ASSERT_TRUE(terminal_shows("window |"));
	tmux("send-keys w Enter");
	ASSERT_TRUE(terminal_shows("total |"));
	ASSERT_TRUE(terminal_shows("evict each other"));
	tmux("send-keys q q");
	ASSERT_TRUE(terminal_shows("restored\nstatus 0"));
	EXPECT_STREQ("idle", state());
}

TEST_F_TIMEOUT(top, a_recording_that_it_joined_goes_on, TIME_LIMIT)
{
	ASSERT_EQ(0, run("kc2c start -u").status);
	terminal_open("kc2c top");
	ASSERT_TRUE(terminal_shows("false"));
	tmux("send-keys q");
	ASSERT_TRUE(terminal_shows("restored\nstatus 0"));
	EXPECT_STREQ("running", state());
}

TEST_HARNESS_MAIN
