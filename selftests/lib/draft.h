/* SPDX-License-Identifier: GPL-2.0 */
/* Named profiles written by hand, for the tests of what is reported. Nothing is freed. */
#ifndef KC2C_SELFTESTS_DRAFT_H
#define KC2C_SELFTESTS_DRAFT_H

#include "lib/run.h"
#include "profile/profile.h"

#define READ KC2C_KIND(KC2C_LOAD)
#define STORE KC2C_KIND(KC2C_STORE)
#define MISS (READ | KC2C_KIND(KC2C_LOCAL_HITM))
#define REMOTE_MISS (READ | KC2C_KIND(KC2C_REMOTE_HITM))
#define ATOMIC_MISS (MISS | KC2C_KIND(KC2C_LOCKED))

#define DRAFT_BASE 0xffff888000000000ULL

/* Measured, one second long, on CPUs 0 to 3 of two nodes. */
struct profile *draft_profile(void);

/* A slab object at DRAFT_BASE + @start, or a global if @type is NULL. */
u32 draft_object(struct profile *profile, const char *name, const char *type, u64 start, u32 size);

/* The sites of one line must follow each other. */
struct draft_site {
	u32 object;
	u64 offset; /* in the object; from DRAFT_BASE if there is none */
	const char *field; /* of 8 bytes, unless @size is given */
	const char *function;
	u32 kind;
	u64 count;
	u16 cpu;
	u32 tid; /* by default, one for each CPU */
	u32 size;
	u32 field_flags;
	u32 code_flags;
	u32 stack;
};

struct site *draft_add(struct profile *profile, struct draft_site draft);
#define draft(profile, ...) draft_add(profile, (struct draft_site){ __VA_ARGS__ })

/* Return addresses in these functions, innermost first. Those named "spin_*" are locking code. */
u32 draft_stack(struct profile *profile, const char *const *functions, u32 len, const char *cut_in);

/* Two CPUs write f_count at offset 56, and read f_op at 40: @false_misses each. */
void draft_file(struct profile *profile, u64 start, u64 true_misses, u64 false_misses);

/* Ends the test if it cannot. */
void draft_save(const struct profile *profile, const char *path);

#endif
