/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the member of a type that an access touched. */
#ifndef KC2C_TYPES_FIELD_H
#define KC2C_TYPES_FIELD_H

#include "types/ctype.h"

/* An instance of @type starts at @offset. */
struct part {
	struct ctype *type;
	s64 offset;
};

struct access {
	u64 offset;
	u32 size; /* 0 if unknown */
	u64 mask; /* the bits that it tests or changes, or 0 if unknown */
	/* What the code takes to be there, which chooses among the members of a union. */
	const struct part *parts;
	u32 nr_parts;
};

#define FIELD_PATH_LEN 512

struct found_field {
	char path[FIELD_PATH_LEN];
	u64 offset;
	u32 size;
	u32 flags; /* enum field_flags */
	bool had_choice; /* of several members, so the parts of an access may change it */
};

/*
 * A lock, and a wrapper such as atomic_t, count as one field. @variable is the
 * name of the instance, or NULL: it is the path where @type has no members to
 * name, and starts the path where @type is an array.
 */
void field_find(struct ctype *type, const char *variable, const struct access *access,
		struct found_field *field);

enum fit {
	FIT_NONE, /* padding, a part of a pointer, or past the end */
	FIT_LOOSE, /* a part of a member, or several at once */
	FIT_EXACT,
};

/* How likely a compiler is to make such an access to a @type. */
enum fit field_fit(struct ctype *type, u64 offset, u32 size);

/* The type of the pointer at @offset. NULL unless every member there agrees. */
struct ctype *field_pointer(struct ctype *type, u64 offset);

/* Whether @offset lies in an array, at any depth. */
bool field_in_array(struct ctype *type, u64 offset);

#endif
