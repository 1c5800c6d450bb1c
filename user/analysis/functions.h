/* SPDX-License-Identifier: GPL-2.0 */
/* The view by function: from a reader, to the writers of its lines, to those lines. */
#ifndef KC2C_ANALYSIS_FUNCTIONS_H
#define KC2C_ANALYSIS_FUNCTIONS_H

#include "analysis/analysis.h"

/* A function that misses. */
struct reader_function {
	u32 code; /* one of its instructions */
	u64 contended;
	u64 cycles; /* that its loads took, on contended lines */
	VEC(u32) lines; /* ranks */
};

struct readers {
	VEC(struct reader_function) rows; /* hottest first */
	u64 cycles;
};

void readers_init(struct readers *readers, const struct analysis *analysis);
void readers_free(struct readers *readers);

struct written_line {
	u32 rank;
	u64 writes;
	const struct site *site; /* the busiest */
};

/* A function that writes where a reader misses. It may be the reader itself. */
struct rival {
	u32 code;
	u64 writes;
	VEC(struct written_line) lines; /* most written first */
};

struct rivals {
	VEC(struct rival) rows; /* busiest first */
	u64 writes;
};

void rivals_init(struct rivals *rivals, const struct analysis *analysis,
		 const struct reader_function *reader);
void rivals_free(struct rivals *rivals);

#endif
