// SPDX-License-Identifier: GPL-2.0
/* With no options, the contended struct file is found on every kind of simulated processor. */
// guests: --nodes 2; --pmu spr --nodes 2; --pmu hybrid; --pmu amd --nodes 2
#include <kselftest_harness.h>

#include "lib/rig.h"

FIXTURE(processor)
{
	bool two_nodes;
};

FIXTURE_SETUP(processor)
{
	enter_scratch_dir();
	self->two_nodes = !access("/sys/devices/system/node/node1", F_OK);
}

FIXTURE_TEARDOWN(processor)
{
}

TEST_F_TIMEOUT(processor, finds_struct_file_with_default_options, 180)
{
	const char *seen = self->two_nodes ? "remote_hitm" : "local_hitm";
	const char *unseen = self->two_nodes ? "local_hitm" : "remote_hitm";
	json_object *report, *line;
	struct rig_line *exact;

	report = rig_record("", "cases file 1000", 20000);
	ASSERT_NE(NULL, report);
	ASSERT_GT(rig_lines(&exact), 0);
	line = json_at(report, "/lines/0");
	TH_LOG("%s: %llu HITM of %llu", json_str(report, "/events"), json_u64(line, "/hitm"),
	       json_u64(report, "/totals/hitm"));

	ASSERT_EQ(exact[0].phys, json_hex(line, "/phys"));
	EXPECT_STREQ("struct file", json_str(line, "/object/type"));
	EXPECT_EQ(2, json_len(line, "/cpus"));
	EXPECT_GT(json_u64(line, "/writes"), 0);

	/* Two CPUs on two nodes can only be remote to each other. */
	EXPECT_GT(json_u64(line, "/%s", seen), 0);
	EXPECT_EQ(0, json_u64(line, "/%s", unseen));
	EXPECT_EQ(exact[0].sampled_hitm, json_u64(line, "/hitm"));

	/* Nothing was lost to large PEBS, and no garbage was taken for an address. */
	EXPECT_EQ(rig_total("samples"), json_u64(report, "/samples/seen"));
	EXPECT_EQ(0, json_u64(report, "/samples/dropped"));
	EXPECT_EQ(2, json_len(report, "/cpus/sampled"));
	EXPECT_TRUE(json_object_get_boolean(json_at(report, "/simulated")));
}

TEST_HARNESS_MAIN
