// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.1; --kernel 6.12
/*
 * Commit 18a5daf0e497 moved d_lockref off the line of d_op, between these two
 * kernels. The guests boot in that order, and the first leaves its profile
 * among the logs of the run.
 */
#include <kselftest_harness.h>

#include "lib/run.h"

#define OLD_PROFILE "build/test-logs/dentry-6.1.data"
#define NEW_PROFILE "build/test-logs/dentry-6.12.data"

static json_object *dentry_field(json_object *diff, const char *name)
{
	for (int i = 0; i < json_len(diff, "/fields"); i++) {
		json_object *field = json_at(diff, "/fields/%d", i);

		if (!strcmp(json_str(field, "/type"), "struct dentry") &&
		    !strncmp(json_str(field, "/field"), name, strlen(name)))
			return field;
	}
	return NULL;
}

static int record(const char *path)
{
	return run("kc2c record -o %s -- cases dentry 3", path).status;
}

FIXTURE(dentry){};

FIXTURE_SETUP(dentry)
{
	ASSERT_EQ(0, run("mkdir -p build/test-logs").status);
}

FIXTURE_TEARDOWN(dentry)
{
}

TEST_F(dentry, false_sharing_went_and_true_sharing_stayed)
{
	json_object *diff, *field;

	if (kernel_is("6.1.")) {
		ASSERT_EQ(0, record(OLD_PROFILE));
		diff = run_json("kc2c diff --json " OLD_PROFILE " " OLD_PROFILE);
		EXPECT_STREQ("stayed", json_str(dentry_field(diff, "d_lockref"), "/status"));
		return;
	}
	if (access(OLD_PROFILE, R_OK))
		SKIP(return, "the guest with 6.1 has not left its profile");

	ASSERT_EQ(0, record(NEW_PROFILE));
	diff = run_json("kc2c diff --json " OLD_PROFILE " " NEW_PROFILE);
	field = dentry_field(diff, "d_op");
	EXPECT_STREQ("went", json_str(field, "/status"));
	EXPECT_STREQ("false", json_str(field, "/kind"));
	EXPECT_NE(NULL, strstr(json_str(field, "/writer"), "d_lockref"));
	field = dentry_field(diff, "d_lockref");
	EXPECT_STREQ("stayed", json_str(field, "/status"));
	EXPECT_STREQ("true", json_str(field, "/kind"));
}

TEST_HARNESS_MAIN
