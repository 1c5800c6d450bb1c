/* SPDX-License-Identifier: GPL-2.0 */
/* Errors and memory, for all of the controller. */
#ifndef KC2C_UTIL_BASE_H
#define KC2C_UTIL_BASE_H

#include <errno.h>
#include <stdio.h>

#include <kc2c/port.h>

/*
 * Only commands print errors. The code below them returns fail(), which is
 * -@err, and leaves one line that names the cause and the remedy.
 */
#define fail(err, ...) set_failure(err, __VA_ARGS__)
/* The same for a failed library call: adds ": " and the text of errno. */
#define fail_errno(...) set_failure(0, __VA_ARGS__)

__printf(2, 3) int record_failure(int err, const char *fmt, ...);
const char *failure(void);

/* Spelled out, so that compilers and analysers know the result is negative. */
#define set_failure(...) negative(record_failure(__VA_ARGS__))

static inline int negative(int err)
{
	return err < 0 ? err : -EIO;
}

/* One line on standard error, after "kc2c: ". For commands only. */
__printf(1, 2) void notice(const char *fmt, ...);

_Noreturn void out_of_memory(void);

/* These exit when memory runs out. */
void *xcalloc(size_t n, size_t size) __attribute__((__returns_nonnull__));
void *xreallocarray(void *ptr, size_t n, size_t size) __attribute__((__returns_nonnull__));
char *xstrdup(const char *s) __attribute__((__returns_nonnull__));
__printf(1, 2) char *xasprintf(const char *fmt, ...) __attribute__((__returns_nonnull__));

/* For __cleanup(); each takes NULL, or a negative descriptor. */
void free_ptr(void *ptr);
void close_fd(const int *fd);
void close_file(FILE **file);

#define __free __cleanup(free_ptr)
#define __close __cleanup(close_fd)
#define __fclose __cleanup(close_file)

u64 monotonic_ns(void);

#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

#endif
