// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.12
/* Names, stacks and source lines, from a recording to its report. */
#include <kselftest_harness.h>

#include "lib/run.h"

#define SUBJECTS "$KC2C_BUILD/selftests/symbols"
static json_object *record(const char *arguments)
{
	return run_json("kc2c record %s >&2 && kc2c report --json", arguments);
}

/* The hottest line whose object has this name and detail. */
static json_object *find_line(json_object *report, const char *name, const char *detail)
{
	for (int i = 0; i < json_len(report, "/lines"); i++)
		if (!strcmp(json_str(report, "/lines/%d/object/name", i), name) &&
		    !strcmp(json_str(report, "/lines/%d/object/detail", i), detail))
			return json_at(report, "/lines/%d", i);
	return NULL;
}

static json_object *find_access(json_object *line, const char *symbol)
{
	for (int i = 0; i < json_len(line, "/accesses"); i++)
		if (!strcmp(json_str(line, "/accesses/%d/symbol", i), symbol))
			return json_at(line, "/accesses/%d", i);
	return NULL;
}

/* "two_counters.c:N" for the line with @comment. */
static char *source_with(const char *comment)
{
	return run("printf two_counters.c:%%s $(grep -n '%s' selftests/workloads/two_counters.c | cut -d: -f1)",
		   comment)
		.out;
}

FIXTURE(names)
{
	char *source_a, *source_b;
};

FIXTURE_SETUP(names)
{
	self->source_a = source_with("the line of a");
	self->source_b = source_with("the line of b");
	enter_scratch_dir();
}

FIXTURE_TEARDOWN(names)
{
	free(self->source_a);
	free(self->source_b);
}

/* Its file exists only in a mount namespace, and both are gone when the recording ends. */
TEST_F(names, two_counters_in_a_container_are_named_in_full)
{
	json_object *report = record(
		"--all-user -- unshare -m sh -c 'mount -t tmpfs none /mnt && "
		"cp $(command -v two_counters) /mnt/inside && /mnt/inside shared 1'");
	json_object *line = find_line(report, "counters", "inside");

	ASSERT_NE(NULL, line);
	EXPECT_EQ(json_at(report, "/lines/0"), line);
	EXPECT_STREQ("false", json_str(line, "/verdict"));
	EXPECT_STREQ("struct counters", json_str(line, "/object/type"));
	EXPECT_STREQ("a", json_str(find_access(line, "count_a"), "/field"));
	EXPECT_STREQ("b", json_str(find_access(line, "count_b"), "/field"));
	EXPECT_STREQ(self->source_a, json_str(find_access(line, "count_a"), "/source"));
	EXPECT_STREQ(self->source_b, json_str(find_access(line, "count_b"), "/source"));
}

TEST_F(names, padded_they_are_clean)
{
	json_object *report = record("--all-user -- two_counters padded 1");

	ASSERT_NE(NULL, report);
	EXPECT_LT(100, json_u64(report, "/totals/stores"));

	/* One thread's page fault clears both lines, so the other's first access may be a HITM. */
	for (int i = 0; i < json_len(report, "/lines"); i++) {
		if (strcmp(json_str(report, "/lines/%d/object/name", i), "padded_counters") != 0)
			continue;
		EXPECT_GE(2, json_u64(report, "/lines/%d/hitm", i));
		EXPECT_STRNE("false", json_str(report, "/lines/%d/verdict", i));
	}
}

TEST_F(names, frame_pointers_decide_whether_a_stack_is_whole)
{
	json_object *report = record("-g --all-user -- sh -c '"
				     "cd " SUBJECTS
				     " && ./subject ./librelay-fp.so callback 0.5 && "
				     "./subject-fixed ./librelay-nofp.so callback 0.5'");
	json_object *whole =
		json_at(find_access(find_line(report, "initialised", "subject"), "count"),
			"/stacks/0");
	json_object *cut =
		json_at(find_access(find_line(report, "initialised", "subject-fixed"), "count"),
			"/stacks/0");

	ASSERT_TRUE(whole && cut);
	EXPECT_STREQ("relay_inner", json_str(whole, "/frames/1"));
	EXPECT_STREQ("relay_call", json_str(whole, "/frames/2"));
	EXPECT_STREQ("worker", json_str(whole, "/frames/3"));
	EXPECT_STREQ("", json_str(whole, "/cut_in"));
	EXPECT_EQ(2, json_len(cut, "/frames"));
	EXPECT_STREQ("librelay-nofp.so", basename(json_str(cut, "/cut_in")));
	EXPECT_EQ(
		0,
		run("kc2c report -g | tr -s ' \\n' ' ' | grep 'librelay-nofp.so.*-fno-omit-frame-pointer'")
			.status);
}

/* How many of the accesses in @report have a value for @key that starts with @prefix. */
static int count_accesses(json_object *report, const char *key, const char *prefix)
{
	int count = 0;

	for (int i = 0; i < json_len(report, "/lines"); i++) {
		json_object *accesses = json_at(report, "/lines/%d/accesses", i);

		for (int j = 0; j < array_length(accesses); j++)
			count += !strncmp(json_str(accesses, "/%d/%s", j, key), prefix,
					  strlen(prefix));
	}
	return count;
}

/* The map is kallsyms with its text and data moved, and two symbols renamed. */
TEST_F(names, a_system_map_names_a_kernel_whose_kallsyms_was_hidden)
{
	json_object *report;

	ASSERT_EQ(
		0,
		run("grep -v ']$' /proc/kallsyms | sed 's/^ffffffff/fffffff0/; s/ _raw_spin_lock$/&_mapped/; "
		    "s/ runqueues$/ mapped_queues/' >System.map")
			.status);
	report = run_json(
		"old=$(cat /proc/sys/kernel/kptr_restrict); echo 2 >/proc/sys/kernel/kptr_restrict; "
		"kc2c record -g -- cases task-group 1 >&2; echo $old >/proc/sys/kernel/kptr_restrict; "
		"kc2c report --json");
	ASSERT_NE(NULL, report);
	EXPECT_LT(0, count_accesses(report, "symbol", "_raw_spin_lock"));
	EXPECT_EQ(0, count_accesses(report, "caller", "_raw_spin"));
	EXPECT_EQ(0, count_accesses(report, "caller", "raw_spin_rq"));
	EXPECT_TRUE(strstr(json_str(report, "/notes"), "kptr_restrict"));

	report = run_json("kc2c report --json --system-map System.map");
	ASSERT_NE(NULL, report);
	EXPECT_LT(0, count_accesses(report, "symbol", "_raw_spin_lock_mapped"));
	EXPECT_NE(NULL, find_line(report, "mapped_queues", ""));
	EXPECT_FALSE(strstr(json_str(report, "/notes"), "kptr_restrict"));
}

TEST_F(names, the_stub_is_refused_before_anything_is_recorded)
{
	struct result result;

	result = run("kc2c record --system-map /boot/System.map-$(uname -r) -- touch ran");
	EXPECT_NE(0, result.status);
	EXPECT_TRUE(strstr(result.err, "is a stub"));
	EXPECT_NE(0, access("ran", F_OK));
}

TEST_HARNESS_MAIN
