// SPDX-License-Identifier: GPL-2.0
/* Sharing that the fixture plants is found at its true address, and gets its true name. */
// guests: --kernel 6.1; --kernel 6.12; --kernel latest
#include <err.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <kselftest_harness.h>

#include "lib/fixture.h"
#include "lib/run.h"

#define CGROUP "/planted"
#define ROUNDS 20
#define LINE 64

static int fixture;
static json_object *report;
static char stack_detail[64];
static char file_detail[64];

static void plant_pages(void)
{
	const int file = memfd_create("planted", 0);
	struct stat status;

	if (fstat(file, &status))
		err(1, "memfd");
	snprintf(file_detail, sizeof(file_detail), "inode %lu on tmpfs", status.st_ino);
	fixture_add_pages(fixture, file);
}

/* One recording serves all the tests. */
static void __attribute__((__constructor__)) record(void)
{
	join_cgroup(CGROUP);
	snprintf(stack_detail, sizeof(stack_detail), "fixture_test/%d", getpid());
	fixture = fixture_open();
	plant_pages();

	exhaustive_start();
	fixture_command(fixture, "share %d", ROUNDS);
	exhaustive_stop();
	report = run_json("kc2c report --json");
	if (!report)
		exit(1);
}

static json_object *line_at(u64 phys)
{
	return report_line_at(report, phys / LINE * LINE);
}

/* The first access at @addr by one of the fixture's functions. */
static json_object *access_at(json_object *line, u64 addr)
{
	for (int i = 0; i < json_len(line, "/accesses"); i++)
		if (json_u64(line, "/accesses/%d/offset", i) == addr % LINE &&
		    !strncmp(json_str(line, "/accesses/%d/symbol", i), "fixture_", 8))
			return json_at(line, "/accesses/%d", i);
	return NULL;
}

static json_object *object_of(json_object *line, json_object *access)
{
	const u64 start = json_hex(access, "/virt") - json_u64(access, "/object_offset");

	for (int i = 0; i < json_len(line, "/objects"); i++)
		if (json_hex(line, "/objects/%d/start", i) == start &&
		    !strcmp(json_str(line, "/objects/%d/name", i), json_str(access, "/object")))
			return json_at(line, "/objects/%d", i);
	return NULL;
}

static const struct answer {
	const char *plant;
	const char *name;
	const char *detail;
	const char *type; /* "" if nothing can tell it */
	bool of_cpu_1;
} answers[] = {
	{ "global", "fixture_limit" },
	{ "image", "init_task" },
	{ "kmalloc", "kmalloc-512", "", "struct fixture_counter" },
	{ "kmalloc_untyped", "kmalloc-512", "", "" },
	{ "vmalloc", "vmalloc area", "", "struct fixture_counter" },
	{ "vmalloc_untyped", "vmalloc area", "", "" },
	{ "percpu", "fixture_percpu", .of_cpu_1 = true },
	{ "percpu_alloc", "per-CPU allocation", "", "struct fixture_counter", true },
	{ "kstat", "kstat", .of_cpu_1 = true },
	{ "embedded", "fixture_device", "", "struct fixture_device" },
	{ "pair", "fixture_counter", "", "struct fixture_counter" },
	{ "task", "task_struct", "", "struct task_struct" },
	{ "stack", "kernel stack", stack_detail },
	{ "pgdat", "pglist_data", "", "struct pglist_data" },
	{ "zone", "zone", "DMA32", "struct zone" },
	{ "zone_pages_cpu", "per_cpu_pages", "DMA32", "struct per_cpu_pages", true },
	{ "cgroup", "cgroup", CGROUP, "struct cgroup" },
	{ "memcg", "mem_cgroup", CGROUP, "struct mem_cgroup" },
	{ "memcg_stats", "memcg_vmstats", CGROUP, "struct memcg_vmstats" },
	{ "memcg_stats_cpu", "memcg_vmstats_percpu", CGROUP, "struct memcg_vmstats_percpu", true },
	{ "memcg_node", "mem_cgroup_per_node", CGROUP, "struct mem_cgroup_per_node" },
	{ "lruvec_stats_cpu", "lruvec_stats_percpu", CGROUP, "struct lruvec_stats_percpu", true },
	{ "task_group", "task_group", CGROUP, "struct task_group" },
	{ "cfs_rq", "cfs_rq", CGROUP, "struct cfs_rq" },
	{ "anon_page", "anonymous page" },
	{ "file_page", "page cache", file_detail },
	{ "page_table", "page table" },
	{ "struct_page", "page", "", "struct page" },
};

static void check(struct __test_metadata *_metadata, const struct answer *answer)
{
	const struct planted plant = fixture_plant(fixture, answer->plant);
	json_object *line = line_at(plant.phys);
	json_object *access = access_at(line, plant.addr);
	json_object *object = object_of(line, access);

	EXPECT_NE(NULL, access);
	EXPECT_LT(0, json_u64(access, "/hitm"));
	EXPECT_STREQ(answer->name, json_str(object, "/name"));
	if (answer->detail)
		EXPECT_STREQ(answer->detail, json_str(object, "/detail"));
	if (answer->type)
		EXPECT_STREQ(answer->type, json_str(object, "/type"));
	if (answer->of_cpu_1)
		EXPECT_EQ(1, json_u64(object, "/cpu"));
	EXPECT_EQ(plant.start, json_hex(object, "/start"));
	EXPECT_EQ(plant.addr - plant.start, json_u64(access, "/object_offset"));
	EXPECT_LE(plant.size, json_u64(object, "/size"));
}

TEST(each_plant_is_found_at_its_address_and_named)
{
	for (size_t i = 0; i < ARRAY_SIZE(answers); i++) {
		TH_LOG("%s", answers[i].plant);
		check(_metadata, &answers[i]);
	}
}

TEST(globals_on_one_line_keep_their_own_names)
{
	const struct planted plant = fixture_plant(fixture, "global");
	json_object *line = line_at(plant.phys);

	EXPECT_STREQ("fixture_hits", json_str(access_at(line, plant.addr - 8), "/field"));
	EXPECT_STREQ("fixture_limit", json_str(access_at(line, plant.addr), "/field"));
}

TEST(two_objects_on_one_line_stay_apart)
{
	const struct planted plant = fixture_plant(fixture, "pair");
	const u64 next = plant.start + plant.size;
	json_object *line = line_at(plant.phys);

	EXPECT_EQ(next, json_hex(object_of(line, access_at(line, next)), "/start"));
}

/* Their cache has the name of one of them at best, so that name proves no type. */
TEST(merged_caches_say_so)
{
	static const char *const fruit[][2] = { { "apple", "struct fixture_apple" },
						{ "pear", "struct fixture_pear" } };

	for (size_t i = 0; i < ARRAY_SIZE(fruit); i++) {
		const struct planted plant = fixture_plant(fixture, fruit[i][0]);
		json_object *line = line_at(plant.phys);
		json_object *object = object_of(line, access_at(line, plant.addr));

		EXPECT_EQ(plant.start, json_hex(object, "/start"));
		EXPECT_STREQ("merged cache", json_str(object, "/detail"));
		if (json_at(object, "/type"))
			EXPECT_STREQ(fruit[i][1], json_str(object, "/type"));
	}
}

TEST_HARNESS_MAIN
