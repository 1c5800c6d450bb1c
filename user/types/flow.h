/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the values in one function's registers come from. Every value is a root,
 * which the function cannot see behind, plus a constant. Nothing here knows types.
 */
#ifndef KC2C_TYPES_FLOW_H
#define KC2C_TYPES_FLOW_H

#include "types/x86.h"
#include "util/vec.h"

#define FLOW_NR_ARGS 6

/* The first roots of every function. */
enum {
	ROOT_UNSET, /* after a call, or in code that no path was seen to reach */
	ROOT_ZERO, /* the value is a constant */
	ROOT_THIS_CPU, /* the offset of this CPU's per-CPU area */
	ROOT_STACK,
	ROOT_FIRST_ARG,
	NR_FIXED_ROOTS = ROOT_FIRST_ARG + FLOW_NR_ARGS
};

struct value {
	u32 root;
	s64 offset;
};

enum root_kind {
	ROOT_OPAQUE,
	ROOT_RETURNED, /* by the function whose address is its one input */
	ROOT_LOADED, /* from the address that is its one input */
	ROOT_SUM, /* of its two inputs; ROOT_UNSET stands for a scaled index */
	ROOT_MERGE, /* any one of its inputs */
};

struct root {
	enum root_kind kind;
	VEC(struct value) inputs;
};

struct step {
	struct insn insn;
	struct value address; /* of its memory operand */
	struct value stored; /* by OP_STORE; or rax, where the function is left */
	struct value args[FLOW_NR_ARGS]; /* where another function is entered */
};

struct flow {
	u64 start;
	u32 size;
	VEC(struct step) steps; /* by address */
	VEC(struct root) roots;
};

void flow_analyse(struct flow *flow, const u8 *code, u32 size, u64 start);
void flow_free(struct flow *flow);

/* The instruction that holds the byte at @addr, or NULL. */
struct step *flow_step(const struct flow *flow, u64 addr);

/* Whether @step calls, or jumps to, another function. */
bool flow_leaves(const struct flow *flow, const struct step *step);

#endif
