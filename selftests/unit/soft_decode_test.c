// SPDX-License-Identifier: GPL-2.0
/* How the software source reads code and traps, with no perf event involved. */
#include <kselftest_harness.h>
#include <math.h>
#include <sys/mman.h>

#include "soft/candidates.h"
#include "soft/estimate.h"

#define DATA 0x7000000000ULL
#define PAGE 4096

#ifdef __x86_64__

/* Lays @before and @after around the event's ip, in a page with no neighbours. */
static const struct passage *lay_out(const char *before, size_t before_len, const char *after,
				     size_t after_len, struct event *event)
{
	char *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct memory memory = { .pid = getpid() };

	mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
	memset(pages + PAGE, 0xcc, PAGE);
	event->ip = (uintptr_t)mempcpy(pages + PAGE, before, before_len);
	memcpy(pages + PAGE + before_len, after, after_len);
	return passage_at(passages_create(), &memory, event->ip, 1);
}

#define code(before, after, event) \
	lay_out(before, sizeof(before) - 1, after, sizeof(after) - 1, event)

static u32 guess(const struct passage *passage, const struct event *event, struct guess *guesses)
{
	return guess_accesses(passage, event, &(struct memory){ .pid = getpid() }, guesses);
}

TEST(a_tick_blames_the_access_before_it)
{
	struct event tick = { .regs = { [RDI] = DATA, [RSI] = DATA + PAGE } };
	struct guess guesses[MAX_GUESSES];
	/* lock addq $1,8(%rdi) | mov 16(%rsi),%rax */
	const struct passage *passage = code("\xf0\x48\x83\x47\x08\x01", "\x48\x8b\x46\x10", &tick);

	ASSERT_EQ(2, guess(passage, &tick, guesses));
	EXPECT_EQ(DATA + 8, guesses[0].addr);
	EXPECT_TRUE(guesses[0].stalled && guesses[0].written);
	EXPECT_EQ(DATA + PAGE + 16, guesses[1].addr);
	EXPECT_FALSE(guesses[1].stalled || guesses[1].written);
}

TEST(an_overwritten_register_gives_no_address)
{
	struct event tick = { .regs[RAX] = DATA };
	struct guess guesses[MAX_GUESSES];

	/* mov 8(%rax),%rax | */
	EXPECT_EQ(0, guess(code("\x48\x8b\x40\x08", "", &tick), &tick, guesses));
}

TEST(an_overwritten_register_is_traced_to_its_source)
{
	static const u64 pointer = DATA;
	struct event tick = { .regs[RBX] = (uintptr_t)&pointer };
	struct guess guesses[MAX_GUESSES];

	/* mov (%rbx),%rax; mov 4(%rax),%eax | */
	ASSERT_EQ(2, guess(code("\x48\x8b\x03\x8b\x40\x04", "", &tick), &tick, guesses));
	EXPECT_EQ(DATA + 4, guesses[1].addr);
	EXPECT_TRUE(guesses[1].stalled);
}

TEST(stacks_and_thread_storage_are_not_nominated)
{
	struct event tick = { .regs = { [RSP] = DATA, [RBP] = DATA + 32, [RDI] = DATA + PAGE } };
	struct guess guesses[MAX_GUESSES];

	/* incq 8(%rsp); incq -8(%rbp) | incq %fs:(%rdi) */
	EXPECT_EQ(0, guess(code("\x48\xff\x44\x24\x08\x48\xff\x45\xf8", "\x64\x48\xff\x07", &tick),
			   &tick, guesses));
}

#define trap_after(bytes) explain_trap(code(bytes, "", &trap), &trap, WORD_SIZE)

TEST(a_trap_has_the_kind_and_bytes_of_its_instruction)
{
	struct event trap = { .addr = DATA + 8, .regs[RDI] = DATA };
	struct access access;

	access = trap_after("\xf0\x0f\xb1\x57\x0c"); /* lock cmpxchg %edx,12(%rdi) */
	EXPECT_TRUE(access.writes && access.locked && access.placed);
	EXPECT_EQ(trap.ip - 5, access.ip);
	EXPECT_EQ(DATA + 12, access.addr);
	EXPECT_EQ(4, access.size);

	access = trap_after("\x0f\x11\x07"); /* movups %xmm0,(%rdi) */
	EXPECT_TRUE(access.writes && !access.locked);
	EXPECT_EQ(16, access.size);

	access = trap_after("\x87\x47\x08"); /* xchg %eax,8(%rdi) */
	EXPECT_TRUE(access.writes && access.locked);

	access = trap_after("\x80\x7f\x09\x01"); /* cmpb $1,9(%rdi) */
	EXPECT_FALSE(access.writes);
	EXPECT_EQ(DATA + 9, access.addr);

	access = trap_after("\x8b\x7f\x0c"); /* mov 12(%rdi),%edi */
	EXPECT_FALSE(access.placed);
	EXPECT_EQ(4, access.size);
}

TEST(a_trap_is_not_pinned_on_a_bystander)
{
	struct event trap = { .addr = DATA + 8, .regs[RDI] = DATA };
	/* As after a jump through the watched word: incq 32(%rdi) did not run. */
	const struct access access = trap_after("\x48\xff\x47\x20");

	EXPECT_EQ(0, access.size);
	EXPECT_FALSE(access.writes);
}

TEST(a_string_move_writes_only_at_its_destination)
{
	struct event trap = { .addr = DATA, .regs = { [RSI] = DATA + 8, [RDI] = DATA + PAGE } };
	const struct passage *passage = code("\x90", "\xf3\xa4", &trap); /* | rep movsb */

	EXPECT_FALSE(explain_trap(passage, &trap, WORD_SIZE).writes);
	trap.addr = DATA + PAGE - 8;
	EXPECT_TRUE(explain_trap(passage, &trap, WORD_SIZE).writes);
}

#endif

/* Each trap is a task (lower case reads, upper case writes) and a CPU. */
static u32 returns_in(const char *traps)
{
	struct hit hits[32];
	u32 len = 0, returns = 0;

	for (; *traps; traps += traps[2] ? 3 : 2)
		hits[len++] = (struct hit){
			.access.writes = *traps < 'a',
			.tid = *traps | ' ',
			.cpu = traps[1],
		};
	for (u32 i = 0; i < len; i++)
		returns += is_return(hits, len, i);
	return returns;
}

TEST(only_a_written_line_between_two_tasks_and_cpus_returns)
{
	EXPECT_EQ(2, returns_in("A0 B1 A0 B1"));
	EXPECT_EQ(2, returns_in("A0 b1 b1 A0 b1"));
	EXPECT_EQ(0, returns_in("a0 b1 a0 b1"));
	EXPECT_EQ(0, returns_in("A0 B0 A0 B0"));
	EXPECT_EQ(0, returns_in("A0 A1 A0 A1"));
	EXPECT_EQ(0, returns_in("A0 A0 A0 B1 B1 B1"));
	EXPECT_EQ(0, returns_in("A0 B0 B1 A1 A0"));
}

TEST(a_rate_does_not_depend_on_the_budget)
{
	/* An access every 100 us, and a trap takes 10. */
	const struct exposure open_ended = { .ns = 40 * 110000, .traps = 40, .all_traps = 40 };
	const struct exposure spent = { .ns = 550000 + 10000,
					.traps = 6,
					.all_traps = 6,
					.spent = true };

	EXPECT_EQ(10000, (int)(40 * rate_per_trap(&open_ended, 10000) + 0.5));
	EXPECT_EQ(10000, (int)(6 * rate_per_trap(&spent, 10000) + 0.5));
}

/* For a second of one writer and one reader. */
static int points_for(double writes, double reads, u64 stalled_ms)
{
	const struct interval second = { NSEC_PER_SEC, stalled_ms * NSEC_PER_MSEC, 1000 };
	struct hit hits[] = {
		{ .post = 0, .rate = writes, .access.writes = true },
		{ .post = 1, .rate = reads },
	};

	estimate_misses(hits, 2);
	return llround(estimate_points(hits, 2, &second));
}

TEST(points_follow_the_cost)
{
	/* Unseen by the timer: two misses of 100 ns for each write. */
	EXPECT_EQ(40, points_for(1e4, 1e4, 0));
	EXPECT_EQ(400, points_for(1e5, 1e5, 0));
	EXPECT_EQ(10000, points_for(1e5, 1e5, 500));
	/* A reader that spins on a line does not make a rare write costly. */
	EXPECT_EQ(20, points_for(1e3, 1e6, 500));
	EXPECT_EQ(0, points_for(0, 1e6, 500));
}

TEST(a_hot_line_survives_a_flood_of_cold_ones_and_does_not_starve_others)
{
	struct candidates *candidates = candidates_create();
	struct event tick = { .pid = 1 };
	u32 hot = 0, warm = 0;

	for (u32 i = 1; i <= 100000; i++) {
		tick.time = i * NSEC_PER_MSEC;
		candidates_nominate(candidates, &(struct guess){ DATA + PAGE * i, true }, &tick, 0);
		candidates_nominate(candidates, &(struct guess){ DATA, true, true }, &tick, i % 2);
		if (i % 25 == 0)
			candidates_nominate(candidates, &(struct guess){ DATA + 64, true, true },
					    &tick, i % 2);
		if (i % 100 == 0) {
			struct candidate *line = candidates_next(candidates, tick.time + 1);

			hot += line->addr == DATA;
			warm += line->addr == DATA + 64;
			candidate_visited(line, FOUND_CONTENDED, tick.time);
		}
	}
	EXPECT_EQ(1000, hot + warm);
	EXPECT_GT(hot, 700);
	EXPECT_GT(warm, 100);
}

TEST_HARNESS_MAIN
