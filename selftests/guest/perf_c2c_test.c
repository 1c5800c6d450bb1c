// SPDX-License-Identifier: GPL-2.0
/* kc2c and stock perf c2c, recording the same samples at the same time. */
// guests: --kernel 6.12
#include <fcntl.h>
#include <kselftest_harness.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/rig.h"

#define TOP 10

/* Equal events share a counter. perf 6.1 ORs a threshold with sysfs's 3, which leaves 31 alone. */
#define RATE "-F 4000 --ldlat 31"

/* The columns of perf's "Shared Data Cache Line Table", up to the last one compared. */
enum column {
	INDEX,
	ADDRESS,
	NODE,
	PAGES,
	SHARE,
	HITM,
	LOCAL,
	REMOTE,
	RECORDS,
	LOADS,
	STORES
};

FIXTURE(both)
{
	pid_t workload;
};

/* The workload's pages are in place before the window: perf would not see them change hands. */
FIXTURE_SETUP(both)
{
	enter_scratch_dir();
	self->workload = rig_spawn("graded 0");
	ASSERT_EQ(self->workload, waitpid(self->workload, NULL, WUNTRACED));
	rig_control("gate");
}

FIXTURE_TEARDOWN(both)
{
	kill(self->workload, SIGKILL);
	rig_control("ungate");
}

/* Both record for as long as their command reads the pipe. */
static int record_with_both(pid_t workload)
{
	pid_t profilers;
	int status, pipe;

	if (mkfifo("pipe", 0600))
		return -1;
	profilers = rig_spawn("kc2c record -q " RATE " -- perf c2c record -q -a " RATE
			      " -m 4M -B -N --no-bpf-event -o perf.data -- cat pipe");
	pipe = open("pipe", O_WRONLY);
	kill(workload, SIGCONT);
	rig_window(30000);
	kill(workload, SIGSTOP);
	close(pipe);
	return waitpid(profilers, &status, 0) < 0 ? -1 : status;
}

static u64 perf_total(const char *report, const char *name)
{
	const char *row = strstr(report, name);

	return row ? strtoull(strchr(row, ':') + 1, NULL, 10) : ~0ULL;
}

static bool perf_row(const char *report, int index, u64 columns[STORES + 1])
{
	const char *text = strstr(report, "Shared Data Cache Line Table");
	char start[32];

	snprintf(start, sizeof(start), "\n%7d  ", index);
	text = text ? strstr(text, start) : NULL;
	for (int i = 0; text && i <= STORES; i++) {
		text += strspn(text, "\n ");
		columns[i] = strtoull(text, NULL, 0);
		text = strchr(text, ' ');
	}
	return text;
}

static json_object *line_at_virt(json_object *report, u64 virt)
{
	for (int i = 0; i < json_len(report, "/lines"); i++)
		if (json_hex(report, "/lines/%d/virt", i) == virt)
			return json_at(report, "/lines/%d", i);
	return NULL;
}

TEST_F_TIMEOUT(both, totals_and_top_lines_are_equal, 180)
{
	static const char *const totals[][2] = {
		{ "Total records", "samples" },
		{ "Load Operations", "loads" },
		{ "  Store Operations", "stores" },
		{ "Locked Load/Store Operations", "locked" },
		{ "Load Local HITM", "local_hitm" },
		{ "Load Remote HITM", "remote_hitm" },
		{ "Load Fill Buffer Hit", "levels/load_lfb" },
		{ "Load Local DRAM", "levels/load_local_dram" },
		{ "Store L1D Miss", "levels/store_l1_miss" },
	};
	json_object *ours;
	struct result perf;

	ASSERT_EQ(0, record_with_both(self->workload));
	ours = run_json("kc2c report --json");
	ASSERT_NE(NULL, ours);
	ASSERT_GT(json_u64(ours, "/totals/hitm"), 100);

	perf = run("perf c2c report --stdio --no-source -i perf.data");
	ASSERT_EQ(0, perf.status) TH_LOG("%s", perf.err);

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++) {
		EXPECT_EQ(perf_total(perf.out, totals[i][0]),
			  json_u64(ours, "/totals/%s", totals[i][1]))
		TH_LOG("%s", totals[i][0]);
	}

	for (int i = 0; i < TOP; i++) {
		u64 row[STORES + 1];
		json_object *line;

		ASSERT_TRUE(perf_row(perf.out, i, row));
		line = line_at_virt(ours, row[ADDRESS]);
		ASSERT_NE(NULL, line) TH_LOG("%#llx", row[ADDRESS]);
		EXPECT_EQ(row[LOCAL], json_u64(line, "/local_hitm"));
		EXPECT_EQ(row[REMOTE], json_u64(line, "/remote_hitm"));
		/* perf's column adds up levels, and Skylake's remote HITM is also remote DRAM. */
		EXPECT_EQ(row[LOADS] - row[REMOTE], json_u64(line, "/loads"));
		EXPECT_EQ(row[STORES], json_u64(line, "/stores"));
		/* The same ranking, however ties are broken. */
		EXPECT_EQ(row[HITM], json_u64(ours, "/lines/%d/hitm", i));
	}
}

TEST_HARNESS_MAIN
