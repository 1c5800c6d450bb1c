// SPDX-License-Identifier: GPL-2.0
/* Address spaces, from records as perf writes them. */
#include <kselftest_harness.h>

#include "symbols/sketch.h"
#include "symbols/space.h"
#include "symbols/symbols.h"

#define PAGE 4096

struct record {
	struct perf_event_header header;
	u32 ids[2];
	union {
		struct {
			u64 start, len, offset;
			char path[64];
		};
		u32 tids[2];
		char comm[16];
	};
};

static void add(struct maps *maps, u64 time, u32 type, u16 misc, struct record record)
{
	record.header =
		(struct perf_event_header){ .type = type, .misc = misc, .size = sizeof(record) };
	maps_add_record(maps, &record.header, time);
}

static void mapped(struct maps *maps, u64 time, u32 pid, u64 start, const char *path)
{
	struct record record = { .ids = { pid, pid }, .start = start, .len = PAGE };

	snprintf(record.path, sizeof(record.path), "%s", path);
	add(maps, time, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, record);
}

static void forked(struct maps *maps, u64 time, u32 pid, u32 parent)
{
	add(maps, time, PERF_RECORD_FORK, 0,
	    (struct record){ .ids = { pid, parent }, .tids = { pid, parent } });
}

static void exited(struct maps *maps, u64 time, u32 pid)
{
	add(maps, time, PERF_RECORD_EXIT, 0,
	    (struct record){ .ids = { pid, 1 }, .tids = { pid, 1 } });
}

static void executed(struct maps *maps, u64 time, u32 pid, const char *comm)
{
	struct record record = { .ids = { pid, pid } };

	snprintf(record.comm, sizeof(record.comm), "%s", comm);
	add(maps, time, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, record);
}

static const char *path_at(const struct maps *maps, u32 pid, const char *comm, u64 addr)
{
	const struct mapping *mapping = maps_find(maps, pid, comm, addr, MAP_CODE);

	return mapping ? backing_of(maps, mapping)->path : "";
}

FIXTURE(spaces)
{
	struct maps *maps;
};

FIXTURE_SETUP(spaces)
{
	self->maps = maps_create();
}

FIXTURE_TEARDOWN(spaces)
{
	maps_destroy(self->maps);
}

TEST_F(spaces, a_child_inherits_what_was_mapped_at_its_fork)
{
	/* Each CPU has its own buffer, so records come in no particular order. */
	forked(self->maps, 50, 12, 11);
	mapped(self->maps, 45, 10, 0x3000, "/too-late");
	forked(self->maps, 40, 11, 10);
	mapped(self->maps, 30, 10, 0x2000, "/program");
	mapped(self->maps, 10, 10, 0x1000, "/shell");
	executed(self->maps, 20, 10, "program");

	EXPECT_STREQ("/program", path_at(self->maps, 12, "", 0x2fff));
	EXPECT_STREQ("", path_at(self->maps, 12, "", 0x1000));
	EXPECT_STREQ("", path_at(self->maps, 12, "", 0x3000));
	EXPECT_STREQ("/shell", path_at(self->maps, 10, "", 0x1000));
}

TEST_F(spaces, the_task_name_chooses_between_programs_at_one_address)
{
	executed(self->maps, 10, 7, "first");
	mapped(self->maps, 11, 7, 0x400000, "/first");
	executed(self->maps, 20, 7, "second");
	mapped(self->maps, 21, 7, 0x400000, "/second");

	EXPECT_STREQ("/first", path_at(self->maps, 7, "first", 0x400000));
	EXPECT_STREQ("/second", path_at(self->maps, 7, "second", 0x400000));
	EXPECT_STREQ("", path_at(self->maps, 7, "renamed", 0x400000));
}

TEST_F(spaces, libraries_that_took_turns_have_no_name)
{
	mapped(self->maps, 1, 7, 0x1000, "/a.so");
	mapped(self->maps, 2, 7, 0x1000, "/a.so");
	EXPECT_STREQ("/a.so", path_at(self->maps, 7, "", 0x1000));
	mapped(self->maps, 3, 7, 0x1000, "/b.so");
	EXPECT_STREQ("", path_at(self->maps, 7, "", 0x1000));
}

TEST_F(spaces, a_process_that_is_its_own_ancestor_ends_the_search)
{
	forked(self->maps, 1, 7, 8);
	forked(self->maps, 1, 8, 7);
	EXPECT_STREQ("", path_at(self->maps, 7, "", 0x1000));
}

TEST_F(spaces, a_path_with_no_end_is_ignored)
{
	struct record record = { .ids = { 7, 7 }, .start = 0x1000, .len = PAGE };

	memset(record.path, '/', sizeof(record.path));
	add(self->maps, 1, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, record);
	EXPECT_EQ(0, self->maps->nr_entries);
}

TEST_F(spaces, a_storm_of_processes_leaves_those_that_matter)
{
	const u32 last = 150000;

	mapped(self->maps, 1, 2, 0x1000, "/parent");
	forked(self->maps, 2, 3, 2);
	exited(self->maps, 3, 2);
	exited(self->maps, 3, 3);
	maps_keep(self->maps, 3);
	for (u32 pid = 10; pid <= last; pid++) {
		forked(self->maps, 10 * pid, pid, 1);
		mapped(self->maps, 10 * pid + 1, pid, 0x1000, "/storm");
		exited(self->maps, 10 * pid + 9, pid);
	}

	EXPECT_GT(last, self->maps->nr_entries);
	EXPECT_STREQ("/parent", path_at(self->maps, 3, "", 0x1000));
	EXPECT_STREQ("/storm", path_at(self->maps, last, "", 0x1000));
}

TEST_F(spaces, another_machines_kernel_gets_no_names_from_this_one)
{
	const u64 text = 0xffffffff81000000, module = 0xffffffffc0000000;
	struct snapshot snapshot = {};
	struct naming_options options = {};
	const struct naming_input input = { .options = &options,
					    .snapshot = &snapshot,
					    .maps = self->maps };
	struct profile profile;
	u32 in_vmlinux, in_module;

	add(self->maps, 0, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
	    (struct record){ .start = text,
			     .len = 1 << 24,
			     .offset = text,
			     .path = "[kernel.kallsyms]_text" });
	add(self->maps, 0, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
	    (struct record){ .start = module,
			     .len = PAGE,
			     .path = "/lib/modules/1.0/dm-crypt.ko.xz" });
	maps_add_build_id(self->maps, "[kernel.kallsyms]", (const u8 *)"\x12\x34\xab", 3);
	profile_init(&profile);
	in_vmlinux = sketch_site(&profile, 0, text + 0x200000, text);
	in_module = sketch_site(&profile, 0, module, module);

	ASSERT_EQ(0, symbols_resolve(&profile, &input));
	EXPECT_EQ(text, profile.meta.kernel_text);
	EXPECT_STREQ("1234ab", profile_str(&profile, profile.meta.kernel_build_id));
	EXPECT_STREQ("", function_at(&profile, in_vmlinux));
	EXPECT_STREQ("[dm_crypt]", binary_name(&profile, code_at(&profile, in_module)->binary));
	EXPECT_TRUE(has_note(&profile, "not on this machine"));

	/* Of a System.map, only the size of its kernel can be checked. */
	enter_scratch_dir();
	options.system_map = "map";
	write_text("map", "ffffffff81000000 T _text\nffffffff81200000 T fput\n"
			  "ffffffff81e00000 T _etext\nffffffff82000000 D rodata\n");
	EXPECT_EQ(-ESTALE, symbols_resolve(&profile, &input));
	write_text(
		"map",
		"ffffffff81000000 T _text\nffffffff81200000 T fput\nffffffff82000000 T _etext\n");
	EXPECT_EQ(0, symbols_resolve(&profile, &input));
	EXPECT_STREQ("fput", function_at(&profile, in_vmlinux));
	profile_free(&profile);
}

TEST_HARNESS_MAIN
