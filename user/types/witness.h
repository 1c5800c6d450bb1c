/* SPDX-License-Identifier: GPL-2.0 */
/* What the code that made an access says of the memory around it. */
#ifndef KC2C_TYPES_WITNESS_H
#define KC2C_TYPES_WITNESS_H

#include "types/operands.h"

/* Offsets here are from the accessed address. */

/* The code treats the memory there as this struct. */
struct claim {
	struct part part;
	const char *function;
	bool common; /* see btf_types_is_common() */
	/*
	 * It casts a pointer to the struct around what that points to, as
	 * container_of() does, perhaps on a path that this object never took.
	 */
	bool widened;
};

/* The same function makes this access too, through the same pointer. */
struct touch {
	s32 offset;
	u32 size;
};

struct witness {
	VEC(struct claim) claims;
	VEC(struct touch) touches;
	/* The access is to an element of some array in this struct; its offset is unknown. */
	struct claim indexed;
	/* Where the code could not be followed: the structs in its and its callers' prototypes. */
	VEC(struct claim) mentions;
	/* Its function belongs to a module that has no BTF. */
	bool undescribed;
	/* It is of the slab allocator, which keeps a pointer in each free object. */
	bool allocator;
	/* It fills or copies bytes, whatever they mean. */
	bool bulk;
};

struct witnesses {
	struct operands *operands;
	struct btf_types *types;
	u32 *of_site; /* a number in @all, plus 1 */
	VEC(const struct witness *) all;
	struct map by_trail; /* the same numbers */
	struct witness draft;
	struct store store;
};

void witnesses_init(struct witnesses *witnesses, struct operands *operands);
/* It lasts as long as @witnesses. Sites that have the same to tell share one. */
const struct witness *witness_of(struct witnesses *witnesses, const struct site *site);
void witnesses_free(struct witnesses *witnesses);

enum claim_kinds {
	CLAIMS_COMMON = 1 << 0,
	CLAIMS_WIDENED = 1 << 1,
};

/* The largest claim that holds the accessed byte, or NULL. @also admits more kinds. */
const struct claim *witness_holder(const struct witness *witness, u32 also);

/* Whether it can be true that an instance of @type starts @offset bytes before the access. */
bool witness_allows(const struct witness *witness, struct ctype *type, s64 offset);

bool code_is_allocator(const struct profile *profile, u32 code);

#endif
