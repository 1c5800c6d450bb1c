// SPDX-License-Identifier: GPL-2.0
/* Memory that is freed and reused, within an epoch, never gets the name of another user. */
// guests: --kernel 6.1; --kernel 6.12
#include <err.h>
#include <unistd.h>

#include <kselftest_harness.h>

#include "lib/fixture.h"
#include "lib/run.h"
#include "record/load.h"

#define CYCLES 6
#define ROUNDS 4
#define SQUATS 6
#define STACK_SHIFT 14

enum use {
	RED,
	BLUE,
	PAGE,
	NR_USES
};

static const char *const readers[NR_USES] = { "fixture_read_red", "fixture_read_blue",
					      "fixture_read_page" };

static struct profile profile;
static u32 cgroups_reused;
static u64 own_stack;

/* Returns whether the new cgroup took the memory that the fixture had just shared and freed. */
static bool squat_before_cgroup(const char *path)
{
	const int before = fixture_open();
	bool reused;
	int after;

	fixture_command(before, "squat %d", ROUNDS);
	join_cgroup(path);
	after = fixture_open();
	fixture_command(after, "share %d cgroup", ROUNDS);
	reused = fixture_plant(before, "squat").start == fixture_plant(after, "cgroup").start;
	close(after);
	close(before);
	return reused;
}

/* One recording serves both tests. */
static void __attribute__((__constructor__)) record(void)
{
	const int fixture = fixture_open();
	char path[64];

	join_cgroup("/");
	own_stack = fixture_plant(fixture, "stack").start;
	exhaustive_start();
	fixture_command(fixture, "churn %d %d", CYCLES, ROUNDS);
	for (int i = 0; i < SQUATS; i++) {
		if (i)
			remove_cgroup(path);
		snprintf(path, sizeof(path), "/newcomer%d", i);
		cgroups_reused += squat_before_cgroup(path);
	}
	/* Only a cgroup that sees an epoch end has a name, and the last one is sure to. */
	exhaustive_stop();
	remove_cgroup(path);

	profile_init(&profile);
	if (profile_load("kc2c.data", &(struct naming_options){}, &profile))
		errx(1, "%s", failure());
}

static bool made_by(const struct site *site, const char *function)
{
	return !strcmp(profile_str(&profile, profile.codes.items[site->code].symbol), function);
}

static const struct object *object_of(const struct site *site)
{
	return &profile.objects.items[site->object];
}

static const char *name_of(const struct site *site)
{
	return profile_str(&profile, object_of(site)->name);
}

/* The function also reads its argument, which is on a stack. */
static bool reads_object(const struct site *site, const char *function)
{
	return made_by(site, function) && site->addr >> STACK_SHIFT != own_stack >> STACK_SHIFT;
}

static u32 lines_of_several_uses(void)
{
	u32 count = 0;

	vec_for_each(line, &profile.lines) {
		u32 uses = 0;

		for (u32 i = 0; i < line->nr_sites; i++)
			for (u32 use = 0; use < NR_USES; use++)
				if (reads_object(&profile.sites.items[line->first_site + i],
						 readers[use]))
					uses |= 1U << use;
		count += __builtin_popcount(uses) > 1;
	}
	return count;
}

TEST(pages_that_go_from_cache_to_cache)
{
	static const char *const names[NR_USES] = { "fixture_red", "fixture_blue", "kernel page" };
	u64 named[NR_USES] = {}, vague = 0;

	vec_for_each(site, &profile.sites) {
		for (u32 use = 0; use < NR_USES; use++) {
			if (!reads_object(site, readers[use]))
				continue;
			/* A cache that is gone before the collector first looks has no name. */
			if (use != PAGE && !strcmp(name_of(site), "slab object")) {
				vague += site->count;
				continue;
			}
			EXPECT_STREQ(names[use], name_of(site));
			named[use] += site->count;
		}
	}
	TH_LOG("red %llu, blue %llu, page %llu, vague %llu; %u lines reused", named[RED],
	       named[BLUE], named[PAGE], vague, lines_of_several_uses());
	EXPECT_LT(0, lines_of_several_uses());
	EXPECT_LT(0, named[RED] + named[BLUE] + vague);
	EXPECT_LT(0, named[PAGE]);
}

TEST(a_cgroup_gets_only_the_samples_of_its_own_life)
{
	u32 of_squatter = 0, of_cgroup = 0;

	vec_for_each(site, &profile.sites) {
		if (reads_object(site, "fixture_read_squat")) {
			EXPECT_EQ(OBJECT_SLAB, object_of(site)->class);
			of_squatter++;
		}
		of_cgroup += made_by(site, "fixture_poke") && !strcmp(name_of(site), "cgroup");
	}
	TH_LOG("%u of %d cgroups took the fixture's memory", cgroups_reused, SQUATS);
	EXPECT_LT(0, cgroups_reused);
	EXPECT_LT(0, of_squatter);
	EXPECT_LT(0, of_cgroup);
}

TEST_HARNESS_MAIN
