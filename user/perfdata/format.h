/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf adds to the kernel's records. See perf.data-file-format.txt in
 * tools/perf/Documentation, and tools/lib/perf/include/perf/event.h.
 */
#ifndef KC2C_PERFDATA_FORMAT_H
#define KC2C_PERFDATA_FORMAT_H

#include <linux/perf_event.h>

#include "util/base.h"

struct file_section {
	u64 offset;
	u64 size;
};

/* After the magic. A pipe has only the first member. */
struct file_header {
	u64 size; /* with the magic */
	u64 attr_size; /* with the section of its ids */
	struct file_section attrs;
	struct file_section data;
	struct file_section unused;
	/* For each bit, a struct file_section follows the data. */
	u64 features[4];
};

#define PIPE_HEADER_SIZE 16

enum record_type {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_ID_INDEX = 69,
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_TIME_CONV = 79,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

enum feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUDESC = 8,
	FEATURE_CPUID = 9,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_NUMA_TOPOLOGY = 14,
	FEATURE_PMU_MAPPINGS = 16,
	FEATURE_CACHE = 20,
	FEATURE_MEM_TOPOLOGY = 22,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_CPU_PMU_CAPS = 28,
	FEATURE_PMU_CAPS = 31,
	FEATURE_CLN_SIZE = 34,
	NR_FEATURE_BITS = 256
};

/* Followed by @size bytes of trace, which the record's own size leaves out. */
struct auxtrace_record {
	u64 size;
	u64 offset; /* in the trace */
	u64 reference;
	u32 index; /* of the buffer */
	u32 tid;
	u32 cpu;
	u32 reserved;
};

#define AUXTRACE_ARM_SPE 4

#define BUILD_ID_FIELD_SIZE 24
#define BUILD_ID_MAX_LEN 20
#define BUILD_ID_HAS_LEN (1 << 15) /* in misc; the length then follows the id */

/* Newer than some kernel headers. */
#define BRANCH_COUNTERS (1ULL << 19)
#define CONTEXT_USER_DEFERRED ((u64)-640)

#endif
