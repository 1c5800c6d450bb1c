// SPDX-License-Identifier: GPL-2.0
/* On any machine, as any user, and without the module. */
#include <kselftest_harness.h>
#include <sched.h>
#include <unistd.h>

#include "doctor/checkup.h"
#include "lib/run.h"

#define DOCTOR "KC2C_MODULE=/nonexistent ${KC2C_BUILD:-build}/kc2c doctor"

static const struct check *restriction(const char *subject, const char *lockdown, char enforce)
{
	struct checkup checkup = {};

	run("mkdir -p sys/kernel/security sys/module/module/parameters\n"
	    "echo '%s' >sys/kernel/security/lockdown\n"
	    "echo %c >sys/module/module/parameters/sig_enforce",
	    lockdown, enforce);
	check_restrictions(&checkup, &(struct machine){ .root = "." });
	vec_for_each(check, &checkup.checks)
		if (!strcmp(check->subject, subject))
			return check;
	abort();
}

TEST(lockdown_implies_signing)
{
	const char *none = "[none] integrity confidentiality";
	const char *integrity = "none [integrity] confidentiality";
	const char *confidentiality = "none integrity [confidentiality]";

	enter_scratch_dir();
	EXPECT_STREQ("not required", restriction("signing", none, 'N')->text);
	EXPECT_NE(NULL, strstr(restriction("signing", none, 'Y')->text, "mokutil"));
	EXPECT_NE(NULL, strstr(restriction("signing", integrity, 'N')->text, "mokutil"));
	EXPECT_EQ(HEALTH_OK, restriction("lockdown", integrity, 'N')->health);
	EXPECT_EQ(HEALTH_LACK, restriction("lockdown", confidentiality, 'N')->health);
}

TEST(one_cpu_is_no_pass)
{
	const struct result result = run("taskset -c %d env " DOCTOR, sched_getcpu());

	EXPECT_EQ(1, result.status);
	EXPECT_NE(NULL, strstr(result.out, "could not run: sharing takes two CPUs"));
	EXPECT_NE(NULL, strstr(result.out, "\nBTF "));
}

/* On a busy machine the two threads may never run at once, so a miss is no failure here. */
TEST(status_follows_the_self_test_without_the_module)
{
	struct result result;

	if (!access("/sys/module/kc2c", F_OK))
		SKIP(return, "the module is loaded");
	result = run(DOCTOR);
	if (strstr(result.out, "could not run"))
		SKIP(return, "this process may not use two CPUs and perf events");
	EXPECT_NE(NULL, strstr(result.out, "module     LACK"));
	EXPECT_NE(NULL, strstr(result.out, result.status ? "LACK did not see" : "ok   saw"));
	EXPECT_NE(NULL, strstr(result.out, "inferred)"));
}

TEST_HARNESS_MAIN
