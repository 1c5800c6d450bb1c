/* SPDX-License-Identifier: GPL-2.0 */
/* The stages of symbols_resolve(), and what they share. */
#ifndef KC2C_SYMBOLS_RESOLVER_H
#define KC2C_SYMBOLS_RESOLVER_H

#include "symbols/locate.h"
#include "symbols/symtab.h"

/* What is known of one code beyond its row in the profile. */
struct origin {
	struct image *image; /* NULL if its file is not at hand */
	u64 addr; /* in the image; for a return address, within the call */
	u64 weight; /* the contended samples that it took */
	bool stray; /* its process is known, and has no code there */
};

struct resolver {
	struct profile *profile;
	const struct naming_input *input;
	const struct naming_options *options;
	struct maps *maps;
	struct origin *origins; /* by code */
	u64 total_weight;
};

int resolve_kernel(struct resolver *resolver);
void resolve_modules(struct resolver *resolver);
void resolve_user(struct resolver *resolver);
void resolve_stacks(struct resolver *resolver);
void resolve_sources(struct resolver *resolver);

/* Whether @weight is enough of the contention to be worth a note, or slow work. */
static inline bool weight_matters(const struct resolver *resolver, u64 weight)
{
	return weight && weight >= resolver->total_weight / 100;
}

/* A call may be the last instruction of its function. */
static inline u64 code_lookup_addr(const struct code *code)
{
	return code->addr - !!(code->flags & CODE_RETURN);
}

static inline bool code_is_kernel(const struct code *code)
{
	return kc2c_is_kernel(code->addr);
}

/* The name as its author wrote it: demangled, and with no symbol version. */
str_id add_symbol_name(struct profile *profile, const char *name);
u32 add_binary(struct profile *profile, const char *path, const char *build_id);

/* Names @code if @symbol, which holds @addr of its own table, is a function. Takes NULL. */
bool name_code(struct profile *profile, struct code *code, const struct symbol *symbol, u64 addr);

#endif
