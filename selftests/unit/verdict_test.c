// SPDX-License-Identifier: GPL-2.0
/* Each case is a pattern of sharing whose answer is known by construction. */
#include <kselftest_harness.h>

#include "analysis/advice.h"
#include "lib/draft.h"

struct answer {
	const char *verdict;
	const char *reason;
	u64 split[NR_SHARINGS];
	char advice[2048];
	struct finding finding;
};

static struct answer *judge_with(const struct profile *profile, struct analysis_options options,
				 void (*find)(struct finding *, const struct analysis *, u32))
{
	static struct analysis analysis;
	static struct answer answer;
	struct advices advices;
	char *out = answer.advice;

	analysis_init(&analysis, profile, &options);
	find(&answer.finding, &analysis, 0);
	answer.verdict = verdict_names[answer.finding.judgement.verdict];
	answer.reason = doubt_names[answer.finding.judgement.doubt].key ?: "";
	memcpy(answer.split, answer.finding.judgement.split, sizeof(answer.split));
	advices = finding_advise(&answer.finding);
	for (u32 i = 0; i < advices.len; i++)
		out = stpcpy(out, advices.items[i].text);
	return &answer;
}

#define judge(profile) judge_with(profile, (struct analysis_options){}, finding_of_line)
#define judge_type(profile) judge_with(profile, (struct analysis_options){}, finding_of_type)
#define EXPECT_SAYS(answer, words) EXPECT_HAS((answer)->advice, words)

FIXTURE(line)
{
	struct profile *p;
	u32 s;
};

FIXTURE_SETUP(line)
{
	self->p = draft_profile();
	self->s = draft_object(self->p, "things", "struct thing", 0x1000, 256);
}

FIXTURE_TEARDOWN(line)
{
}

/* A plain increment: a load that misses, and a store. */
static void bump(struct profile *profile, struct draft_site site)
{
	site.kind = MISS;
	draft_add(profile, site);
	site.kind = STORE;
	draft_add(profile, site);
}

#define BUMP(...) bump(self->p, (struct draft_site){ __VA_ARGS__ })

TEST_F(line, counters_with_one_writer_each_are_false)
{
	BUMP(self->s, 0, "a", "inc_a", .count = 100, .cpu = 0);
	BUMP(self->s, 8, "b", "inc_b", .count = 90, .cpu = 1);
	EXPECT_STREQ("false", judge(self->p)->verdict);
	EXPECT_EQ(190, judge(self->p)->split[SHARING_FALSE]);
	EXPECT_SAYS(judge(self->p), "b (inc_b) and a (inc_a) evict each other");
	EXPECT_SAYS(judge(self->p), "line of its own");
}

TEST_F(line, threads_that_swap_cpus_are_still_false)
{
	for (u16 cpu = 0; cpu < 2; cpu++) {
		BUMP(self->s, 0, "a", .count = 50, .cpu = cpu, .tid = 1);
		BUMP(self->s, 8, "b", .count = 50, .cpu = cpu, .tid = 2);
	}
	EXPECT_EQ(200, judge(self->p)->split[SHARING_FALSE]);
}

TEST_F(line, per_cpu_slots_used_by_many_tasks_are_false)
{
	for (u32 tid = 1; tid < 5; tid++) {
		BUMP(self->s, 0, "slot[0]", .count = 25, .cpu = 0, .tid = tid);
		BUMP(self->s, 8, "slot[1]", .count = 25, .cpu = 1, .tid = tid);
	}
	EXPECT_EQ(200, judge(self->p)->split[SHARING_FALSE]);
}

TEST_F(line, idle_tasks_are_not_one_task)
{
	for (u16 cpu = 0; cpu < 2; cpu++)
		draft(self->p, self->s, 0, "n", "idle", ATOMIC_MISS, 50, cpu)->tid = 0;
	EXPECT_STREQ("true", judge(self->p)->verdict);
}

TEST_F(line, a_locked_load_is_a_write_and_true_sharing_gets_no_padding)
{
	for (u16 cpu = 0; cpu < 2; cpu++)
		draft(self->p, self->s, 0, "n", "inc", ATOMIC_MISS, 50, cpu);
	EXPECT_STREQ("true", judge(self->p)->verdict);
	EXPECT_SAYS(judge(self->p), "per CPU");
	EXPECT_FALSE(strstr(judge(self->p)->advice, "line of its own"));
}

TEST_F(line, fields_that_all_write_are_true_at_any_rate)
{
	for (u16 cpu = 0; cpu < 2; cpu++) {
		BUMP(self->s, 0, "often", .count = 1000, .cpu = cpu);
		BUMP(self->s, 8, "seldom", .count = 10, .cpu = cpu);
	}
	EXPECT_EQ(2020, judge(self->p)->split[SHARING_TRUE]);
}

TEST_F(line, a_flag_with_one_writer_is_true)
{
	draft(self->p, self->s, 0, "flag", "set", STORE, 100, 0);
	draft(self->p, self->s, 0, "flag", "poll", MISS, 100, 1);
	EXPECT_STREQ("true", judge(self->p)->verdict);
	EXPECT_SAYS(judge(self->p), "test before writing");
}

TEST_F(line, a_rare_write_does_not_hide_false_sharing)
{
	draft(self->p, self->s, 0, "hot", "inc", STORE, 10000, 0);
	draft(self->p, self->s, 8, "limit", "tune", STORE, 2, 0);
	draft(self->p, self->s, 8, "limit", "check", MISS, 5000, 1);
	EXPECT_STREQ("false", judge(self->p)->verdict);
	EXPECT_SAYS(judge(self->p), "Reorder: move hot");
}

TEST_F(line, a_refcount_beside_read_only_fields_is_mixed)
{
	draft_file(self->p, 0x2000, 55, 45);
	EXPECT_STREQ("mixed", judge(self->p)->verdict);
	EXPECT_EQ(90, judge(self->p)->split[SHARING_FALSE]);
	EXPECT_EQ(110, judge(self->p)->split[SHARING_TRUE]);
	EXPECT_SAYS(judge(self->p), "writes to f_count (fput) evict f_op (vfs_read)");
}

TEST_F(line, overlapping_members_of_a_union_are_true)
{
	draft(self->p, self->s, 0, "whole", "get", ATOMIC_MISS, 100, 0);
	draft(self->p, self->s, 4, "count", "peek", MISS, 100, 1, .size = 4);
	draft(self->p, self->s, 4, "count", "put", STORE, 100, 1, .size = 4);
	EXPECT_EQ(200, judge(self->p)->split[SHARING_TRUE]);
}

static void add_lock(struct profile *profile, u32 object, const char *field, u16 cpu)
{
	draft(profile, object, 0, field, "spin_lock", ATOMIC_MISS, 300, cpu, .size = 4,
	      .field_flags = FIELD_LOCK, .code_flags = CODE_LOCKING);
}

TEST_F(line, a_lock_alone_is_true)
{
	add_lock(self->p, self->s, "lock", 0);
	add_lock(self->p, self->s, "lock", 1);
	EXPECT_STREQ("true", judge(self->p)->verdict);
	EXPECT_SAYS(judge(self->p), "take the lock less often");
}

TEST_F(line, a_lock_beside_its_data_shows_waiters_and_holder)
{
	for (u16 cpu = 0; cpu < 2; cpu++) {
		add_lock(self->p, self->s, "lock", cpu);
		BUMP(self->s, 8, "count", "update", .count = 100, .cpu = cpu);
	}
	EXPECT_STREQ("lock", judge(self->p)->verdict);
	EXPECT_SAYS(judge(self->p), "waiters on lock (spin_lock)");
	EXPECT_SAYS(judge(self->p), "count (update) (200 HITM for the holder, 150 for waiters)");
}

TEST_F(line, a_reader_beside_a_lock_is_not_its_holder)
{
	add_lock(self->p, self->s, "lock", 0);
	add_lock(self->p, self->s, "lock", 1);
	draft(self->p, self->s, 8, "mode", "check", MISS, 200, 2);
	EXPECT_SAYS(judge(self->p), "take the line from users of mode (check) (200 HITM)");
}

TEST_F(line, a_holder_that_hardly_suffers_goes_unmentioned)
{
	for (u16 cpu = 0; cpu < 2; cpu++) {
		add_lock(self->p, self->s, "lock", cpu);
		BUMP(self->s, 8, "count", "update", .count = 10, .cpu = cpu);
	}
	draft(self->p, self->s, 16, "mode", "check", MISS, 20000, 2);
	EXPECT_SAYS(judge(self->p),
		    "take the line from users of mode (check) and count (update) (19,374");
}

TEST_F(line, locking_code_tells_a_lock_without_types)
{
	for (u16 cpu = 0; cpu < 2; cpu++) {
		add_lock(self->p, 0, NULL, cpu);
		BUMP(0, 8, .count = 100, .cpu = cpu);
	}
	EXPECT_STREQ("lock", judge(self->p)->verdict);
}

TEST_F(line, a_lock_that_nobody_waits_for_is_just_a_writer)
{
	draft(self->p, self->s, 0, "lock", "spin_lock", STORE, 300, 0, .field_flags = FIELD_LOCK);
	draft(self->p, self->s, 8, "mode", "check", MISS, 100, 1);
	EXPECT_STREQ("false", judge(self->p)->verdict);
}

TEST_F(line, few_samples_are_unknown)
{
	BUMP(self->s, 0, "a", .count = 2, .cpu = 0);
	BUMP(self->s, 8, "b", .count = 2, .cpu = 1);
	EXPECT_STREQ("unknown", judge(self->p)->verdict);
	EXPECT_STREQ("few_samples", judge(self->p)->reason);
}

TEST_F(line, few_misses_among_many_private_stores_are_false)
{
	for (u16 cpu = 0; cpu < 4; cpu++) {
		draft(self->p, .offset = 8 * cpu, .kind = STORE, .count = 1500, .cpu = cpu);
		draft(self->p, .offset = 8 * cpu, .kind = MISS, .count = 1, .cpu = cpu);
	}
	EXPECT_STREQ("false", judge(self->p)->verdict);
}

TEST_F(line, scattered_single_writes_prove_nothing)
{
	for (u32 offset = 0; offset < 56; offset += 8)
		draft(self->p, .offset = offset, .kind = STORE, .count = 1, .cpu = 0);
	draft(self->p, .offset = 56, .kind = MISS, .count = 50, .cpu = 1);
	EXPECT_STREQ("unknown", judge(self->p)->verdict);
}

TEST_F(line, one_sampled_write_proves_nothing)
{
	draft(self->p, self->s, 0, "a", "set", STORE, 1, 0);
	draft(self->p, self->s, 8, "b", "get", MISS, 500, 1);
	EXPECT_STREQ("unknown", judge(self->p)->verdict);
}

TEST_F(line, no_writer_is_unknown)
{
	draft(self->p, self->s, 0, "a", "get", MISS, 500, 0);
	draft(self->p, self->s, 8, "b", "get", MISS, 500, 1);
	EXPECT_STREQ("no_writer", judge(self->p)->reason);
}

TEST_F(line, a_source_without_stores_cannot_call_a_field_read_only)
{
	self->p->meta.flags |= PROFILE_NO_STORES;
	draft_file(self->p, 0x2000, 80, 20);
	EXPECT_STREQ("unknown", judge(self->p)->verdict);
	EXPECT_STREQ("no_stores", judge(self->p)->reason);
	EXPECT_EQ(160, judge(self->p)->split[SHARING_TRUE]);
}

TEST_F(line, a_task_that_migrates_shares_nothing)
{
	for (u16 cpu = 0; cpu < 2; cpu++)
		BUMP(self->s, 0, "a", .count = 50, .cpu = cpu, .tid = 7);
	EXPECT_STREQ("one_task", judge(self->p)->reason);
}

TEST_F(line, writes_that_lost_their_site_forbid_a_false_verdict)
{
	draft(self->p, self->s, 0, "a", "set", STORE, 10, 0);
	draft(self->p, self->s, 8, "b", "get", MISS, 500, 1);
	self->p->lines.items[0].base.counts[KC2C_STORE] += 400;
	EXPECT_STREQ("no_room", judge(self->p)->reason);
}

TEST_F(line, offsets_alone_decide_across_words)
{
	draft(self->p, .offset = 0, .kind = STORE, .count = 100, .cpu = 0);
	draft(self->p, .offset = 8, .kind = MISS, .count = 100, .cpu = 1);
	EXPECT_STREQ("false", judge(self->p)->verdict);
	EXPECT_SAYS(judge(self->p), "evict offset 8");
}

TEST_F(line, unknown_widths_within_a_word_are_unknown)
{
	draft(self->p, .offset = 0, .kind = STORE, .count = 100, .cpu = 0);
	draft(self->p, .offset = 4, .kind = MISS, .count = 100, .cpu = 1);
	EXPECT_STREQ("width", judge(self->p)->reason);
	self->p->sites.items[0].size = 4;
	EXPECT_STREQ("false", judge(self->p)->verdict);
	self->p->sites.items[0].size = 8;
	EXPECT_STREQ("true", judge(self->p)->verdict);
}

TEST_F(line, owners_in_turn_do_not_evict_each_other)
{
	const u32 next = draft_object(self->p, "others", "struct other", 0x1000, 128);

	draft(self->p, self->s, 0, "a", "set", STORE, 100, 0);
	draft(self->p, next, 8, "b", "get", MISS, 100, 1);
	EXPECT_STREQ("unknown", judge(self->p)->verdict);
}

TEST_F(line, neighbouring_globals_do)
{
	draft(self->p, draft_object(self->p, "hits", NULL, 0, 8), 0, "hits", "inc", STORE, 100, 0);
	draft(self->p, draft_object(self->p, "mode", NULL, 8, 8), 0, "mode", "get", MISS, 100, 1);
	EXPECT_STREQ("mode, hits", judge(self->p)->finding.label);
	EXPECT_SAYS(judge(self->p), "Give hits a cache line of its own");
}

TEST_F(line, an_inferred_store_suffers_from_readers)
{
	self->p->meta.flags = 0;
	draft(self->p, self->s, 0, "a", "set", STORE | KC2C_KIND(KC2C_INFERRED), 100, 0);
	draft(self->p, self->s, 8, "b", "get", READ, 20, 1);
	EXPECT_STREQ("false", judge(self->p)->verdict);
	EXPECT_SAYS(judge(self->p), "writes to a (set) evict b (get)");
}

TEST_F(line, placements_of_an_unaligned_type)
{
	/* 24 bytes from the last of one to the first of the other: 3 of 8 starts part them. */
	self->p->objects.items[self->s].align = 8;
	draft(self->p, self->s, 0, "a", "set", STORE, 100, 0);
	draft(self->p, self->s, 24, "b", "get", MISS, 100, 1);
	EXPECT_SAYS(judge(self->p), "in 5 of the 8 placements");
	self->p->objects.items[self->s].align = 64;
	EXPECT_FALSE(strstr(judge(self->p)->advice, "placements"));
}

TEST_F(line, adjacent_lines_join)
{
	const struct answer *answer;

	draft(self->p, self->s, 56, "a", "set", STORE, 100, 0);
	draft(self->p, self->s, 64, "b", "get", MISS, 100, 1);
	EXPECT_STREQ("unknown", judge(self->p)->verdict);
	answer = judge_with(self->p, (struct analysis_options){ .double_line = true },
			    finding_of_line);
	EXPECT_STREQ("false", answer->verdict);
	EXPECT_EQ(0x1000, answer->finding.addr);
	EXPECT_EQ(64, answer->finding.cells.items[1].offset);
}

TEST_F(line, lukewarm_instances_add_up)
{
	for (u64 i = 0; i < 1000; i++)
		draft_file(self->p, 0x2000 + 256 * i, 1, 1);
	EXPECT_STREQ("unknown", judge(self->p)->verdict);
	EXPECT_STREQ("mixed", judge_type(self->p)->verdict);
	EXPECT_EQ(1000, judge_type(self->p)->finding.nr_instances);
	EXPECT_EQ(2000, judge_type(self->p)->split[SHARING_FALSE]);
	EXPECT_EQ(2, judge_type(self->p)->finding.pairs.len);
}

TEST_F(line, private_instances_do_not_add_up_to_true_sharing)
{
	for (u64 i = 0; i < 1000; i++)
		BUMP(draft_object(self->p, "rq", "struct rq", 0x2000 + 256 * i, 256), 0, "clock",
		     .count = 2, .cpu = i % 4);
	EXPECT_STREQ("unknown", judge_type(self->p)->verdict);
}

TEST(the_parts_of_any_line_add_up)
{
	static const u32 kinds[] = { READ, STORE, MISS, REMOTE_MISS, ATOMIC_MISS };
	unsigned int seed = 1;

	for (u32 trial = 0; trial < 500; trial++) {
		struct profile *profile = draft_profile();
		const struct answer *answer;
		u64 sum = 0;

		profile->meta.flags = trial % 3 ? PROFILE_MEASURED : 0;
		for (u32 i = 0; i <= trial % 20; i++)
			draft(profile, .offset = rand_r(&seed) % 6 * 4,
			      .size = rand_r(&seed) % 3 * 4,
			      .kind = i ? kinds[rand_r(&seed) % ARRAY_SIZE(kinds)] : MISS,
			      .count = 1ULL << rand_r(&seed) % (trial % 2 ? 8 : 56),
			      .cpu = rand_r(&seed) % 4, .tid = rand_r(&seed) % 4,
			      .code_flags = rand_r(&seed) % 2 ? CODE_LOCKING : 0);
		answer = judge(profile);
		for (u32 kind = 0; kind < NR_SHARINGS; kind++)
			sum += answer->split[kind];
		ASSERT_EQ(profile->stats.contended, sum);
	}
}

TEST_HARNESS_MAIN
