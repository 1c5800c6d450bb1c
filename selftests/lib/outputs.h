/* SPDX-License-Identifier: GPL-2.0 */
/* What must hold for the output of any valid profile. */
#ifndef KC2C_SELFTESTS_OUTPUTS_H
#define KC2C_SELFTESTS_OUTPUTS_H

#include "profile/profile.h"

#define require(condition)                                                                  \
	do {                                                                                \
		if (!(condition)) {                                                         \
			fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                            \
		}                                                                           \
	} while (0)

struct output {
	FILE *file;
	char *text;
	size_t size;
};

FILE *capture(struct output *output);
/* No output can steer a terminal, and JSON parses. Frees it. */
void check_output(struct output *output, bool is_json);

#define check_printer(is_json, print, ...)            \
	do {                                          \
		struct output output;                 \
		print(capture(&output), __VA_ARGS__); \
		check_output(&output, is_json);       \
	} while (0)

/* Returns the path of a file in memory that has these bytes, until *@fd is closed. */
char *in_memory(const void *data, size_t size, int *fd);

/* The bits of @choice pick the options. */
void check_diff(const struct profile *profile, u32 choice);

#endif
