/* SPDX-License-Identifier: GPL-2.0 */
/* Reduces an x86-64 instruction to what it does to pointers. */
#ifndef KC2C_TYPES_X86_H
#define KC2C_TYPES_X86_H

#include "util/base.h"

#define X86_MAX_LENGTH 15
#define NR_ARG_REGISTERS 6 /* of the System V ABI */

/* In the order of their encoding. */
enum reg {
	RAX,
	RCX,
	RDX,
	RBX,
	RSP,
	RBP,
	RSI,
	RDI,
	R8,
	R9,
	R10,
	R11,
	NR_REGS = 16,
	NO_REG
};

/* Those that name registers move all 64 bits. */
enum insn_op {
	OP_OTHER,
	OP_MOVE, /* dst = src */
	OP_SELECT, /* dst = either dst or src */
	OP_CONST, /* dst = imm */
	OP_ADDRESS, /* dst = &mem */
	OP_LOAD, /* dst = mem */
	OP_STORE, /* mem = src */
	OP_ADD, /* dst += src */
	OP_ADD_CONST, /* dst += imm */
	OP_ADD_LOAD, /* dst += mem */
	OP_PUSH, /* src, if any */
	OP_POP, /* dst, if any */
	/* The target of these three is imm, or 0 if it is computed. */
	OP_CALL,
	OP_BRANCH,
	OP_JUMP,
	OP_RETURN,
	OP_TRAP,
};

struct insn {
	u64 addr;
	s64 imm;
	s64 disp; /* absolute where the encoding is relative to rip */
	u64 mask; /* the bits of memory that it tests or changes, or 0 if not just some */
	u16 clobbers; /* a bit for each register that it writes */
	u16 size; /* of the memory that it accesses; 0 if none, or more than one place */
	u8 length;
	u8 op;
	u8 dst;
	u8 src;
	u8 base;
	u8 index;
	u8 scale;
	bool reads;
	bool writes;
	bool per_cpu; /* through gs */
	bool per_thread; /* through fs */
	bool locked;
	bool pauses; /* in a loop that waits */
	bool string_reads; /* through rsi or rdi, which it moves on */
	bool string_writes; /* through rdi */
};

bool x86_decode(const u8 *code, size_t len, u64 addr, struct insn *insn);

/* All zeroes is empty. */
struct x86_cache {
	struct x86_form *forms;
};

/* So many bytes after the end of the code must be readable, whatever they hold. */
#define X86_CACHE_SLACK 24

/* Gives the same, but much faster over many instructions. */
bool x86_decode_cached(struct x86_cache *cache, const u8 *code, size_t len, u64 addr,
		       struct insn *insn);
void x86_cache_free(struct x86_cache *cache);

#endif
