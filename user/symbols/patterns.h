/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_SYMBOLS_PATTERNS_H
#define KC2C_SYMBOLS_PATTERNS_H

#include <fnmatch.h>
#include <stdbool.h>

/* @patterns are the shell's, start with a plain character, and end with NULL. */
static inline bool matches_any(const char *name, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (**patterns == *name && !fnmatch(*patterns, name, 0))
			return true;
	return false;
}

#endif
