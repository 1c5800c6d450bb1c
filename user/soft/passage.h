/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions that lie around an address. */
#ifndef KC2C_SOFT_PASSAGE_H
#define KC2C_SOFT_PASSAGE_H

#include "soft/memory.h"
#include "types/x86.h"

#define PASSAGE_BEFORE 10
#define PASSAGE_AFTER 14

/* Whether it may go elsewhere, and may also lead to the next. */
static inline bool insn_branches(const struct insn *insn)
{
	return insn->op == OP_CALL || insn->op == OP_BRANCH;
}

static inline bool insn_ends_flow(const struct insn *insn)
{
	return insn->op == OP_JUMP || insn->op == OP_RETURN || insn->op == OP_TRAP;
}

/* Each instruction can fall through to the next. */
struct passage {
	u32 len;
	u32 at; /* the index of the one at the address, and so how many precede it */
	struct insn insns[PASSAGE_BEFORE + PASSAGE_AFTER];
};

/* A cache, of fixed size. */
struct passages;

struct passages *passages_create(void);
void passages_destroy(struct passages *passages);

/* NULL if the code cannot be read. Valid until the next call. */
const struct passage *passage_at(struct passages *passages, const struct memory *memory, u64 ip,
				 u64 now);

#endif
