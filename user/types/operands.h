/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The operands of the kernel instructions in a profile. A function is analysed
 * once, when one of its codes is first asked for. Only what bears on the codes of
 * the profile is worked out, and only that is kept.
 */
#ifndef KC2C_TYPES_OPERANDS_H
#define KC2C_TYPES_OPERANDS_H

#include "types/pointers.h"
#include "types/store.h"

/* What one instruction does to memory. */
struct memory_use {
	u64 mask; /* see struct insn */
	u16 size;
	bool reads;
	bool writes;
};

/* An access through a pointer. */
struct reach {
	s64 offset;
	u32 size;
};

/* One root of a function; see flow.h. */
struct pointer {
	u32 root;
	const struct symbol *function;
	struct pointee pointee;
	VEC(struct reach) reaches; /* all that the function makes */
};

struct operand {
	const struct pointer *pointer; /* NULL if it is unknown */
	s64 offset;
};

struct call {
	u64 callee;
	struct operand args[NR_ARG_REGISTERS];
};

struct operands {
	const struct profile *profile;
	struct kernel *kernel;
	struct instruction *instructions; /* by code */
	VEC(u32) order; /* the kernel's codes, by function and address */
	struct flow flow;
	struct store store;
};

void operands_init(struct operands *operands, const struct profile *profile, struct kernel *kernel);
void operands_free(struct operands *operands);

/* NULL unless the instruction of @site is one that could have made its access. */
const struct memory_use *operands_use(const struct operands *operands, const struct site *site);

/* The address that @site accessed, as its function has it. */
struct operand operands_address(struct operands *operands, const struct site *site);

/* The call that returns to @code, or NULL. */
const struct call *operands_call(struct operands *operands, u32 code);

#endif
