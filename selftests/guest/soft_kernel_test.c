// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.1; --pmu none; --kernel latest
/* The software source on a whole kernel. Where the guest has a PMU, it is asked for by name. */
#include <kselftest_harness.h>
#include <sys/utsname.h>

#include "lib/run.h"

#define LONG 200 /* seconds */

static bool is_kernel(const char *prefix)
{
	struct utsname name;

	return !uname(&name) && !strncmp(name.release, prefix, strlen(prefix));
}

static json_object *record(const char *options, const char *workload, int seconds)
{
	const bool has_pmu = !access("/sys/bus/event_source/devices/cpu", F_OK);

	return run_json("kc2c record %s %s -- cases %s %d >/dev/null && kc2c report --json",
			has_pmu ? "-e software" : "", options, workload, seconds);
}

static bool has_access(json_object *line, const char *field, bool writes)
{
	for (int i = 0; i < json_len(line, "/accesses"); i++)
		if (!strncmp(json_str(line, "/accesses/%d/field", i), field, strlen(field)) &&
		    json_u64(line, "/accesses/%d/%s", i, writes ? "stores" : "inferred"))
			return true;
	return false;
}

struct finding {
	const char *type;
	const char *written;
	const char *victim; /* or NULL */
	const char *verdict; /* or NULL */
};

static bool has_finding(json_object *report, const struct finding *want)
{
	for (int i = 0; i < json_len(report, "/lines"); i++) {
		json_object *line = json_at(report, "/lines/%d", i);

		if (!strcmp(json_str(line, "/object/type"), want->type) &&
		    (!want->written || has_access(line, want->written, true)) &&
		    (!want->victim || has_access(line, want->victim, false)) &&
		    (!want->verdict || !strcmp(json_str(line, "/verdict"), want->verdict)))
			return json_hex(line, "/phys");
	}
	return false;
}

/* A busy host seldom runs both CPUs at once, so the recording gets longer until it shows. */
static bool finds(const char *options, const char *workload, struct finding want)
{
	for (int seconds = 3; seconds < 100; seconds *= 3) {
		json_object *report = record(options, workload, seconds);

		if (!strcmp(json_str(report, "/measured"), "false") && has_finding(report, &want))
			return true;
	}
	fputs(run("kc2c report").out, stderr);
	return false;
}

FIXTURE(kernel){};

FIXTURE_SETUP(kernel)
{
	enter_scratch_dir();
}

FIXTURE_TEARDOWN(kernel)
{
}

TEST_F_TIMEOUT(kernel, finds_struct_file, LONG)
{
	const struct finding before_fix = { "struct file", "f_count", "f_op", "mixed" };
	const struct finding after_fix = { "struct file", "f_ref", NULL, "true" };

	EXPECT_TRUE(finds("-g", "file", is_kernel("6.") ? before_fix : after_fix));
}

TEST_F_TIMEOUT(kernel, finds_dentries, LONG)
{
	const struct finding before_fix = { "struct dentry", "d_lockref", "d_op", "mixed" };
	const struct finding after_fix = { "struct dentry", "d_lockref", NULL, "true" };

	EXPECT_TRUE(finds("", "dentry", is_kernel("6.1.") ? before_fix : after_fix));
}

TEST_F_TIMEOUT(kernel, is_quiet_on_private_files, LONG)
{
	json_object *report = record("", "file-private", 3);

	EXPECT_LT(0, json_u64(report, "/samples/seen"));
	EXPECT_FALSE(has_finding(report, &(struct finding){ "struct file" }));
}

TEST_F_TIMEOUT(kernel, keeps_to_its_cpus_and_its_cgroup, LONG)
{
	json_object *report = record("-C 0", "file", 1);

	EXPECT_LT(0, json_u64(report, "/samples/seen"));
	EXPECT_STREQ("blind", json_str(report, "/conclusion"));

	/* Cgroups get the perf_event controller when the root first enables any. */
	ASSERT_EQ(0, run("cd /sys/fs/cgroup && echo +memory >cgroup.subtree_control && mkdir soft")
			     .status);
	EXPECT_STREQ("0", json_str(record("--cgroup /soft", "file", 1), "/samples/seen"));
	EXPECT_TRUE(finds("--cgroup /", "file", (struct finding){ "struct file" }));
	EXPECT_EQ(0, run("rmdir /sys/fs/cgroup/soft").status);
}

TEST_HARNESS_MAIN
