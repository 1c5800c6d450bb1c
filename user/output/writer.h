/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes JSON as it goes, since a report can have millions of values. @key is
 * NULL inside an array.
 */
#ifndef KC2C_OUTPUT_WRITER_H
#define KC2C_OUTPUT_WRITER_H

#include "util/cpus.h"

struct writer {
	FILE *out;
	u32 depth;
	bool comma;
};

/* @bracket is one of "{[" and "}]". */
void put_open(struct writer *writer, const char *key, char bracket);
void put_close(struct writer *writer, char bracket);

void put_null(struct writer *writer, const char *key);
void put_bool(struct writer *writer, const char *key, bool value);
void put_u64(struct writer *writer, const char *key, u64 value);
void put_double(struct writer *writer, const char *key, double value);
/* null unless @known. */
void put_known(struct writer *writer, const char *key, u64 value, bool known);
/* A string, since many readers round numbers above 2^53. */
void put_address(struct writer *writer, const char *key, u64 value, bool known);
/* Printable UTF-8. NULL and "" give null. */
void put_string(struct writer *writer, const char *key, const char *text);
/* The same, and frees @text. */
void put_taken(struct writer *writer, const char *key, char *text);
void put_set(struct writer *writer, const char *key, const struct cpus *set);

#endif
