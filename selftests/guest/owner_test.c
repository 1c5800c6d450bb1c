// SPDX-License-Identifier: GPL-2.0
/* The module's owners, for addresses that are submitted: this needs no PMU, and no luck. */
// guests: --kernel 6.1; --kernel 6.12; --kernel latest; --arch arm64
#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

#include <kselftest_harness.h>

#include "lib/client.h"
#include "lib/fixture.h"
#include "record/kinds.h"
#include "record/offsets.h"

#define CGROUP "/owned"
#define CHURN 40
#define SMALL_MEMORY (1 << 20)
#define LARGE_MEMORY (8 << 20)

enum needs {
	NOTHING,
	BTF
};

static const struct answer {
	const char *plant;
	const char *kind;
	const char *text; /* its name or path */
	enum needs needs;
} answers[] = {
	{ "image", "kernel image" },
	{ "global", "module data" },
	{ "kstat", "per-CPU variable" },
	{ "percpu", "per-CPU variable" },
	{ "percpu_alloc", "per-CPU allocation", NULL, BTF },
	{ "vmalloc_untyped", "vmalloc area" },
	{ "kmalloc_untyped", "slab object", "kmalloc-512", BTF },
	{ "embedded", "slab object", "fixture_device", BTF },
	{ "stack", "kernel stack" },
	{ "anon_page", "anonymous page" },
	{ "file_page", "page cache", "tmpfs" },
	{ "page_table", "page table" },
	{ "struct_page", "page" },
	{ "pgdat", "pglist_data" },
	{ "zone", "zone" },
	{ "zone_pages_cpu", "per_cpu_pages", NULL, BTF },
	{ "cgroup", "cgroup", CGROUP },
	{ "memcg", "controller state", CGROUP },
	{ "memcg_node", "mem_cgroup_per_node", CGROUP },
	{ "memcg_stats", "memcg_vmstats", CGROUP, BTF },
	{ "memcg_stats_cpu", "memcg_vmstats_percpu", CGROUP, BTF },
	{ "lruvec_stats_cpu", "lruvec_stats_percpu", CGROUP, BTF },
	{ "task_group", "controller state", CGROUP, BTF },
	{ "cfs_rq", "cfs_rq", CGROUP, BTF },
};

static struct kc2c_offsets offsets;
static struct client *client;

static void __attribute__((__constructor__)) prepare(void)
{
	if (offsets_read(&offsets))
		errx(1, "%s", failure());
	if (access("/sys/module/kc2c", F_OK) && load_module(getenv("KC2C_MODULE") ?: ""))
		err(1, "kc2c.ko");
}

/* The recording ends with the test's process. */
static int start(const struct kc2c_offsets *with, u64 memory)
{
	struct nlmsghdr *request;

	client = client_open();
	request = client_request(client, KC2C_CMD_START);
	mnl_attr_put_u32(request, KC2C_A_FLAGS, KC2C_F_SUBMIT | KC2C_F_OWNED);
	mnl_attr_put_u64(request, KC2C_A_MEMORY, memory);
	if (with)
		mnl_attr_put(request, KC2C_A_OFFSETS, sizeof(*with), with);
	return client_call(client);
}

/* The sample has @label for its instruction. */
static void submit(int fixture, const char *plant, u64 label)
{
	const struct kc2c_sample sample = { .addr = fixture_plant(fixture, plant).addr,
					    .ip = label,
					    .data_src = SRC_HITM };

	if (client_submit(client, &sample, sizeof(sample)))
		errx(1, "SUBMIT: %s", client->message);
}

static const struct kc2c_site *site_of(u64 label)
{
	const struct kc2c_site *sites = client->reply[KC2C_A_SITES].data;

	for (size_t i = 0; i < client->reply[KC2C_A_SITES].size / sizeof(*sites); i++)
		if (sites[i].ip == label)
			return &sites[i];
	errx(1, "sample %llu is missing", label);
}

static const struct kc2c_owner *owner_at(u32 index)
{
	return (const struct kc2c_owner *)client->reply[KC2C_A_OWNERS].data + index;
}

static void check(struct __test_metadata *_metadata, const struct answer *answer, int fixture)
{
	const struct planted plant = fixture_plant(fixture, answer->plant);
	const struct kc2c_site *site = site_of(answer - answers);
	const struct kc2c_line *lines = client->reply[KC2C_A_LINES].data;
	const struct kc2c_owner *owner = owner_at(site->owner);

	EXPECT_STREQ(answer->kind, kinds[owner->kind].name)
	TH_LOG("for %s", answer->plant);
	if (answer->text)
		EXPECT_STREQ(answer->text, owner->path[0] ? owner->path : owner->name);
	if (plant.phys)
		EXPECT_EQ(plant.phys & -client_number(client, KC2C_A_LINE_SIZE),
			  lines[site->line].addr);
	if (owner->size)
		EXPECT_EQ(plant.addr - plant.start, site->owner_offset);
	if (strstr(answer->plant, "cpu") || !strcmp(answer->plant, "kstat"))
		EXPECT_EQ(1, owner->cpu);
}

static int submit_all(void)
{
	int fixture;

	join_cgroup(CGROUP);
	fixture = fixture_open();
	fixture_add_pages(fixture, memfd_create("owned", 0));
	for (size_t i = 0; i < ARRAY_SIZE(answers); i++)
		submit(fixture, answers[i].plant, i);
	if (client_command(client, KC2C_CMD_SNAPSHOT))
		errx(1, "SNAPSHOT: %s", client->message);
	return fixture;
}

TEST(each_kind_of_memory_is_told_apart)
{
	int fixture;

	ASSERT_EQ(0, start(&offsets, LARGE_MEMORY));
	fixture = submit_all();
	for (size_t i = 0; i < ARRAY_SIZE(answers); i++)
		check(_metadata, &answers[i], fixture);
	EXPECT_EQ(0, owner_at(0)->flags);
}

TEST(without_btf_much_is_still_named_and_the_rest_is_flagged)
{
	int fixture;

	ASSERT_EQ(0, start(NULL, LARGE_MEMORY));
	fixture = submit_all();
	for (size_t i = 0; i < ARRAY_SIZE(answers); i++)
		if (answers[i].needs == NOTHING)
			check(_metadata, &answers[i], fixture);
	EXPECT_EQ(KC2C_OWNER_F_NO_SLABS, owner_at(0)->flags);
}

TEST(an_offset_out_of_range_is_refused)
{
	offsets.cache_name = KC2C_MAX_PRIVATE_OFFSET;
	EXPECT_EQ(-EINVAL, start(&offsets, SMALL_MEMORY));
	EXPECT_NE(NULL, strstr(client->message, "offset"));
}

TEST(an_offset_in_range_but_wrong_is_not_followed)
{
	const int fixture = fixture_open();

	offsets.cache_name = 0;
	ASSERT_EQ(0, start(&offsets, SMALL_MEMORY));
	submit(fixture, "embedded", 1);
	ASSERT_EQ(0, client_command(client, KC2C_CMD_SNAPSHOT));
	EXPECT_STREQ("", owner_at(site_of(1)->owner)->name);
	EXPECT_TRUE(owner_at(0)->flags & KC2C_OWNER_F_NO_SLABS);
}

TEST(a_long_path_keeps_its_end)
{
	char path[KC2C_OWNER_PATH_LEN + 40], end[KC2C_OWNER_PATH_LEN];

	snprintf(path, sizeof(path), "/%0*d", (int)sizeof(path) - 2, 12345);
	snprintf(end, sizeof(end), "...%0*d", (int)sizeof(end) - 4, 12345);
	ASSERT_EQ(0, start(&offsets, LARGE_MEMORY));
	join_cgroup(path);
	submit(fixture_open(), "memcg", 1);
	ASSERT_EQ(0, client_command(client, KC2C_CMD_SNAPSHOT));
	EXPECT_STREQ(end, owner_at(site_of(1)->owner)->path);
	remove_cgroup(path);
}

/* Cgroups follow each other through the same memory, until there is no room for more. */
TEST(under_churn_names_are_right_or_vague_and_caches_keep_theirs)
{
	static const char *const parts[] = { "cgroup",		"memcg",	   "memcg_node",
					     "memcg_stats",	"task_group",	   "cfs_rq",
					     "memcg_stats_cpu", "lruvec_stats_cpu" };
	const u32 nr_samples = CHURN * ARRAY_SIZE(parts);
	u32 named = 0;
	char path[32];

	ASSERT_EQ(0, start(&offsets, SMALL_MEMORY));
	for (u32 i = 0; i < CHURN; i++) {
		int fixture;

		snprintf(path, sizeof(path), "/churn%u", i);
		join_cgroup(path);
		fixture = fixture_open();
		for (u32 part = 0; part < ARRAY_SIZE(parts); part++)
			submit(fixture, parts[part], i * ARRAY_SIZE(parts) + part);
		close(fixture);
		if (i % 8)
			ASSERT_EQ(0, client_command(client, KC2C_CMD_SNAPSHOT));
		remove_cgroup(path);
	}
	submit(fixture_open(), "embedded", nr_samples);
	ASSERT_EQ(0, client_command(client, KC2C_CMD_SNAPSHOT));

	for (u32 label = 0; label < nr_samples; label++) {
		const struct kc2c_owner *owner = owner_at(site_of(label)->owner);

		snprintf(path, sizeof(path), "/churn%zu", label / ARRAY_SIZE(parts));
		if (owner->kind >= KC2C_OWNER_CGROUP) {
			EXPECT_STREQ(path, owner->path);
			named++;
		}
	}
	TH_LOG("%u of %u parts were named", named, nr_samples);
	EXPECT_LT(nr_samples / 4, named);
	EXPECT_GT(nr_samples, named);
	EXPECT_TRUE(owner_at(0)->flags & KC2C_OWNER_F_FULL);
	EXPECT_STREQ("fixture_device", owner_at(site_of(nr_samples)->owner)->name);
}

TEST_HARNESS_MAIN
