/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the values of one kernel function point to. Types enter through the
 * prototypes of the function and of those it calls, and through per-CPU
 * variables. They spread along loads of members that are pointers.
 */
#ifndef KC2C_TYPES_POINTERS_H
#define KC2C_TYPES_POINTERS_H

#include "types/field.h"
#include "types/flow.h"
#include "types/kernel.h"

/* What is known of a root. Offsets of parts are from the address that it is. */
struct pointee {
	struct part source; /* from where the root came; the type may be NULL */
	bool indexed; /* @source is off by some index into an array */
	bool is_cpu_offset;
	bool wanted;
	bool settled;
	VEC(struct part) uses; /* from where the root went */
};

/*
 * Fills in those of @pointees, which go by root, that are marked as wanted, and
 * those that they depend on. False if no answer is reached. Either way the caller
 * frees their uses.
 */
bool pointees_find(struct pointee *pointees, const struct flow *flow, struct kernel *kernel);

#endif
