/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the bytes that Arm's Statistical Profiling Extension writes into records. */
#ifndef KC2C_SPE_DECODE_H
#define KC2C_SPE_DECODE_H

#include "util/base.h"

enum spe_op {
	SPE_OP_MISSING,
	SPE_OP_LOAD,
	SPE_OP_STORE,
	SPE_OP_BRANCH,
	SPE_OP_OTHER,
};

/* One sampled operation. What the hardware left out is 0. */
struct spe_record {
	u64 pc;
	u64 addr;
	u64 phys;
	u64 timestamp;
	u64 events;
	u64 source; /* its meaning depends on the core */
	u32 context; /* the thread's id, where the kernel keeps it there */
	u32 latency;
	enum spe_op op;
	bool atomic;
	bool has_source;
	bool has_context;
};

#define SPE_MAX_PACKET 10

/* All zeroes is the start of a trace. */
struct spe_decoder {
	struct spe_record record; /* so far */
	u8 partial[SPE_MAX_PACKET]; /* a packet that the last bytes cut short */
	u8 nr_partial;
	u64 bad_bytes;
};

/*
 * Advances *@at to the end of the next record and returns true, or to @end and
 * returns false. A trace may be given in pieces that are cut anywhere.
 */
bool spe_decode(struct spe_decoder *decoder, const u8 **at, const u8 *end,
		struct spe_record *record);

/* Where the trace ends or has a gap: gives a record that lacks its last packet. */
bool spe_decode_rest(struct spe_decoder *decoder, struct spe_record *record);

#endif
