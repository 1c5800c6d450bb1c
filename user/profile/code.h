/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a profile that says who made an access. */
#ifndef KC2C_PROFILE_CODE_H
#define KC2C_PROFILE_CODE_H

#include "profile/strings.h"

struct profile;

enum code_flags {
	CODE_RETURN = 1 << 0, /* a return address: the call lies before it */
	CODE_LOCKING = 1 << 1, /* inside a locking primitive */
};

/* An instruction. Those of sites and of stacks are kept once each. */
struct code {
	u64 addr;
	u32 pid; /* 0 in the kernel */
	u32 flags;
	str_id symbol; /* demangled; "" if unknown */
	u32 symbol_offset; /* without a symbol, its address in the binary, or 0 */
	u32 binary;
	u32 source; /* its innermost source position */
};

#define BINARY_KERNEL "[kernel]"

/* The kernel, a module, a program or a library. */
struct binary {
	str_id path; /* or BINARY_KERNEL, "[ext4]", "[vdso]", "[jit]" */
	str_id build_id; /* in lower-case hex */
};

struct source_line {
	str_id function;
	str_id file;
	u32 line;
	u32 inlined_at; /* a source line with a lower index, or 0 */
};

struct stack {
	u32 first; /* in the profile's ids: its codes, innermost first */
	u32 len;
	u32 cut_in; /* the binary without frame pointers that ended it, or 0 */
};

/* Whether every index in these tables, as read from a file, can be followed. */
bool code_tables_valid(const struct profile *profile);

#endif
