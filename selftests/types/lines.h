/* SPDX-License-Identifier: GPL-2.0 */
/* Records a workload in a guest, and finds the lines of a type in the report. */
#ifndef KC2C_SELFTESTS_LINES_H
#define KC2C_SELFTESTS_LINES_H

#include "lib/rig.h"

#define TIME_LIMIT 240
/* Of loads, only misses take this long. */
#define SAMPLING "--all-kernel --ldlat 100"
#define TRANSFERS 4000
#define MAX_TRANSFERS (9 * TRANSFERS)
#define ENOUGH_SAMPLES 16

/* The hottest line with an access to @field of @type, or NULL. */
static inline json_object *line_with(json_object *report, const char *type, const char *field)
{
	for (int i = 0; i < json_len(report, "/lines"); i++) {
		json_object *line = json_at(report, "/lines/%d", i);

		for (int j = 0; !strcmp(type, json_str(line, "/object/type")) &&
				j < json_len(line, "/accesses");
		     j++)
			if (!strncmp(field, json_str(line, "/accesses/%d/field", j), strlen(field)))
				return line;
	}
	return NULL;
}

/*
 * On a busy host the guest's scheduler causes most of the transfers. So this
 * records for longer, until the line of @field, or else the first, has @enough.
 */
static inline json_object *record(const char *workload, const char *type, const char *field,
				  u64 enough)
{
	json_object *report = NULL;

	for (u64 transfers = TRANSFERS; transfers <= MAX_TRANSFERS; transfers *= 3) {
		json_object *line;

		report = rig_record(SAMPLING, workload, transfers);
		line = type ? line_with(report, type, field) : json_at(report, "/lines/0");
		if (line && json_u64(line, "/contended") >= enough)
			break;
	}
	return report;
}

#endif
