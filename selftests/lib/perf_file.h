/* SPDX-License-Identifier: GPL-2.0 */
/* Writes perf.data files, with no code of the reader's. */
#ifndef KC2C_SELFTESTS_PERF_FILE_H
#define KC2C_SELFTESTS_PERF_FILE_H

#include <linux/perf_event.h>

#include "lib/data_src.h"
#include "spe/encode.h"
#include "util/vec.h"

struct bytes {
	VEC(u8) v;
};

void add_bytes(struct bytes *bytes, const void *data, size_t len);
void add_u32(struct bytes *bytes, u32 value);
void add_u64(struct bytes *bytes, u64 value);
void save_bytes(const struct bytes *bytes, const char *path);

/* All zeroes is an empty file. Event n has the id n + 1. */
struct perf_file {
	VEC(struct perf_event_attr) events;
	u32 attr_size; /* 0 for that of this machine's headers */
	struct bytes records;
	struct bytes features[32];
	u64 time; /* of the next record; each adds a microsecond */
};

/* What perf c2c record asks for. */
#define C2C_SAMPLE_TYPE                                                                            \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR |     \
	 PERF_SAMPLE_WEIGHT_STRUCT)

/* Four CPUs and 2 GiB, half of each in node 0 and half in node 1. */
void perf_file_machine(struct perf_file *file, const char *arch, const char *cpuid);
/* Adds an event of the PMU "cpu". Valid until the next call. */
struct perf_event_attr *perf_file_event(struct perf_file *file, u64 config, u64 sample_type);

/* A record as it is, and one of the kernel's, which gets a sample_id from @origin. */
void perf_file_raw(struct perf_file *file, u32 type, u16 misc, const void *body, size_t len);
void perf_file_record(struct perf_file *file, u32 type, const struct kc2c_sample *origin,
		      const void *body, size_t len);

/* Its stack, if the event has one, is the ip and a caller at 0x100 beyond. */
void perf_file_sample(struct perf_file *file, u32 event, const struct kc2c_sample *sample);
void perf_file_comm(struct perf_file *file, u32 pid, u32 tid, const char *comm);
void perf_file_fork(struct perf_file *file, u32 pid, u32 tid, u32 parent);
void perf_file_mmap(struct perf_file *file, u32 pid, u64 start, u64 len, const char *path);

/* Build IDs, the command, the events' names and CPUs, and the like. Call it after the events. */
void perf_file_details(struct perf_file *file, const char *program);

/* Makes it an SPE recording, whose timestamps are its times. With @midr 0, an older one. */
void perf_file_spe(struct perf_file *file, u64 midr);
void perf_file_aux(struct perf_file *file, u32 cpu, const struct spe_access *accesses, u32 n);

enum perf_file_form {
	FORM_PIPE = 1 << 0,
	FORM_ZSTD = 1 << 1,
	FORM_ZSTD_ALIGNED = 1 << 2, /* the newer record, with FORM_ZSTD */
};

/* Compresses the kernel's records in pieces that end in the middle of records. */
struct bytes perf_file_finish(const struct perf_file *file, u32 form);
void perf_file_free(struct perf_file *file);

#endif
