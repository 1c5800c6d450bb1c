// SPDX-License-Identifier: GPL-2.0
/* The values that users type. No recording is started. */
#include <kselftest_harness.h>

#include "cmd/sampling.h"
#include "lib/run.h"

static struct record_options parse(const char *option, const char *value)
{
	char *argv[3] = { xstrdup("kc2c"), xstrdup(option), xstrdup(value) };
	struct record_options options = {};

	argp_parse(&sampling_argp, ARRAY_SIZE(argv), argv, 0, NULL, &options);
	return options;
}

TEST(sizes_take_the_usual_spellings)
{
	static const char *const spellings[] = { "64",	   "64M",    "64m",    "64MB",
						 "64 MiB", "65536K", "0.0625G" };

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		EXPECT_EQ(64 << 20, parse("--mem", spellings[i]).memory);
}

TEST(numbers_are_decimal_unless_they_say_otherwise)
{
	EXPECT_EQ(100, parse("-c", "0100").period);
	EXPECT_EQ(256, parse("-c", "0x100").period);
}

TEST(lists_take_what_other_tools_print)
{
	struct cpus cpus;

	EXPECT_EQ(3, parse("-p", xasprintf("1 %d\n1", getpid())).pids.len);
	ASSERT_EQ(0, cpus_parse("8191, 0-2,63-64,4", &cpus));
	EXPECT_STREQ("0-2,4,63-64,8191", cpus_format(&cpus));
}

TEST(a_bad_value_is_named)
{
	static const char *const cases[][2] = {
		{ "--mem 5G", "1M to 4G" },
		{ "--mem lots", "1M to 4G" },
		{ "-F 100001", "100000" },
		{ "-F -1", "'-1'" },
		{ "-c 0", "'0'" },
		{ "-c 9 -F 9", "either" },
		{ "-k -u", "nothing to record" },
		{ "-C 3-1", "list of CPUs" },
		{ "-C 8191", "online" },
		{ "-p 2147483647", "no process" },
		{ "-p ,", "no process" },
		{ "--cgroup /no/such", "cgroup" },
		{ "--duration nan", "'nan'" },
		{ "--duration 1,5", "'1,5'" },
	};

	/* If a value were let through, the path would still stop the recording. */
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct result result =
			run("$KC2C_BUILD/kc2c record -o /no/such/file %s -- true", cases[i][0]);

		EXPECT_EQ(2, result.status);
		EXPECT_TRUE(fails_with(result, "kc2c record: ", cases[i][1]));
	}
}

TEST_HARNESS_MAIN
