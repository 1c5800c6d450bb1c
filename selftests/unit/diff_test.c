// SPDX-License-Identifier: GPL-2.0
#include <kselftest_harness.h>

#include "lib/draft.h"
#include "lib/run.h"

static struct profile *file_run(u64 start, u64 true_misses, u64 false_misses)
{
	struct profile *profile = draft_profile();

	draft_file(profile, start, true_misses, false_misses);
	return profile;
}

static void save(const struct profile *before, const struct profile *after)
{
	enter_scratch_dir();
	draft_save(before, "a");
	draft_save(after, "b");
}

#define diff(flags) run("$KC2C_BUILD/kc2c diff %s", flags)
#define diff_json(flags) run_json("$KC2C_BUILD/kc2c diff --json %s", flags)

TEST(fields_match_by_name_at_any_address)
{
	json_object *json;

	save(file_run(0x1000, 500, 400), file_run(0x9000, 520, 0));
	json = diff_json("a b");
	EXPECT_EQ(2, json_len(json, "/fields"));
	EXPECT_STREQ("went", json_str(json, "/fields/0/status"));
	EXPECT_STREQ("f_op", json_str(json, "/fields/0/field"));
	EXPECT_STREQ("false", json_str(json, "/fields/0/kind"));
	EXPECT_STREQ("f_count", json_str(json, "/fields/0/writer"));
	EXPECT_STREQ("stayed", json_str(json, "/fields/1/status"));
	EXPECT_STREQ("true", json_str(json, "/fields/1/kind"));
	EXPECT_STREQ("noise", json_str(json, "/fields/1/trend"));
	EXPECT_HAS(diff("a b").out, "went    false       800      0   -100%  struct file: f_op");
	EXPECT_STREQ("new", json_str(diff_json("b a"), "/fields/0/status"));
}

TEST(what_fell_but_is_plain_to_see_stayed)
{
	save(file_run(0, 2000, 0), file_run(0, 100, 0));
	EXPECT_STREQ("stayed", json_str(diff_json("a b"), "/fields/0/status"));
	EXPECT_STREQ("down", json_str(diff_json("a b"), "/fields/0/trend"));
}

TEST(small_counts_are_noise)
{
	save(file_run(0, 10, 5), file_run(0, 20, 0));
	EXPECT_HAS(diff("a b").out, "No change beyond noise");
}

TEST(long_runs_still_vary)
{
	save(file_run(0, 1000000, 1000000), file_run(0, 1300000, 800000));
	EXPECT_STREQ("false", json_str(diff_json("a b"), "/changed"));
	EXPECT_STREQ("true", json_str(diff_json("a b --noise 10"), "/changed"));
}

TEST(a_throttled_run_is_not_an_improvement)
{
	struct profile *before = file_run(0, 9000, 9000), *after = file_run(0, 4500, 4500);

	save(before, after);
	EXPECT_STREQ("true", json_str(diff_json("a b"), "/changed"));
	before->meta.events = profile_add_str(before, "cpu/mem-loads,freq=4000/");
	draft_save(before, "a");
	EXPECT_STREQ("false", json_str(diff_json("a b"), "/changed"));
}

TEST(rates_are_per_second_or_per_operation)
{
	struct profile *before = file_run(0, 5000, 5000), *after = file_run(0, 20000, 20000);

	after->meta.duration_ns *= 4;
	*vec_push(&before->output) = profile_add_str(before, "4 threads, loops: 7");
	*vec_push(&before->output) = profile_add_str(before, "4 threads, loops: 1,000");
	*vec_push(&after->output) = profile_add_str(after, "4 threads, loops: 1.6e4");
	save(before, after);
	EXPECT_STREQ("noise", json_str(diff_json("a b"), "/total/trend"));
	EXPECT_EQ(20, json_u64(diff_json("a b --ops 'loops: (.*)'"), "/total/before/rate"));
	EXPECT_HAS(diff("a b --ops 'loops: .*'").out, "-75%");
	EXPECT_HAS(diff("a b --ops 'ops=(.*)'").err, "which ends: 4 threads, loops: 1,000");
	EXPECT_HAS(diff("a b --ops '('").err, "not a regular expression");
}

TEST(a_printed_rate_is_not_taken_for_a_count)
{
	struct profile *before = file_run(0, 5000, 5000), *after = file_run(0, 20000, 20000);

	after->meta.duration_ns *= 4;
	*vec_push(&before->output) = profile_add_str(before, "2 workers, 100 ops/s");
	*vec_push(&after->output) = profile_add_str(after, "2 workers, 100 ops/s");
	save(before, after);
	EXPECT_EQ(200, json_u64(diff_json("a b --ops '([0-9]+) ops'"), "/total/after/rate"));
}

TEST(the_gate_fails_only_on_growth)
{
	save(file_run(0, 1000, 1000), file_run(0, 3000, 3000));
	EXPECT_EQ(0, diff("a b").status);
	EXPECT_EQ(3, diff("a b --fail-over 100").status);
	EXPECT_HAS(diff("a b --fail-over 100").err, "grew by more than 100%");
	EXPECT_EQ(1, diff("a missing --fail-over 100").status);
	EXPECT_EQ(0, diff("a b --fail-over 300%").status);
	EXPECT_EQ(0, diff("b a --fail-over 0").status);
}

TEST(the_gate_sees_false_sharing_behind_a_steady_total)
{
	save(file_run(0, 1000, 0), file_run(0, 700, 300));
	EXPECT_EQ(3, diff("a b --fail-over 50").status);
	EXPECT_EQ(0, diff("b a --fail-over 50").status);
}

static struct profile *globals_run(u64 mode_start)
{
	struct profile *profile = draft_profile();
	const u32 hits = draft_object(profile, "hits", NULL, 0, 8);
	const u32 mode = draft_object(profile, "mode", NULL, mode_start, 8);

	draft(profile, hits, 0, "hits", "inc", ATOMIC_MISS, 500, 0);
	draft(profile, hits, 0, "hits", "inc", ATOMIC_MISS, 500, 1);
	draft(profile, mode, 0, "mode", "get", mode_start < 64 ? MISS : READ, 300, 2);
	return profile;
}

TEST(a_new_neighbour_is_named)
{
	save(globals_run(64), globals_run(56));
	EXPECT_STREQ("[ \"hits\" ]", json_str(diff_json("a b"), "/fields/0/new_neighbours"));
	EXPECT_HAS(diff("a b").out, "mode has a new neighbour: hits");
}

TEST(an_old_neighbour_is_not)
{
	save(file_run(0, 500, 50), file_run(0, 500, 500));
	EXPECT_STREQ("up", json_str(diff_json("a b"), "/avoidable/trend"));
	EXPECT_FALSE(strstr(diff("a b").out, "neighbour"));
}

TEST(the_commit_message_fits_72_columns)
{
	struct profile *after = file_run(0, 500, 0);
	char *rest;

	after->meta.command = profile_add_str(after, xasprintf("./bench --name=%0200d", 1));
	after->meta.flags |= PROFILE_SIMULATED;
	save(file_run(0, 500, 400), after);
	rest = diff("a b --commit-msg").out;
	EXPECT_HAS(rest, "False sharing on f_op in struct file, caused by writes to f_count, is");
	EXPECT_HAS(rest, "simulated");
	while (rest)
		EXPECT_GE(72, strlen(strsep(&rest, "\n")));
}

TEST(blindness_is_not_a_fix)
{
	save(file_run(0, 500, 400), draft_profile());
	EXPECT_EQ(1, diff("a b").status);
	EXPECT_HAS(diff("a b").err, "b could not see contention");
}

TEST(points_are_not_compared_with_hitm)
{
	struct profile *after = file_run(0, 500, 400);

	after->meta.flags = 0;
	save(file_run(0, 500, 400), after);
	EXPECT_HAS(diff("a b").err, "record both with one source");
	EXPECT_EQ(2, diff("a").status);
}

TEST_HARNESS_MAIN
