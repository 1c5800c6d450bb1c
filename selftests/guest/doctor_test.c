// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.12; --pmu spr --nodes 2; --pmu hybrid; --pmu amd --nodes 2; --pmu none
#include <kselftest_harness.h>
#include <unistd.h>

#include "lib/run.h"

static bool has_pmu(void)
{
	return !run("ls /sys/bus/event_source/devices | grep -E '^(cpu|cpu_core|ibs_op)$'").status;
}

TEST(sees_the_planted_sharing)
{
	const struct result result = run("kc2c doctor");

	EXPECT_EQ(0, result.status) TH_LOG("%s%s", result.out, result.err);
	EXPECT_NE(NULL, strstr(result.out, "self-test  ok   saw"));
	EXPECT_NE(NULL, strstr(result.out, has_pmu() ? "simulated)" : "inferred)"));
	EXPECT_NE(NULL, strstr(result.out, has_pmu() ? "source     ok" : "source     LACK"));
	EXPECT_NE(NULL, strstr(result.out, "module     ok"));
	EXPECT_NE(NULL, strstr(result.out, "kallsyms   ok"));
	/* It leaves neither a recording nor its child. */
	EXPECT_NE(NULL, strstr(run("kc2c stop -o /dev/null").err, "nothing is being recorded"));
	EXPECT_STREQ("", run("grep -lx kc2c /proc/[0-9]*/comm").out);
}

TEST_HARNESS_MAIN
