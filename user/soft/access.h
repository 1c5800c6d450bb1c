/* SPDX-License-Identifier: GPL-2.0 */
/* Works out memory accesses from the code around an event and the event's registers. */
#ifndef KC2C_SOFT_ACCESS_H
#define KC2C_SOFT_ACCESS_H

#include "soft/passage.h"
#include "soft/scope.h"

#define MAX_GUESSES (PASSAGE_BEFORE + PASSAGE_AFTER)

/* An address that the code probably touched, or was about to. */
struct guess {
	u64 addr;
	bool stalled; /* a tick here is time spent waiting for it */
	u8 written; /* a bit for the word of the line that it writes, if any */
};

/*
 * Returns how many it found. Without a @passage, falls back on the registers
 * that look like pointers. A guess may be any address at all: see hazards.h.
 */
u32 guess_accesses(const struct passage *passage, const struct event *event,
		   const struct memory *memory, struct guess guesses[MAX_GUESSES]);

struct access {
	u64 ip; /* if @size is 0, of what ran next */
	u64 addr;
	u32 size; /* 0 if the instruction was not found */
	bool placed; /* else @addr is only that of the watchpoint */
	bool writes;
	bool locked;
};

/* What tripped a watchpoint of @len bytes. @passage may be NULL. */
struct access explain_trap(const struct passage *passage, const struct event *trap, u32 len);

#endif
