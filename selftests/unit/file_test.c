// SPDX-License-Identifier: GPL-2.0
/* Saving a profile, and opening what users bring back. */
#include <sys/stat.h>

#include <kselftest_harness.h>

#include "lib/inputs.h"
#include "lib/run.h"
#include "profile/file.h"
#include "record/load.h"
#include "record/local.h"

/* Two workers calling stat() on Linux 6.1, under the simulated PMU. */
#define FORMAT_1 "selftests/unit/data/format-1.data"

FIXTURE(file)
{
	struct profile saved;
	struct stat st;
};

FIXTURE_SETUP(file)
{
	static const u64 frames[] = { PERF_CONTEXT_KERNEL, -4096, -8192, PERF_CONTEXT_USER,
				      0x401000 };
	struct local *local = local_create(4, 64, NULL);
	struct sink *sink = local_sink(local);
	struct snapshot snapshot;

	for (u32 i = 0; i < 100; i++) {
		const struct kc2c_sample sample = {
			.addr = 0x7000 + i * 8,
			.ip = -4096,
			.data_src = i % 2 ? SRC_HITM : SRC_STORE,
			.cpu = i % 4,
			.comm = "a\033[2J\xff",
			.nr_frames = ARRAY_SIZE(frames),
		};

		sink->add(sink, &sample, frames);
	}
	local_snapshot(local, &snapshot);
	profile_init(&self->saved);
	snapshot_to_profile(&snapshot, &self->saved);

	enter_scratch_dir();
	umask(0);
	ASSERT_EQ(0, profile_save(&self->saved, "p"));
	ASSERT_EQ(0, stat("p", &self->st));
}

FIXTURE_TEARDOWN(file)
{
}

static int load(const char *path, struct profile *profile)
{
	profile_init(profile);
	return profile_load(path, &(struct naming_options){}, profile);
}

static bool load_fails(const char *path, const char *words)
{
	struct profile profile __cleanup(profile_free);

	return load(path, &profile) && strstr(failure(), words);
}

static void flip_byte(const char *path, long offset)
{
	FILE *file __fclose = fopen(path, "r+");
	int byte;

	fseek(file, offset, SEEK_SET);
	byte = fgetc(file);
	fseek(file, offset, SEEK_SET);
	fputc(byte ^ 0x40, file);
}

TEST_F(file, reads_back_whole_and_is_private)
{
	size_t saved_size, loaded_size;
	struct profile loaded;
	void *before, *after;

	ASSERT_EQ(0, load("p", &loaded));
	before = sections_of(&self->saved, &saved_size);
	after = sections_of(&loaded, &loaded_size);
	ASSERT_EQ(saved_size, loaded_size);
	EXPECT_EQ(0, memcmp(before, after, saved_size));

	ASSERT_EQ(100, loaded.sites.len);
	EXPECT_STREQ("a\\x1b[2J\\xff", profile_str(&loaded, loaded.sites.items[0].comm));
	EXPECT_EQ(3, loaded.stacks.items[loaded.sites.items[0].stack].len);
	EXPECT_EQ(0600, self->st.st_mode & 0777);
}

TEST_F(file, cut_anywhere_says_truncated)
{
	for (off_t size = self->st.st_size - 1; size >= 0; size--) {
		ASSERT_EQ(0, truncate("p", size));
		ASSERT_TRUE(load_fails("p", "truncated"));
	}
}

TEST_F(file, damage_and_newer_formats_are_named)
{
	flip_byte("p", self->st.st_size / 2);
	EXPECT_TRUE(load_fails("p", "damaged"));
	flip_byte("p", PROFILE_MAGIC_LEN);
	EXPECT_TRUE(load_fails("p", "use a newer"));
	flip_byte("p", 0);
	EXPECT_TRUE(load_fails("p", "neither a kc2c profile"));
	EXPECT_TRUE(load_fails("missing", "kc2c record"));
}

TEST_F(file, an_index_out_of_range_is_refused)
{
	self->saved.sites.items[5].object = 1000;
	ASSERT_EQ(0, profile_save(&self->saved, "p"));
	EXPECT_TRUE(load_fails("p", "damaged"));
}

TEST_F(file, links_and_devices_are_not_replaced)
{
	struct profile loaded;
	struct stat st;

	ASSERT_EQ(0, run("echo old >target; ln -s target link; ln -s /dev/full full").status);
	ASSERT_EQ(0, profile_save(&self->saved, "link"));
	EXPECT_EQ(0, load("target", &loaded));

	EXPECT_EQ(-ENOSPC, profile_save(&self->saved, "full"));
	ASSERT_EQ(0, stat("full", &st));
	EXPECT_TRUE(S_ISCHR(st.st_mode));
	EXPECT_STREQ("full\nlink\np\ntarget\n", run("ls").out);
}

/* Every release must open this file as it is: it may never be made again. */
TEST(format_1_opens_whole)
{
	json_object *report = run_json("$KC2C_BUILD/kc2c report --json " FORMAT_1);

	EXPECT_STREQ("6.1.0-61-amd64", json_str(report, "/kernel"));
	EXPECT_EQ(1971537945, json_u64(report, "/duration_ns"));
	EXPECT_EQ(20184, json_u64(report, "/samples/seen"));
	EXPECT_EQ(18665, json_u64(report, "/totals/stores"));
	EXPECT_EQ(326, json_u64(report, "/totals/local_hitm"));
	EXPECT_EQ(60, json_len(report, "/lines"));
	EXPECT_EQ(0x245bd00, json_hex(report, "/lines/0/phys"));
	EXPECT_EQ(48, json_u64(report, "/lines/0/local_hitm"));
	EXPECT_STREQ("struct dentry", json_str(report, "/lines/0/object/type"));
	EXPECT_STREQ("d_lockref", json_str(report, "/lines/0/accesses/0/field"));
	EXPECT_STREQ("lockref_get_not_dead", json_str(report, "/lines/0/accesses/0/symbol"));
	EXPECT_STREQ("cases", json_str(report, "/lines/0/accesses/0/comm"));
	EXPECT_NE(NULL, strstr(run("$KC2C_BUILD/kc2c layout " FORMAT_1 " dentry").out,
			       "struct dentry *d_parent;"));
}

TEST_HARNESS_MAIN
