// SPDX-License-Identifier: GPL-2.0
/* Simulated SPE bytes pass through an AUX buffer, the decoder and the module. */
// guests: --arch arm64
#include <kselftest_harness.h>

#include "lib/run.h"

#define PARAMETERS "/sys/module/simspe/parameters/"
#define SPIN "sh -c 'while :; do :; done'"

FIXTURE(spe){};

FIXTURE_SETUP(spe)
{
	enter_scratch_dir();
	ASSERT_EQ(0, run("insmod $KC2C_MODULES/selftests/spe/simspe.ko").status);
}

FIXTURE_TEARDOWN(spe)
{
	EXPECT_EQ(0, run("rmmod simspe").status);
}

/* Nothing is lost: each round has two local peer loads, a remote one, a hit and a store. */
static void expect_every_round(struct __test_metadata *_metadata, json_object *report)
{
	const u64 rounds = strtoull(run("cat " PARAMETERS "rounds").out, NULL, 10);

	ASSERT_LT(20, rounds);
	EXPECT_STREQ("spe", json_str(report, "/source"));
	EXPECT_EQ(5 * rounds, json_u64(report, "/samples/kept"));
	EXPECT_EQ(2 * rounds, json_u64(report, "/totals/local_peer"));
	EXPECT_EQ(rounds, json_u64(report, "/totals/remote_peer"));
	EXPECT_EQ(rounds, json_u64(report, "/totals/stores"));
	EXPECT_EQ(0, json_u64(report, "/totals/local_hitm"));
	EXPECT_EQ(1, json_len(report, "/lines"));
	EXPECT_NE(0, json_hex(report, "/lines/0/phys"));
	EXPECT_EQ(2 * rounds, json_u64(report, "/lines/0/local_peer"));
	EXPECT_STREQ("simspe_line", json_str(report, "/lines/0/object/name"));
}

TEST_F(spe, start_and_stop_report_peer_loads)
{
	ASSERT_EQ(0, run("kc2c start && sleep 0.5 && kc2c status && kc2c stop").status);
	expect_every_round(_metadata, run_json("kc2c report --json"));
	EXPECT_NE(NULL, strcasestr(run("kc2c report").out, "peer"));
}

/* The buffer wraps around, and fills up. */
TEST_F(spe, recording_goes_on_after_a_full_buffer)
{
	json_object *report;

	ASSERT_EQ(0, run("echo 2000 >" PARAMETERS "burst && kc2c record --duration 0.5").status);
	report = run_json("kc2c report --json");
	expect_every_round(_metadata, report);
	EXPECT_NE(NULL, strstr(json_str(report, "/notes"), "filled its buffer"));
}

TEST_F(spe, tasks_are_known_without_context_packets)
{
	json_object *report;

	ASSERT_EQ(0, run("echo 0 >" PARAMETERS "contextidr; " SPIN " & spinner=$!\n"
			 "kc2c record -p $spinner --duration 0.5; status=$?\n"
			 "kill $spinner; exit $status")
			     .status);
	report = run_json("kc2c report --json");
	EXPECT_LT(0, json_u64(report, "/samples/filtered"));
	EXPECT_LT(0, json_u64(report, "/totals/local_peer"));
	EXPECT_STREQ("sh", json_str(report, "/lines/0/accesses/0/comm"));
}

TEST_HARNESS_MAIN
