/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the values in one function's registers come from. Every value is a root,
 * which the function cannot see behind, plus a constant. Nothing here knows types.
 */
#ifndef KC2C_TYPES_FLOW_H
#define KC2C_TYPES_FLOW_H

#include "types/x86.h"
#include "util/vec.h"

/* The first roots of every function. */
enum {
	ROOT_UNSET, /* after a call, or in code that no path was seen to reach */
	ROOT_ZERO, /* the value is a constant */
	ROOT_THIS_CPU, /* the offset of this CPU's per-CPU area */
	ROOT_STACK,
	ROOT_FIRST_ARG,
	NR_FIXED_ROOTS = ROOT_FIRST_ARG + NR_ARG_REGISTERS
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
	u32 first_input; /* see root_inputs() */
	u32 nr_inputs;
	/* What it stands for in its step, and the root that the step made before it. */
	u32 purpose;
	u32 sibling;
};

struct step {
	struct insn insn;
	struct value address; /* of its memory operand */
	struct value stored; /* by OP_STORE; or rax, where the function is left */
	u32 first_arg; /* see step_args() */
	u32 last_root; /* that it made */
};

struct values {
	struct value *items;
	u32 len;
	u32 capacity;
};

/* All zeroes is empty. It serves one function after another. */
struct flow {
	u64 start;
	u32 size;
	VEC(struct step) steps; /* by address; none if the function cannot be followed */
	VEC(struct root) roots;
	struct values inputs;
	struct values args;
	struct x86_cache decoder;
};

/* @code needs X86_CACHE_SLACK after it. */
void flow_analyse(struct flow *flow, const u8 *code, u32 size, u64 start);
void flow_free(struct flow *flow);

static inline struct values root_inputs(const struct flow *flow, const struct root *root)
{
	if (!root->nr_inputs)
		return (struct values){};
	return (struct values){ flow->inputs.items + root->first_input, root->nr_inputs };
}

/* The NR_ARG_REGISTERS registers that a step hands to another function; see flow_leaves(). */
static inline struct value *step_args(const struct flow *flow, const struct step *step)
{
	return flow->args.items + step->first_arg;
}

/* The instruction that holds the byte at @addr, or NULL. */
struct step *flow_step(const struct flow *flow, u64 addr);

/* Whether @step calls, or jumps to, another function. */
static inline bool flow_leaves(const struct flow *flow, const struct step *step)
{
	const struct insn *insn = &step->insn;

	return insn->op == OP_CALL || ((insn->op == OP_JUMP || insn->op == OP_BRANCH) &&
				       (u64)insn->imm - flow->start >= flow->size);
}

#endif
