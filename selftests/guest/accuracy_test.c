// SPDX-License-Identifier: GPL-2.0
/* Recordings of a real kernel, held against the rig's exact counts. */
// guests: --kernel 6.1; --kernel 6.12
#include <kselftest_harness.h>

#include "lib/rig.h"

/* Under the rig, only loads that miss every cache of their own CPU take this long. */
#define MISSES "-e ldlat-loads --ldlat 100"

FIXTURE(accuracy)
{
	json_object *report;
	json_object *output;
	struct rig_line *exact;
	int nr_exact;
};

FIXTURE_SETUP(accuracy)
{
	enter_scratch_dir();
}

FIXTURE_TEARDOWN(accuracy)
{
}

static void record(FIXTURE_DATA(accuracy) * self, const char *options, const char *workload,
		   u64 transfers)
{
	self->report = rig_record(options, workload, transfers);
	self->output = json_object_from_file("output");
	self->nr_exact = self->report ? rig_lines(&self->exact) : 0;
}

static int rank_of(json_object *report, u64 phys)
{
	const int nr_lines = json_len(report, "/lines");
	int rank = 0;

	while (rank < nr_lines && json_hex(report, "/lines/%d/phys", rank) != phys)
		rank++;
	return rank;
}

/* The sum of @count over the accesses at @offset by functions with @name in theirs. */
static u64 sum_at(json_object *line, u64 offset, const char *name, const char *count)
{
	u64 sum = 0;

	for (int i = 0; i < json_len(line, "/accesses"); i++) {
		json_object *access = json_at(line, "/accesses/%d", i);

		if (json_u64(access, "/offset") == offset &&
		    strstr(json_str(access, "/symbol"), name))
			sum += json_u64(access, "/%s", count);
	}
	return sum;
}

TEST_F(accuracy, top_ten_hold_the_true_top_five)
{
	record(self, "", "graded 1000", 30000);
	ASSERT_GE(self->nr_exact, 100);

	for (int i = 0; i < 5; i++)
		EXPECT_LT(rank_of(self->report, self->exact[i].phys), 10);

	/* With room to spare, nothing is approximate. */
	EXPECT_EQ(rig_total("samples"), json_u64(self->report, "/samples/seen"));
	EXPECT_EQ(rig_total("sampled_hitm"), json_u64(self->report, "/totals/hitm"));
	for (int i = 0; i < 100; i++) {
		json_object *line = report_line_at(self->report, self->exact[i].phys);

		EXPECT_EQ(self->exact[i].sampled_hitm, json_u64(line, "/hitm"));
	}
}

TEST_F(accuracy, counts_stay_in_bounds_when_tables_overflow)
{
	int inexact = 0;

	record(self, MISSES " -c 1 --mem 1M", "graded 1000 2048", 30000);
	ASSERT_GE(self->nr_exact, 1000);
	EXPECT_EQ(rig_total("sampled_hitm"), json_u64(self->report, "/totals/hitm"));

	for (int i = 0; i < 5; i++)
		EXPECT_LT(rank_of(self->report, self->exact[i].phys), 10);

	for (int i = 0; i < json_len(self->report, "/lines"); i++) {
		json_object *line = json_at(self->report, "/lines/%d", i);
		const u64 count = json_u64(line, "/hitm"), phys = json_hex(line, "/phys");
		u64 truth = 0;

		/* Its page was gone by the time of the NMI, so it is not the rig's key. */
		if (!phys)
			continue;
		for (int j = 0; j < self->nr_exact && !truth; j++)
			truth = self->exact[j].phys == phys ? self->exact[j].sampled_hitm : 0;
		ASSERT_LE(count, truth);
		ASSERT_GE(count + json_u64(line, "/error/contended"), truth);
		inexact += count != truth;
	}
	/* Or the tables did not overflow, and the bounds were not put to the test. */
	EXPECT_GT(inexact, 0);
}

TEST_F(accuracy, a_page_of_two_processes_and_the_kernel_is_one_row)
{
	u64 addresses[3] = {};
	json_object *line;

	record(self, MISSES " -c 1", "shared-page 1000", 10000);
	line = report_line_at(self->report, json_hex(self->output, "/phys"));
	ASSERT_NE(NULL, line);

	for (int i = 0; i < json_len(line, "/accesses"); i++) {
		json_object *access = json_at(line, "/accesses/%d", i);
		const u64 offset = json_u64(access, "/offset");

		if (!json_u64(access, "/hitm") || offset > 16)
			continue;
		addresses[offset / 8] = json_hex(access, "/virt") - offset;
		if (offset < 16)
			EXPECT_EQ(json_u64(self->output, "/pids/%llu", offset / 8),
				  json_u64(access, "/pid"));
	}
	EXPECT_EQ(json_hex(self->output, "/addresses/0"), addresses[0]);
	EXPECT_EQ(json_hex(self->output, "/addresses/1"), addresses[1]);
	EXPECT_NE(addresses[0], addresses[1]);
	EXPECT_TRUE(kc2c_is_kernel(addresses[2]));
}

/* The offsets are those of Debian's kernels. */
TEST_F(accuracy, struct_file_comes_first_with_readers_and_writers)
{
	const bool old = kernel_is("6.1.");
	const u64 f_count = old ? 56 : 0;
	json_object *line;

	record(self, "", "cases file 1000", 30000);
	ASSERT_GT(self->nr_exact, 0);
	line = json_at(self->report, "/lines/0");
	ASSERT_EQ(self->exact[0].phys, json_hex(line, "/phys"));
	EXPECT_EQ(2, json_len(line, "/cpus"));

	EXPECT_GT(sum_at(line, f_count, old ? "fget" : "fdget", "writes"), 0);
	EXPECT_GT(sum_at(line, f_count, "fput", "writes"), 0);
	EXPECT_GT(sum_at(line, f_count, "", "hitm"), 0);

	/* f_path.dentry or f_mode: never written, and yet it misses. */
	EXPECT_GT(sum_at(line, old ? 24 : 12, "", "hitm"), 0);
	EXPECT_EQ(0, sum_at(line, old ? 24 : 12, "", "writes"));
}

TEST_F(accuracy, jiffies_is_named)
{
	const u64 jiffies = strtoull(run("grep -m1 ' jiffies$' /proc/kallsyms").out, NULL, 16);
	json_object *line = NULL;

	record(self, MISSES " -c 1", "cases file 1000", 10000);
	for (int i = 0; i < self->nr_exact && !line; i++)
		if (self->exact[i].virt == (jiffies & ~63ULL))
			line = report_line_at(self->report, self->exact[i].phys);
	ASSERT_NE(NULL, line);

	/* jiffies_64 is the same word. */
	EXPECT_EQ(0, strncmp("jiffies", json_str(line, "/object/name"), strlen("jiffies")));
	EXPECT_EQ(0, strncmp("jiffies", json_str(line, "/accesses/0/field"), strlen("jiffies")));
}

TEST_HARNESS_MAIN
