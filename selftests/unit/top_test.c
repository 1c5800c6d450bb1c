// SPDX-License-Identifier: GPL-2.0
#include <kselftest_harness.h>

#include "analysis/analysis.h"
#include "lib/draft.h"
#include "lib/terminal.h"
#include "top/window.h"

TEST(a_window_has_only_what_was_added)
{
	struct profile *before = draft_profile(), *now = draft_profile(), window;
	struct analysis analysis;

	draft_file(before, 0x1000, 900, 900);
	draft_file(before, 0x2000, 100, 100);
	/* Rows change places between profiles. */
	draft_file(now, 0x2000, 150, 100);
	draft_file(now, 0x1000, 900, 900);
	draft_file(now, 0x3000, 10, 10);
	now->meta.duration_ns *= 3;

	window_init(&window, now, before);
	analysis_init(&analysis, &window, NULL);
	EXPECT_TRUE(profile_valid(&window));
	EXPECT_EQ(2 * NSEC_PER_SEC, window.meta.duration_ns);
	EXPECT_EQ(140, window.stats.contended);
	ASSERT_EQ(2, analysis.lines.len);
	EXPECT_EQ(0x2000, analysis.lines.items[0].span.lines[0]->base.addr);
	EXPECT_EQ(100, analysis.lines.items[0].contended);
	EXPECT_EQ(2, analysis.lines.items[0].span.lines[0]->nr_sites);
}

FIXTURE(top)
{
	int unused;
};

FIXTURE_SETUP(top)
{
	static const char *const frames[] = { "tick", "timer_interrupt" };
	struct profile *profile = draft_profile();
	const u32 stack = draft_stack(profile, frames, ARRAY_SIZE(frames), NULL);
	const u32 hits = draft_object(profile, "hits\033[2J%n", NULL, 0, 8);

	draft_file(profile, 0x1000, 500, 400);
	draft(profile, hits, 0, "hits", "count_hit", STORE, 9000, 0, .stack = stack);
	draft(profile, hits, 0, "hits", "sum_hits", MISS, 200, 1, .stack = stack);
	enter_scratch_dir();
	draft_save(profile, "saved");
	terminal_open("$KC2C_BUILD/kc2c top saved");
	ASSERT_TRUE(terminal_shows("1  90.0%  1,800  mixed"));
}

FIXTURE_TEARDOWN(top)
{
	terminal_close();
}

TEST_F(top, opens_a_line_and_switches_views)
{
	ASSERT_TRUE(terminal_shows("hits\\x1b[2J%n"));
	tmux("send-keys Down Enter");
	ASSERT_TRUE(terminal_shows("sum_hits < tick < timer_interrupt"));
	tmux("send-keys q Tab");
	ASSERT_TRUE(terminal_shows("instances"));
	tmux("send-keys f Enter");
	ASSERT_TRUE(terminal_shows("line #1: file.f_count"));
	tmux("send-keys '?'");
	ASSERT_TRUE(terminal_shows("this help"));
	tmux("send-keys q q");
	ASSERT_TRUE(terminal_shows("restored\nstatus 0"));
	EXPECT_TRUE(terminal_lacks("struct file"));
}

TEST_F(top, sorts_and_searches)
{
	tmux("send-keys s");
	ASSERT_TRUE(terminal_shows("mostly in\n 2  10.0%"));
	tmux("send-keys / f_op Enter");
	ASSERT_TRUE(terminal_lacks("sum_hits"));
	ASSERT_TRUE(terminal_shows("struct file"));
	tmux("send-keys / nothing Enter Enter");
	ASSERT_TRUE(terminal_shows("Nothing matches"));
	tmux("send-keys Escape");
	ASSERT_TRUE(terminal_shows("sum_hits"));
}

TEST_F(top, survives_a_resize_and_an_interrupt)
{
	tmux("resize-window -x 9 -y 2");
	ASSERT_TRUE(terminal_shows("\ntotal | b\n"));
	tmux("send-keys Enter End");
	tmux("resize-window -x 60 -y 25");
	ASSERT_TRUE(terminal_shows("evict f_op (vfs_read).\n"));
	tmux("send-keys C-c");
	ASSERT_TRUE(terminal_shows("restored\nstatus 0"));
}

TEST(top_without_a_terminal_says_so)
{
	EXPECT_HAS(run("$KC2C_BUILD/kc2c top").err, "needs a terminal");
}

TEST_HARNESS_MAIN
