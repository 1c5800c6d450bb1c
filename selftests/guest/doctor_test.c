// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.12
#include <kselftest_harness.h>

#include "lib/run.h"

TEST(sees_the_planted_sharing)
{
	const struct result result = run("kc2c doctor");

	EXPECT_EQ(0, result.status) TH_LOG("%s%s", result.out, result.err);
	EXPECT_NE(NULL, strstr(result.out, "self-test  ok   saw"));
	EXPECT_NE(NULL, strstr(result.out, "simulated)"));
	EXPECT_NE(NULL, strstr(result.out, "source     ok"));
	EXPECT_NE(NULL, strstr(result.out, "module     ok"));
	EXPECT_NE(NULL, strstr(result.out, "kallsyms   ok"));
	/* It leaves neither a recording nor its child. */
	EXPECT_NE(NULL, strstr(run("kc2c stop -o /dev/null").err, "nothing is being recorded"));
	EXPECT_STREQ("", run("grep -lx kc2c /proc/[0-9]*/comm").out);
}

TEST_HARNESS_MAIN
