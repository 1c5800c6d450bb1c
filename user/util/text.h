/* SPDX-License-Identifier: GPL-2.0 */
/* Text that comes from users, from sysfs and from the profiled system. */
#ifndef KC2C_UTIL_TEXT_H
#define KC2C_UTIL_TEXT_H

#include "util/base.h"

/*
 * A copy of @text that is valid UTF-8 and cannot steer a terminal: control
 * characters and stray bytes become \xNN. The caller frees it.
 */
char *text_printable(const char *text);
bool text_is_printable(const char *text);

/* The first line of a small file, without its newline, or NULL and errno. */
__printf(1, 2) char *read_line(const char *path_fmt, ...);

/* @what names the value in the error, for instance "--duration". */
int parse_u64(const char *what, const char *text, u64 lowest, u64 highest, u64 *value);
int parse_double(const char *what, const char *text, double lowest, double highest, double *value);

#endif
