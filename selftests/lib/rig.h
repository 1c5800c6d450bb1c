/* SPDX-License-Identifier: GPL-2.0 */
/* The simulated PMU's exact counts, for tests in a guest. See selftests/vm/pmu/proc.c. */
#ifndef KC2C_SELFTESTS_RIG_H
#define KC2C_SELFTESTS_RIG_H

#include <sys/types.h>

#include "lib/run.h"

struct rig_line {
	u64 phys;
	u64 virt;
	u64 transfers;
	u64 local_hitm;
	u64 remote_hitm;
	u64 sampled_hitm;
};

/* To a file that exists. Returns 0 or a negative error number. */
__printf(2, 3) int write_text(const char *text, const char *path_fmt, ...);

/* These end the program if the rig is not there. */
void rig_control(const char *command);
void rig_set(const char *parameter, unsigned int value);
u64 rig_total(const char *name);

/* Starts a workload, which prints to the file "output" and ends with the test. */
pid_t rig_spawn(const char *workload);

/* A window that lasts for so many transfers and some samples of them, however slow the host. */
void rig_window(u64 transfers);

/* The report on a workload that does not end, sampled in such a window and only there. */
json_object *rig_record(const char *options, const char *workload, u64 transfers);

/* The lines of the last window, most HITM loads first. Returns how many. */
int rig_lines(struct rig_line **lines);

/* The row of a report that has physical line @phys, or NULL. */
json_object *report_line_at(json_object *report, u64 phys);

#endif
