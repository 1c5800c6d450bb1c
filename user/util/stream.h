/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_UTIL_STREAM_H
#define KC2C_UTIL_STREAM_H

#include "util/base.h"

/* A stream into memory. After fclose(), the caller owns *@text. Exits if memory runs out. */
FILE *xmemstream(char **text, size_t *size) __attribute__((__returns_nonnull__));

#endif
