/* SPDX-License-Identifier: GPL-2.0 */
/* Sends each record of a perf.data where it belongs. */
#ifndef KC2C_PERFDATA_READER_H
#define KC2C_PERFDATA_READER_H

#include "perfdata/auxtrace.h"
#include "perfdata/threads.h"
#include "record/local.h"

struct reader {
	struct setting setting;
	struct threads threads;
	struct auxtrace aux;
	struct sink aux_sink;
	struct local *local; /* from the first sample on */
	struct sink *sink;
	u32 nr_cpus; /* that @local has room for */
	struct cpus known_cpus; /* that @local has been told of */
	struct cpus recorded_cpus; /* that had events; empty if the file does not say */

	u64 first_time;
	u64 last_time;
	u64 lost_records;
	u64 lost_samples;
	u64 throttled;
	u64 malformed; /* samples */
	u64 from_guests; /* samples */
	enum stream_end end;

	/* A record for those who take it whole, and aligned. */
	u64 copy[(UINT16_MAX + 1) / sizeof(u64)];
};

struct reader *reader_create(void);
void reader_destroy(struct reader *reader);

/* Reads @size bytes of records. An early end is no failure, but shows in @reader->end. */
int reader_read(struct reader *reader, FILE *file, const char *name, u64 size);

#endif
