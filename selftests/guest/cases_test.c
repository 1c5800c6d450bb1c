// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.1; --kernel 6.12
/* Known contention in stock kernels gets its known name and verdict. */
#include <kselftest_harness.h>

#include "lib/draft.h"
#include "types/lines.h"

#define MIN_NAMED 90

/* Sums @key over the accesses to a field of @line, which must start at @offset of its object. */
static u64 sum_at(json_object *line, const char *field, u64 offset, const char *key)
{
	u64 sum = 0;

	for (int i = 0; i < json_len(line, "/accesses"); i++)
		if (!strcmp(field, json_str(line, "/accesses/%d/field", i)) &&
		    json_u64(line, "/accesses/%d/object_offset", i) == offset)
			sum += json_u64(line, "/accesses/%d/%s", i, key);
	return sum;
}

static bool advises_a_layout(json_object *line)
{
	const char *advice = json_str(line, "/advice");

	return strstr(advice, "line of its own") || strstr(advice, "Reorder");
}

static u64 percent_named(json_object *report)
{
	u64 contended = 0;

	for (int i = 0; i < json_len(report, "/lines"); i++)
		contended += json_u64(report, "/lines/%d/contended", i);
	printf("# %llu of %llu named\n", json_u64(report, "/totals/named"), contended);
	fflush(stdout);
	return contended ? 100 * json_u64(report, "/totals/named") / contended : 0;
}

#define EXPECT_READ_ONLY(line, field, offset)                        \
	do {                                                         \
		EXPECT_LT(0, sum_at(line, field, offset, "loads"));  \
		EXPECT_EQ(0, sum_at(line, field, offset, "writes")); \
	} while (0)

FIXTURE(known){};

FIXTURE_SETUP(known)
{
	enter_scratch_dir();
}

FIXTURE_TEARDOWN(known)
{
	run("kc2c stop -o /dev/null; until rmdir /sys/fs/cgroup/bench || ! [ -e /sys/fs/cgroup/bench ]; do sleep 0.1; done");
}

TEST_F_TIMEOUT(known, struct_file, TIME_LIMIT)
{
	json_object *report = record("cases file 1000", "struct file", "f_op", ENOUGH_SAMPLES);
	json_object *line = line_with(report, "struct file", "f_count");

	ASSERT_NE(NULL, line);
	EXPECT_STREQ("mixed", json_str(line, "/verdict"));
	EXPECT_LT(0, sum_at(line, "f_count", kernel_is("6.1.") ? 56 : 0, "writes"));
	EXPECT_READ_ONLY(line, "f_op", kernel_is("6.1.") ? 40 : 16);
	if (kernel_is("6.1."))
		EXPECT_READ_ONLY(line, "f_path.dentry", 24);
	else
		EXPECT_READ_ONLY(line, "f_mode", 12);
	EXPECT_TRUE(advises_a_layout(line));
	EXPECT_LE(MIN_NAMED, percent_named(report));
	EXPECT_HAS(json_str(run_json("kc2c layout --json kc2c.data file"), "/proposal/changes/0"),
		   "f_count");
}

/* Nothing makes the workers wait for each other, so only a clock can end this window. */
TEST_F_TIMEOUT(known, a_file_each_is_no_finding, TIME_LIMIT)
{
	json_object *report = run_json("kc2c record -q " SAMPLING
				       " -- cases file-private 0.5 >output && kc2c report --json");

	/* The workers were sampled, or this would prove nothing. */
	ASSERT_LT(100, json_u64(report, "/totals/stores"));
	for (int i = 0; i < json_len(report, "/lines"); i++)
		if (!strcmp("struct file", json_str(report, "/lines/%d/object/type", i)))
			EXPECT_STREQ("unknown", json_str(report, "/lines/%d/verdict", i));
}

TEST_F_TIMEOUT(known, dentry, TIME_LIMIT)
{
	const char *field = kernel_is("6.1.") ? "d_op" : "d_lockref";
	json_object *report = record("cases dentry 1000", "struct dentry", field, ENOUGH_SAMPLES);
	json_object *line = line_with(report, "struct dentry", field);

	ASSERT_NE(NULL, line);
	EXPECT_LT(0, sum_at(line, "d_lockref", kernel_is("6.1.") ? 88 : 128, "writes"));
	if (kernel_is("6.1.")) {
		EXPECT_READ_ONLY(line, "d_op", 96);
		EXPECT_LT(0, json_u64(line, "/split/false"));
		EXPECT_TRUE(advises_a_layout(line));
	} else {
		EXPECT_STREQ("true", json_str(line, "/verdict"));
		EXPECT_FALSE(advises_a_layout(line));
		EXPECT_EQ(NULL, json_at(run_json("kc2c layout --json dentry"), "/proposal"));
	}
	EXPECT_LE(MIN_NAMED, percent_named(report));

	report = run_json("kc2c report --json --by type");
	EXPECT_STREQ("struct dentry", json_str(report, "/types/0/object/type"));
	EXPECT_LT(1, json_u64(report, "/types/0/instances"));
}

TEST_F_TIMEOUT(known, memcg_and_lruvec, TIME_LIMIT)
{
	json_object *report = record("cases memcg 1000", "struct mem_cgroup_per_node",
				     "lruvec.lru_lock", ENOUGH_SAMPLES);
	json_object *line = line_with(report, "struct mem_cgroup_per_node", "lruvec.lru_lock");

	ASSERT_NE(NULL, line);
	EXPECT_STREQ("/bench", json_str(line, "/object/detail"));
	EXPECT_STREQ("0", json_str(line, "/object/node"));
	EXPECT_STREQ("certain", json_str(line, "/object/confidence"));
	/* 6.12 keeps its pages in the lists of the multi-generational LRU. */
	EXPECT_NE(NULL, line_with(report, "struct mem_cgroup_per_node",
				  kernel_is("6.1.") ? "lruvec.lists[" : "lruvec.lrugen."));
	EXPECT_LE(MIN_NAMED, percent_named(report));
}

/* These threads also fight over page tables, which have no type, so no share is asked for. */
TEST_F_TIMEOUT(known, counters_of_nodes_and_zones, TIME_LIMIT)
{
	json_object *report = record("objects 1000 pages", "struct pglist_data", "vm_stat[", 1);

	EXPECT_NE(NULL, line_with(report, "struct pglist_data", "vm_stat["));
	if (!line_with(report, "struct zone", "vm_stat["))
		report = record("objects 1000 pages", "struct zone", "vm_stat[", 1);
	EXPECT_NE(NULL, line_with(report, "struct zone", "vm_stat["));
}

TEST_F_TIMEOUT(known, task_group, TIME_LIMIT)
{
	json_object *report = record("cases task-group 1000", "struct task_group", "load_avg",
				     ENOUGH_SAMPLES);
	json_object *line = line_with(report, "struct task_group", "load_avg");

	ASSERT_NE(NULL, line);
	EXPECT_STREQ("/bench", json_str(line, "/object/detail"));
	EXPECT_HAS(json_str(line, "/accesses"), "update_load_avg");
	EXPECT_HAS(json_str(line, "/accesses"), "update_cfs_group");
	EXPECT_STREQ("true", json_str(line, "/verdict"));
	EXPECT_FALSE(advises_a_layout(line));
	EXPECT_LE(MIN_NAMED, percent_named(report));
}

TEST_HARNESS_MAIN
