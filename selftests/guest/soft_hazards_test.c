// SPDX-License-Identifier: GPL-2.0
// guests: --kernel 6.1; --pmu none; --kernel latest
/* The kernel lines that the software source must not watch. */
#include <kselftest_harness.h>

#include "lib/run.h"
#include "soft/survey.h"
#include "symbols/running.h"

#define CANARY_OFFSET 40 /* in a CPU's area */

static u64 address_of(const char *name)
{
	const struct symbol *symbol = symtab_find_name(running_kallsyms(LISTING_WHOLE), name);

	return symbol ? symbol->start : 0;
}

static u64 on_cpu(const struct survey *survey, u32 cpu, u64 addr)
{
	u64 offset = 0;

	kcore_read(survey->kcore, address_of("__per_cpu_offset") + cpu * sizeof(u64), &offset,
		   sizeof(offset));
	return offset + addr;
}

/* By a tick with no code to go by, and @addr in a register. */
static bool can_be_nominated(struct survey *survey, u64 addr)
{
	const struct event tick = { .ip = address_of("schedule"), .regs[RDI] = addr };

	survey_nominate(survey, NULL, &tick, true);
	return candidates_find(survey->candidates, 0, addr);
}

/* Debian's 6.1 reads the canary on entry to a trap, and hangs if that is watched. */
TEST(what_a_trap_itself_touches_is_spared)
{
	const struct feeder_target target = { &(struct record_options){} };
	struct survey survey = {};

	ASSERT_EQ(0, survey_init(&survey, &target));
	EXPECT_FALSE(can_be_nominated(&survey, address_of("__cpu_online_mask")));
	for (u32 cpu = 0; cpu < 2; cpu++) {
		EXPECT_TRUE(
			can_be_nominated(&survey, on_cpu(&survey, cpu, address_of("runqueues"))));
		EXPECT_FALSE(
			can_be_nominated(&survey, on_cpu(&survey, cpu, address_of("nmi_state"))));
		if (!run("uname -r | grep -q '^6\\.1\\.'").status)
			EXPECT_FALSE(
				can_be_nominated(&survey, on_cpu(&survey, cpu, CANARY_OFFSET)));
	}
	EXPECT_TRUE(can_be_nominated(&survey, address_of("jiffies_64")));
	survey_free(&survey);
}

TEST(no_kernel_line_is_watched_without_the_code)
{
	json_object *report;

	enter_scratch_dir();
	report = run_json("unshare -m sh -c 'mount --bind /dev/null /proc/kcore && "
			  "kc2c record -e software -- cases file 1' >&2 && kc2c report --json");
	EXPECT_STREQ("blind", json_str(report, "/conclusion"));
	EXPECT_NE(NULL, strstr(json_object_to_json_string(report), "No kernel line was watched"));
}

TEST_HARNESS_MAIN
