/* SPDX-License-Identifier: GPL-2.0 */
/* The Arm SPE traces of a perf.data. */
#ifndef KC2C_PERFDATA_AUXTRACE_H
#define KC2C_PERFDATA_AUXTRACE_H

#include "perfdata/setting.h"
#include "spe/trace.h"

/* The owner zeroes it and sets the first two members. */
struct auxtrace {
	const struct setting *setting;
	struct sink *sink; /* see struct spe_trace */

	bool is_spe;
	bool has_gaps;
	struct spe_clock clock;
	struct map midr_by_cpu;
	/* One for each CPU, or with --per-thread for each thread. */
	VEC(struct spe_trace) traces;
	struct map trace_by_buffer;
};

/* Takes any record, and for RECORD_AUXTRACE the bytes of @stream that trail it. */
void auxtrace_add_record(struct auxtrace *aux, const struct record *record, struct stream *stream);
/* Hands over the last samples. */
void auxtrace_end(struct auxtrace *aux);
void auxtrace_explain(const struct auxtrace *aux, struct profile *profile);
void auxtrace_free(struct auxtrace *aux);

#endif
