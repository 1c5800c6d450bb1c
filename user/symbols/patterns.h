/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_SYMBOLS_PATTERNS_H
#define KC2C_SYMBOLS_PATTERNS_H

#include <fnmatch.h>
#include <stdbool.h>

static inline bool matches(const char *name, const char *pattern)
{
	/* fnmatch() is slow, and most names differ before the first wildcard. */
	for (; *pattern != '*' && *pattern != '['; pattern++, name++)
		if (*pattern != *name || !*name)
			return *pattern == *name;
	return (pattern[0] == '*' && !pattern[1]) || !fnmatch(pattern, name, 0);
}

/* @patterns use the shell's * and [], and end with NULL. */
static inline bool matches_any(const char *name, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (matches(name, *patterns))
			return true;
	return false;
}

#endif
