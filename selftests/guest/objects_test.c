// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.12
/* Naming beyond the known cases: other objects, and kernels that tell less. */
#include <sched.h>

#include <kselftest_harness.h>

#include "lib/draft.h"
#include "types/lines.h"

/* Mounts something for this test alone. A vmlinux in the build tree would make up for it. */
static int hide(const char *mount)
{
	return unshare(CLONE_NEWNS) ?:
		       run("mount --make-rprivate / && mount -t tmpfs none /lib/modules && mount %s",
			   mount)
			       .status;
}

FIXTURE(naming){};

FIXTURE_SETUP(naming)
{
	enter_scratch_dir();
}

FIXTURE_TEARDOWN(naming)
{
	run("kc2c stop -o /dev/null");
}

/* The root of a guest is an overlay, whose inodes lie in a module's cache. */
TEST_F_TIMEOUT(naming, objects_of_other_kinds, TIME_LIMIT)
{
	static const char *const expected[][3] = {
		{ "pipe", "struct pipe_inode_info", "mutex" },
		{ "eventfd", "struct eventfd_ctx", "count" },
		{ "futex", "struct futex_hash_bucket", "waiters" },
		{ "mmap", "struct mm_struct", "mmap_lock" },
		{ "page-cache", "struct ovl_inode", "vfs_inode.i_rwsem" },
	};
	json_object *report;

	ASSERT_EQ(0, chdir("/var/tmp"));
	rig_control("gate");
	ASSERT_EQ(0, run("kc2c start " SAMPLING).status);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		char workload[64];
		pid_t pid;

		snprintf(workload, sizeof(workload), "objects 1000 %s", expected[i][0]);
		pid = rig_spawn(workload);
		run("until [ $(ls /proc/%d/task | wc -l) = 3 ]; do :; done", pid);
		rig_window(TRANSFERS / 4);
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
	}
	rig_control("ungate");
	report = run_json("kc2c stop >&2 && kc2c report --json");

	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		const char *type = expected[i][1], *field = expected[i][2];
		json_object *line = line_with(report, type, field);
		char workload[64];

		/* One short window may go by with the workers out of step. */
		snprintf(workload, sizeof(workload), "objects 1000 %s", expected[i][0]);
		line = line ?: line_with(record(workload, type, field, 1), type, field);
		EXPECT_STREQ(type, line ? type : "not found");
	}
}

TEST_F_TIMEOUT(naming, without_btf_the_report_says_what_it_lacks, TIME_LIMIT)
{
	json_object *report;

	ASSERT_EQ(0, hide("-t tmpfs none /sys/kernel/btf"));
	report = record("cases file 1000", NULL, NULL, ENOUGH_SAMPLES);
	EXPECT_STREQ("mixed", json_str(report, "/lines/0/verdict"));
	EXPECT_EQ(NULL, json_at(report, "/lines/0/object/type"));
	EXPECT_HAS(json_str(report, "/notes"), "the kernel has no BTF");
	EXPECT_TRUE(fails_with(run("kc2c layout file"), "no layout", "notes"));
}

/* So it is under lockdown, and on other architectures. */
TEST_F_TIMEOUT(naming, without_the_kernels_code_prototypes_name_the_file, TIME_LIMIT)
{
	json_object *report;

	ASSERT_EQ(0, hide("--bind /dev/null /proc/kcore"));
	report = record("cases file 1000", NULL, NULL, ENOUGH_SAMPLES);
	EXPECT_STREQ("struct file", json_str(report, "/lines/0/object/type"));
	EXPECT_STREQ("likely", json_str(report, "/lines/0/object/confidence"));
	EXPECT_NE(NULL, line_with(report, "struct file", "f_count"));
	EXPECT_HAS(json_str(report, "/notes"), "cannot read the kernel's code");
}

TEST_HARNESS_MAIN
