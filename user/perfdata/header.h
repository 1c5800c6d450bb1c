/* SPDX-License-Identifier: GPL-2.0 */
/* The sections of a perf.data that was written to a file, and not to a pipe. */
#ifndef KC2C_PERFDATA_HEADER_H
#define KC2C_PERFDATA_HEADER_H

#include "perfdata/setting.h"

struct data_section {
	u64 size; /* or STREAM_TO_EOF */
	bool truncated; /* the file as a whole is */
};

/*
 * Reads the events and the features, and leaves @file at the first record.
 * @file can seek, and stands after the magic and @header_size.
 */
int header_read(FILE *file, const char *name, u64 header_size, struct setting *setting,
		struct data_section *data);

#endif
