// SPDX-License-Identifier: GPL-2.0
#include "util/base.h"

#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "util/text.h"

static __thread char last_failure[1024];

int record_failure(int err, const char *fmt, ...)
{
	const int cause = err ? err : errno;
	char text[sizeof(last_failure) - 128];
	va_list args;

	/* The arguments may include the previous failure. */
	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	snprintf(last_failure, sizeof(last_failure), "%s%s%s", text, err ? "" : ": ",
		 err ? "" : strerror(cause));
	return -cause;
}

const char *failure(void)
{
	return last_failure;
}

void out_of_memory(void)
{
	fputs("kc2c: out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

static void *checked(void *ptr)
{
	if (!ptr)
		out_of_memory();
	return ptr;
}

static __printf(1, 0) char *format(const char *fmt, va_list args)
{
	char *text;

	return checked(vasprintf(&text, fmt, args) < 0 ? NULL : text);
}

void notice(const char *fmt, ...)
{
	char *text, *safe;
	va_list args;

	va_start(args, fmt);
	text = format(fmt, args);
	va_end(args);
	safe = text_printable(text);
	fprintf(stderr, "kc2c: %s\n", safe);
	free(safe);
	free(text);
}

void *xcalloc(size_t n, size_t size)
{
	return checked(calloc(n ? n : 1, size));
}

void *xreallocarray(void *ptr, size_t n, size_t size)
{
	return checked(reallocarray(ptr, n ? n : 1, size));
}

char *xstrdup(const char *s)
{
	return checked(strdup(s));
}

char *xasprintf(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	text = format(fmt, args);
	va_end(args);
	return text;
}

void free_ptr(void *ptr)
{
	free(*(void **)ptr);
}

void close_fd(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

void close_file(FILE **file)
{
	if (*file)
		fclose(*file);
}

u64 monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
