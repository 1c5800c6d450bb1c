/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_PROFILE_STRINGS_H
#define KC2C_PROFILE_STRINGS_H

#include "util/map.h"
#include "util/vec.h"

/* A string of a profile. Equal strings have equal ids, and 0 is "". */
typedef u32 str_id;

/*
 * Every string in here is printable UTF-8 (see text_printable()), so outputs
 * need only the quoting of their own format.
 */
struct strings {
	VEC(char *) texts;
	struct map index;
};

void strings_init(struct strings *strings);
void strings_free(struct strings *strings);
/* NULL counts as "". */
str_id strings_add(struct strings *strings, const char *text);

#endif
