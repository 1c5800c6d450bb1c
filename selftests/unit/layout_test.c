// SPDX-License-Identifier: GPL-2.0
/* kc2c layout, on made-up samples of structs with real layouts. */
#include <kselftest_harness.h>

#include "lib/draft.h"
#include "types/pretend.h"

#define HITS 0
#define LIMIT 8
#define COLD 16
#define ERRORS 64
#define TABLE_IN_SHELF 64

static const char *kc2c;

/* Both CPUs access @addr. Calls for one line must follow each other. */
static void share(u32 object, u64 addr, u32 kind, u64 count)
{
	struct profile *profile = &pretend.profile;

	for (u16 cpu = 0; cpu < 2; cpu++) {
		const u32 index = sample_address("untyped", addr);
		struct site *site = &profile->sites.items[index];
		struct line *line = &profile->lines.items[site->line];

		if (index && site[-1].addr / 64 == addr / 64) {
			profile->lines.len--;
			site->line--;
			line--;
			line->nr_sites++;
		}
		site->kind = kind;
		site->count = count;
		site->cpu = cpu;
		site->tid = cpu + 1;
		site->size = 8;
		site->object = object;
		site->object_offset = object ? addr - profile->objects.items[object].start : 0;
		line->base.addr = addr / 64 * 64;
		for (u32 i = 0; i < KC2C_NR_CLASSES; i++) {
			line->base.counts[i] += kind & KC2C_KIND(i) ? count : 0;
			profile->stats.counts[i] += kind & KC2C_KIND(i) ? count : 0;
		}
		profile->stats.contended += kind & KC2C_KIND_HITM ? count : 0;
	}
}

/* Writes to hits evict limit. */
static void share_table(u32 object, u64 start)
{
	share(object, start + HITS, ATOMIC_MISS, 300);
	share(object, start + LIMIT, MISS, 200);
}

static u64 table_in_shelf(void)
{
	return symbol_address("shelf") + TABLE_IN_SHELF;
}

static void save(void)
{
	pretend_name();
	kc2c = realpath(xasprintf("%s/kc2c", getenv("KC2C_BUILD") ?: "build"), NULL);
	enter_scratch_dir();
	draft_save(&pretend.profile, "kc2c.data");
}

static json_object *layout_of(const char *type)
{
	save();
	return run_json("%s layout --json kc2c.data '%s'", kc2c, type);
}

static u64 proposed_offset(json_object *layout, const char *name)
{
	for (int i = 0; i < json_len(layout, "/proposal/members"); i++)
		if (!strcmp(name, json_str(layout, "/proposal/members/%d/name", i)))
			return json_u64(layout, "/proposal/members/%d/offset", i);
	errx(1, "the proposal lacks %s", name);
}

FIXTURE(layout){};

FIXTURE_SETUP(layout)
{
	pretend_start("gcc");
	vec_grow(&pretend.profile.cpus, 2);
}

FIXTURE_TEARDOWN(layout)
{
}

TEST_F(layout, false_sharing_is_parted_at_no_cost_in_size)
{
	json_object *layout;

	share_table(0, table_in_shelf());
	layout = layout_of("table");
	EXPECT_STREQ("struct table", json_str(layout, "/type"));
	EXPECT_STREQ("hits", json_str(layout, "/members/0/name"));
	EXPECT_EQ(600, json_u64(layout, "/members/0/contended"));
	EXPECT_STREQ("peek", json_str(layout, "/members/0/writers/0"));
	EXPECT_EQ(0, json_len(layout, "/members/1/writers"));
	EXPECT_STREQ("peek", json_str(layout, "/members/1/readers/0"));
	EXPECT_STREQ("limit", json_str(layout, "/pairs/0/victim"));

	EXPECT_EQ(1, json_len(layout, "/proposal/changes"));
	EXPECT_NE(proposed_offset(layout, "hits") / 64, proposed_offset(layout, "limit") / 64);
	EXPECT_EQ(128, json_u64(layout, "/proposal/size"));
	EXPECT_EQ(400, json_u64(layout, "/proposal/false_sharing"));
	EXPECT_EQ(0, json_u64(layout, "/proposal/remaining"));
	EXPECT_EQ(0, json_len(layout, "/proposal/new_pairings"));
}

TEST_F(layout, a_reader_that_seldom_misses_is_not_left_with_the_writer)
{
	json_object *layout;

	share_table(0, table_in_shelf());
	share(0, table_in_shelf() + COLD, READ, 1);
	layout = layout_of("table");
	EXPECT_NE(proposed_offset(layout, "hits") / 64, proposed_offset(layout, "limit") / 64);
	EXPECT_NE(proposed_offset(layout, "hits") / 64, proposed_offset(layout, "cold") / 64);
}

TEST_F(layout, a_move_beside_a_field_in_use_brings_a_warning)
{
	share_table(0, table_in_shelf());
	share(0, table_in_shelf() + ERRORS, READ, 2);
	share(0, table_in_shelf() + ERRORS + 8, STORE, 20);
	EXPECT_LT(0, json_len(layout_of("struct table"), "/proposal/new_pairings"));
	EXPECT_HAS(run("%s layout table", kc2c).out,
		   "which is written, would now share a line with");
}

TEST_F(layout, a_busy_neighbour_is_worth_a_new_line)
{
	json_object *layout;

	share_table(0, table_in_shelf());
	share(0, table_in_shelf() + ERRORS, ATOMIC_MISS, 300);
	layout = layout_of("table");
	EXPECT_EQ(192, json_u64(layout, "/proposal/size"));
	EXPECT_EQ(0, json_u64(layout, "/proposal/remaining"));
	EXPECT_EQ(0, json_len(layout, "/proposal/new_pairings"));
}

TEST_F(layout, two_stray_samples_are_not_worth_a_change)
{
	json_object *layout;

	share(0, table_in_shelf() + HITS, STORE, 60);
	share(0, table_in_shelf() + LIMIT, MISS, 4);
	share(0, table_in_shelf() + ERRORS, STORE, 60);
	share(0, table_in_shelf() + ERRORS, MISS, 2);
	share(0, table_in_shelf() + ERRORS + 8, MISS, 1);
	layout = layout_of("table");
	EXPECT_EQ(10, json_u64(layout, "/proposal/false_sharing"));
	EXPECT_EQ(1, json_len(layout, "/proposal/changes"));
}

TEST_F(layout, true_sharing_gets_no_proposal)
{
	share(0, table_in_shelf() + HITS, ATOMIC_MISS, 300);
	EXPECT_EQ(NULL, json_at(layout_of("table"), "/proposal"));
	EXPECT_HAS(run("%s layout table", kc2c).out, "the sharing is true");
}

TEST_F(layout, sharing_within_a_member_points_to_its_type)
{
	share_table(0, table_in_shelf());
	EXPECT_EQ(NULL, json_at(layout_of("shelf"), "/proposal"));
	EXPECT_HAS(run("%s layout shelf", kc2c).out, "layout of struct table");
}

TEST_F(layout, an_unaligned_type_is_parted_in_every_placement)
{
	const u32 object = slab_object("table_cache", 128, DEDICATED);
	json_object *layout;

	pretend.profile.objects.items[object].align = 8;
	share_table(object, pretend.profile.objects.items[object].start);
	layout = layout_of("table");
	EXPECT_EQ(7, json_u64(layout, "/pairs/0/placements/shared"));
	EXPECT_EQ(8, json_u64(layout, "/pairs/0/placements/total"));
	EXPECT_LE(64,
		  llabs((s64)(proposed_offset(layout, "hits") - proposed_offset(layout, "limit"))));
	EXPECT_EQ(0, json_u64(layout, "/proposal/remaining"));
}

TEST_F(layout, elements_that_share_a_line_are_aligned)
{
	json_object *layout;

	share(0, symbol_address("tallies"), STORE, 300);
	share(0, symbol_address("tallies") + 24, MISS, 300);
	layout = layout_of("tallies");
	EXPECT_EQ(2, json_u64(layout, "/instances"));
	EXPECT_STREQ("Align the struct to a cache line.", json_str(layout, "/proposal/changes/0"));
	EXPECT_EQ(64, json_u64(layout, "/proposal/size"));
}

TEST_F(layout, the_text_is_like_paholes)
{
	char *text;

	share(0, symbol_address("sundry") + 24, ATOMIC_MISS, 3000000000000);
	share(0, symbol_address("sundry") + 40, MISS, 3000000000000);
	save();
	text = run("%s layout kc2c.data struct sundry", kc2c).out;
	EXPECT_HAS(text, "struct atomic users;");
	EXPECT_HAS(text, "> cells[1].x");
	EXPECT_HAS(text, "unsigned int busy:3;");
	EXPECT_HAS(text, "char name[12];");
	EXPECT_HAS(text, "/* 36-byte hole */");
	EXPECT_HAS(text, "/* --- line 2 at 128 --- */");
	EXPECT_HAS(text, "/* 56-byte padding */");
	for (const char *line; (line = strsep(&text, "\n"));)
		EXPECT_GE(100, strlen(line));
}

TEST_F(layout, a_wrong_name_lists_the_right_ones)
{
	share_table(0, table_in_shelf());
	save();
	EXPECT_TRUE(fails_with(run("%s layout tabel", kc2c), "no struct 'tabel'", "struct shelf"));
	EXPECT_TRUE(fails_with(run("%s layout \"$(printf 'a\\nb')\"", kc2c), "no struct",
			       "struct shelf"));
	EXPECT_EQ(2, run("%s layout", kc2c).status);
}

TEST_HARNESS_MAIN
