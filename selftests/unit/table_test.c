// SPDX-License-Identifier: GPL-2.0
/* The classifier, the table and the summary, against exact counts. */
#include <kselftest_harness.h>

#include <kc2c/budget.h>
#include <kc2c/insert.h>

#include "lib/data_src.h"
#include "record/snapshot.h"

#define LINE 64
#define KERNEL_BASE 0xffff888000000000ULL
#define KERNEL_IP 0xffffffff81000000ULL

struct rig {
	struct kc2c_filter filter;
	struct kc2c_table *table;
	struct kc2c_summary *summary;
	struct snapshot snapshot;
};

static struct rig make_rig(u32 entries, u32 lines, bool stacks)
{
	const struct kc2c_summary_size size = { lines, 128, LINE, stacks };
	struct kc2c_arena arena = {};
	struct rig rig = {};

	for (int pass = 0; pass < 2; pass++) {
		arena = (struct kc2c_arena){ .base = pass ? xcalloc(1, arena.used) : NULL };
		rig.summary = kc2c_summary_layout(&arena, &size);
		rig.table = kc2c_table_layout(&arena, entries, LINE, stacks);
	}
	return rig;
}

static struct kc2c_sample sample_of(u64 line, u64 data_src)
{
	return (struct kc2c_sample){
		.addr = KERNEL_BASE + line * LINE,
		.phys = line * LINE,
		.ip = KERNEL_IP,
		.data_src = data_src,
	};
}

static void add(struct rig *rig, struct kc2c_sample sample, const u64 *frames)
{
	kc2c_table_insert(rig->table, &rig->filter, &sample, frames);
}

static void end_epoch(struct rig *rig)
{
	kc2c_summary_begin_epoch(rig->summary);
	kc2c_summary_merge(rig->summary, rig->table);
}

static void finish(struct rig *rig)
{
	struct snapshot *snapshot = &rig->snapshot;
	u32 nr_lines, nr_sites;

	end_epoch(rig);
	kc2c_summary_select(rig->summary, &nr_lines, &nr_sites);
	kc2c_summary_export(rig->summary, vec_grow(&snapshot->lines, nr_lines),
			    vec_grow(&snapshot->line_cpus, nr_lines * rig->summary->cpu_words),
			    vec_grow(&snapshot->sites, nr_sites));
}

static const struct kc2c_line *line_of(const struct rig *rig, u64 number)
{
	vec_for_each(line, &rig->snapshot.lines)
		if (line->addr == number * LINE)
			return line;
	return NULL;
}

static bool is_accounted(const struct kc2c_stats *stats)
{
	return stats->seen == stats->kept + stats_filtered(stats) + stats_dropped(stats);
}

#define K(class) KC2C_KIND(KC2C_##class)
#define HITM PERF_MEM_S(SNOOP, HITM)
#define PEER PERF_MEM_S(SNOOPX, PEER)
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)

TEST(classes_are_those_of_perf_c2c)
{
	static const struct {
		u64 data_src;
		u32 kind;
	} cases[] = {
		{ LOAD_HIT(L1) | PERF_MEM_S(LOCK, LOCKED), K(LOAD) | K(LOAD_L1) | K(LOCKED) },
		{ LOAD_HIT(L2), K(LOAD) | K(LOAD_L2) },
		{ LOAD_HIT(L2) | HITM, K(LOAD) | K(LOCAL_HITM) },
		{ LOAD_HIT(L3) | HITM, K(LOAD) | K(LOCAL_HITM) },
		{ LOAD_HIT(L3) | PERF_MEM_S(SNOOPX, FWD), K(LOAD) | K(LOAD_LLC) },
		{ LOAD_HIT(L3) | PEER, K(LOAD) | K(LOAD_LLC) | K(LOCAL_PEER) },
		{ LOAD_HIT(LOC_RAM) | PERF_MEM_S(SNOOP, HIT),
		  K(LOAD) | K(LOAD_LOCAL_DRAM) | K(LOAD_SHARED) },
		{ LOAD_HIT(REM_CCE1) | HITM, K(LOAD) | K(REMOTE_HITM) },
		{ LOAD_HIT(REM_CCE2) | PEER, K(LOAD) | K(LOAD_REMOTE_HIT) | K(REMOTE_PEER) },
		/* Skylake's remote HITM, AMD's before Zen 3, and POWER's within a node. */
		{ LOAD_HIT(NA) | REMOTE | HITM,
		  K(LOAD) | K(REMOTE_HITM) | K(LOAD_REMOTE_DRAM) | K(LOAD_EXCLUSIVE) },
		{ LOAD_HIT(L3) | LOAD_HIT(REM_CCE1) | HITM,
		  K(LOAD) | K(LOCAL_HITM) | K(REMOTE_HITM) },
		{ LOAD_HIT(L3) | REMOTE | PERF_MEM_S(HOPS, 0) | HITM, K(LOAD) | K(LOCAL_HITM) },
		{ SRC_STORE, K(STORE) | K(STORE_L1_HIT) },
		{ PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L1),
		  K(STORE) | K(STORE_L1_MISS) },
		{ PERF_MEM_S(OP, NA) | HITM, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_EQ(cases[i].kind, kc2c_classify(cases[i].data_src, true));
	EXPECT_EQ(K(LOAD) | K(LOAD_NO_ADDRESS), kc2c_classify(SRC_HITM, false));
}

TEST(filters_count_what_they_turn_away)
{
	struct rig rig = make_rig(64, 256, false);
	struct kc2c_sample wanted = sample_of(1, SRC_HITM), other;

	rig.filter = (struct kc2c_filter){ KC2C_F_NO_USER, 30, 1, { 5 } };
	wanted.pid = 5;
	wanted.latency = 30;
	add(&rig, wanted, NULL);
	other = wanted;
	other.latency = 29;
	add(&rig, other, NULL);
	other.data_src = SRC_STORE;
	add(&rig, other, NULL);
	other.pid = 6;
	add(&rig, other, NULL);
	other.ip = 0x401000;
	add(&rig, other, NULL);
	finish(&rig);

	EXPECT_EQ(2, rig.summary->stats.kept);
	for (int why = KC2C_FILTER_MODE; why <= KC2C_FILTER_LATENCY; why++)
		EXPECT_EQ(1, rig.summary->stats.discarded[why]);
	EXPECT_TRUE(is_accounted(&rig.summary->stats));
}

#define NR_LINES 20000

/* Low lines are hot. A third of the samples are HITM. */
static void run_skewed(struct rig *rig, u32 nr_lines, u32 per_epoch, u64 exact[][KC2C_NR_TIERS])
{
	for (u32 i = 1; i <= 300000; i++) {
		const u32 line = 1 + random() % (1 + random() % (1 + random() % nr_lines));
		const bool contended = random() % 3 == 0;
		struct kc2c_sample sample = sample_of(line, contended ? SRC_HITM : SRC_STORE);

		sample.cpu = random() % 2 * 100;
		add(rig, sample, NULL);
		exact[line][contended]++;
		if (i % per_epoch == 0)
			end_epoch(rig);
	}
	finish(rig);
}

TEST(counts_are_exact_while_there_is_room)
{
	static u64 exact[NR_LINES + 1][KC2C_NR_TIERS];
	struct rig rig = make_rig(1024, 1024, false);
	u64 in_sites = 0;

	/* More than 255 epochs, so that their numbers wrap. */
	run_skewed(&rig, 500, 1000, exact);
	ASSERT_GT(rig.snapshot.lines.len, 400);
	vec_for_each(line, &rig.snapshot.lines) {
		EXPECT_EQ(exact[line->addr / LINE][KC2C_CONTENDED], line->counts[KC2C_LOCAL_HITM]);
		EXPECT_EQ(exact[line->addr / LINE][KC2C_PLAIN], line->counts[KC2C_STORE]);
		EXPECT_EQ(0, line->error[KC2C_PLAIN] + line->error[KC2C_CONTENDED]);
	}
	vec_for_each(site, &rig.snapshot.sites)
		in_sites += site->count;
	EXPECT_EQ(300000, in_sites);
	EXPECT_EQ(1ULL << (100 - 64), rig.snapshot.line_cpus.items[1]);
}

TEST(no_count_leaves_its_bound)
{
	/* The summary overflows, then the table as well; and again, passing over far samples. */
	static const u32 table_sizes[] = { 4096, 256, 4096, 256 };

	for (size_t i = 0; i < ARRAY_SIZE(table_sizes); i++) {
		u64(*exact)[KC2C_NR_TIERS] __free = xcalloc(NR_LINES + 1, sizeof(*exact));
		struct rig rig = make_rig(table_sizes[i], 256, false);
		const struct kc2c_stats *stats = &rig.summary->stats;
		u32 inexact = 0;

		if (i >= 2)
			rig.summary->far_budget = 0;
		run_skewed(&rig, NR_LINES, 4000, exact);
		vec_for_each(line, &rig.snapshot.lines) {
			for (int tier = 0; tier < KC2C_NR_TIERS; tier++) {
				const u64 truth = exact[line->addr / LINE][tier];

				EXPECT_LE(line->samples[tier], truth);
				EXPECT_GE(line->samples[tier] + line->error[tier], truth);
				inexact += line->samples[tier] != truth;
			}
		}
		EXPECT_GT(inexact, 0);
		EXPECT_EQ(i % 2, stats->discarded[KC2C_DROP_TABLE_FULL] > 0);
		EXPECT_EQ(300000, stats->counts[KC2C_LOAD] + stats->counts[KC2C_STORE]);
		EXPECT_TRUE(is_accounted(stats));
	}
}

TEST(a_late_line_gets_past_former_hot_ones_and_a_million_cold_ones)
{
	struct rig rig = make_rig(1024, 1024, false);
	const u64 late = 1 << 30;

	for (u32 i = 0; i < 1200000; i++) {
		add(&rig, sample_of(i < 100000 ? 1 + i % 900 : i, SRC_HITM), NULL);
		if (i >= 1100000 && i % 50 == 0)
			add(&rig, sample_of(late, SRC_HITM), NULL);
		if (i % 4000 == 0)
			end_epoch(&rig);
	}
	finish(&rig);

	ASSERT_NE(NULL, line_of(&rig, late));
	vec_for_each(line, &rig.snapshot.lines)
		EXPECT_LE(line->samples[KC2C_CONTENDED],
			  line_of(&rig, late)->samples[KC2C_CONTENDED]);
	EXPECT_GT(line_of(&rig, late)->samples[KC2C_CONTENDED], 1000);
}

TEST(hits_push_out_neither_a_contended_line_nor_its_writer)
{
	struct rig rig = make_rig(256, 256, false);
	u64 stores = 0;

	for (u32 line = 1; line <= 100; line++)
		add(&rig, sample_of(line, SRC_HITM), NULL);
	for (u32 i = 0; i < 200000; i++) {
		add(&rig, sample_of(1000 + i / 2, LOAD_HIT(L1)), NULL);
		if (i % 20 == 0)
			add(&rig, sample_of(1, SRC_STORE), NULL);
		if (i % 2000 == 1999)
			end_epoch(&rig);
	}
	finish(&rig);

	for (u32 line = 1; line <= 100; line++) {
		ASSERT_NE(NULL, line_of(&rig, line));
		EXPECT_EQ(1, line_of(&rig, line)->counts[KC2C_LOCAL_HITM]);
	}
	vec_for_each(site, &rig.snapshot.sites)
		stores += site->kind & K(STORE) ? site->count : 0;
	EXPECT_GT(stores, 9000);
}

TEST(a_live_recording_bounds_the_far_samples_that_it_passes_over)
{
	struct rig rig = make_rig(1024, 1024, false), other = make_rig(1024, 1024, false);
	const u64 early = 64, neighbour = early + 1, late = 128, far = 192;

	rig.summary->far_budget = 0;
	/* The writer's table is merged first, and has no contended sample. */
	for (u32 i = 0; i < 5; i++) {
		add(&rig, sample_of(early, SRC_STORE), NULL);
		add(&rig, sample_of(neighbour, SRC_STORE), NULL);
		add(&rig, sample_of(late, SRC_STORE), NULL);
		add(&rig, sample_of(far, SRC_STORE), NULL);
	}
	add(&other, sample_of(early, SRC_HITM), NULL);
	kc2c_summary_merge_contended(rig.summary, other.table);
	end_epoch(&rig);
	kc2c_summary_merge(rig.summary, other.table);
	EXPECT_EQ(2, rig.summary->nr_lines);

	add(&rig, sample_of(late, SRC_STORE), NULL);
	add(&rig, sample_of(late, SRC_HITM), NULL);
	finish(&rig);

	ASSERT_EQ(3, rig.snapshot.lines.len);
	for (u64 line = early; line <= neighbour; line++) {
		EXPECT_EQ(5, line_of(&rig, line)->counts[KC2C_STORE]);
		EXPECT_EQ(0, line_of(&rig, line)->error[KC2C_PLAIN]);
	}
	EXPECT_EQ(1, line_of(&rig, late)->counts[KC2C_STORE]);
	EXPECT_EQ(5, line_of(&rig, late)->error[KC2C_PLAIN]);
	EXPECT_EQ(0, line_of(&rig, late)->error[KC2C_CONTENDED]);
	EXPECT_EQ(21, rig.summary->stats.counts[KC2C_STORE]);
	EXPECT_TRUE(is_accounted(&rig.summary->stats));
}

TEST(a_site_has_its_own_name_or_none)
{
	struct rig rig = make_rig(64, 256, false);
	u32 nameless = 0;

	/* The first epoch fits the table, and the second does not. */
	for (u32 line = 1; line < 250; line++) {
		struct kc2c_sample sample = sample_of(line, SRC_HITM);

		snprintf(sample.comm, sizeof(sample.comm), "a long name %u", line);
		add(&rig, sample, NULL);
		if (line == 63)
			end_epoch(&rig);
	}
	finish(&rig);

	ASSERT_EQ(2 * 63, rig.snapshot.sites.len);
	vec_for_each(site, &rig.snapshot.sites) {
		const u64 line = (site->addr - KERNEL_BASE) / LINE;
		char *name __free = xasprintf("a long name %llu", line);

		nameless += !site->comm[0];
		if (site->comm[0] || line <= 63)
			EXPECT_STREQ(name, site->comm);
	}
	EXPECT_GT(nameless, 0);
}

TEST(a_count_outgrows_its_tally)
{
	const u64 count = 3ULL * KC2C_TALLY_MAX_COUNT + 2;
	struct rig rig = make_rig(64, 256, false);
	struct kc2c_sample sample = sample_of(1, SRC_HITM);

	sample.latency = 7;
	for (u64 i = 0; i < count; i++)
		add(&rig, sample, NULL);
	finish(&rig);

	ASSERT_EQ(1, rig.snapshot.sites.len);
	EXPECT_EQ(count, rig.snapshot.sites.items[0].count);
	EXPECT_EQ(7 * count, rig.snapshot.sites.items[0].latency);
}

TEST(cold_sites_lose_their_task_and_stack_before_their_count)
{
	struct rig rig = make_rig(1024, 256, true);
	const u64 hot_frames[] = { KERNEL_IP + 1, KERNEL_IP + 2, KERNEL_IP + 3 };
	const struct kc2c_site *hot = NULL;
	u64 in_sites = 0;

	for (u32 i = 1; i <= 20000; i++) {
		const u64 frames[] = { KERNEL_IP + 16 * i, KERNEL_IP, KERNEL_IP };
		struct kc2c_sample sample = sample_of(1, SRC_HITM);

		sample.nr_frames = ARRAY_SIZE(frames);
		sample.tid = i % 4 ? i : 0;
		add(&rig, sample, sample.tid ? frames : hot_frames);
		if (kc2c_table_is_full(rig.table))
			end_epoch(&rig);
	}
	finish(&rig);

	vec_for_each(site, &rig.snapshot.sites) {
		in_sites += site->count;
		hot = site->tid ? hot : site;
	}
	EXPECT_EQ(20000, in_sites);
	ASSERT_NE(NULL, hot);
	EXPECT_EQ(5000, hot->count);
	EXPECT_EQ(3, rig.summary->stacks.words[hot->stack]);
	EXPECT_EQ(0, memcmp(hot_frames, &rig.summary->stacks.words[hot->stack + 1],
			    sizeof(hot_frames)));
}

TEST(the_tables_fit_their_budget)
{
	static const u32 machines[] = { 1, 2, 64, 512, 4096 };
	static const u64 requests[] = { 0, KC2C_MIN_MEMORY, 50 << 20, KC2C_MAX_MEMORY };

	for (size_t i = 0; i < ARRAY_SIZE(machines) * ARRAY_SIZE(requests) * 2; i++) {
		const u32 nr_cpus = machines[i / 2 % ARRAY_SIZE(machines)];
		const u64 request = requests[i / 2 / ARRAY_SIZE(machines)];
		struct kc2c_budget budget = {
			.memory = request,
			.nr_tables = 2 * nr_cpus,
			.summary = { .nr_cpus = nr_cpus, .line_size = LINE, .stacks = i % 2 },
		};

		if (!kc2c_budget_plan(&budget)) {
			EXPECT_GT(budget.memory, request);
			ASSERT_TRUE(request && kc2c_budget_plan(&budget));
		}
		EXPECT_LE(budget.nr_tables * budget.table_bytes + budget.summary_bytes +
				  budget.owner_bytes,
			  budget.memory);
		if (!request)
			EXPECT_LT(budget.memory, 256000000);
	}
}

TEST_HARNESS_MAIN
