/* SPDX-License-Identifier: GPL-2.0 */
/* Text: as it comes from users, sysfs and the profiled system, and as it is shown. */
#ifndef KC2C_UTIL_TEXT_H
#define KC2C_UTIL_TEXT_H

#include "util/base.h"

/*
 * A copy of @text that is valid UTF-8 and cannot steer a terminal: control
 * characters and stray bytes become \xNN. The caller frees it.
 */
char *text_printable(const char *text);
bool text_is_printable(const char *text);

/* How wide printable text is on a terminal, whatever the locale. */
u32 text_columns(const char *text);
/* The length in bytes of the longest start of @text that fits in @columns. */
size_t text_fit(const char *text, u32 columns);
/* A copy that fits, and ends in ".." if it had to be cut. The caller frees it. */
char *text_cut(const char *text, u32 columns);

struct numeral {
	char text[sizeof("18,446,744,073,709,551,615")];
};

struct numeral numeral_of(u64 count);

/* "1,234". It lasts until the end of the full expression. */
#define grouped(count) (numeral_of(count).text)

/* The first line of a small file, without its newline, or NULL and errno. */
__printf(1, 2) char *read_line(const char *path_fmt, ...);

/* @what names the value in the error, for instance "--duration". */
int parse_u64(const char *what, const char *text, u64 lowest, u64 highest, u64 *value);
int parse_double(const char *what, const char *text, double lowest, double highest, double *value);

#endif
