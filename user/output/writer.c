// SPDX-License-Identifier: GPL-2.0
#include "output/writer.h"

/* Inlined, unlike fputs(), which counts for words this short. */
static void emit(struct writer *writer, const char *text)
{
	while (*text)
		fputc_unlocked(*text++, writer->out);
}

/* Each member of the report, and each finding, starts a line. */
static void begin(struct writer *writer, const char *key, bool is_object)
{
	if (writer->comma)
		emit(writer, ",");
	if (writer->depth == 1 || (writer->depth == 2 && is_object && !key))
		emit(writer, "\n");
	else if (writer->comma)
		emit(writer, " ");
	writer->comma = true;
	if (!key)
		return;
	emit(writer, "\"");
	emit(writer, key);
	emit(writer, "\": ");
}

static void put_word(struct writer *writer, const char *key, const char *word)
{
	begin(writer, key, false);
	emit(writer, word);
}

void put_open(struct writer *writer, const char *key, char bracket)
{
	begin(writer, key, bracket == '{');
	fputc_unlocked(bracket, writer->out);
	writer->depth++;
	writer->comma = false;
}

void put_close(struct writer *writer, char bracket)
{
	fputc_unlocked(bracket, writer->out);
	writer->comma = true;
	if (!--writer->depth)
		emit(writer, "\n");
}

void put_null(struct writer *writer, const char *key)
{
	put_word(writer, key, "null");
}

void put_bool(struct writer *writer, const char *key, bool value)
{
	put_word(writer, key, value ? "true" : "false");
}

/* Most of a report is small numbers, and printf() is slow to start. */
void put_u64(struct writer *writer, const char *key, u64 value)
{
	char digits[sizeof("18446744073709551615")] = "";
	char *first = digits + sizeof(digits) - 1;

	do {
		*--first = '0' + value % 10;
		value /= 10;
	} while (value);
	put_word(writer, key, first);
}

void put_double(struct writer *writer, const char *key, double value)
{
	begin(writer, key, false);
	fprintf(writer->out, "%.6g", value);
}

void put_known(struct writer *writer, const char *key, u64 value, bool known)
{
	if (known)
		put_u64(writer, key, value);
	else
		put_null(writer, key);
}

void put_address(struct writer *writer, const char *key, u64 value, bool known)
{
	if (!known) {
		put_null(writer, key);
		return;
	}
	begin(writer, key, false);
	fprintf(writer->out, "\"0x%llx\"", value);
}

void put_string(struct writer *writer, const char *key, const char *text)
{
	if (!text || !*text) {
		put_null(writer, key);
		return;
	}
	put_word(writer, key, "\"");
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			emit(writer, "\\");
		fputc_unlocked(*text, writer->out);
	}
	emit(writer, "\"");
}

void put_taken(struct writer *writer, const char *key, char *text)
{
	put_string(writer, key, text);
	free(text);
}

void put_set(struct writer *writer, const char *key, const struct cpus *set)
{
	put_open(writer, key, '[');
	cpus_for_each(member, set)
		put_u64(writer, NULL, member);
	put_close(writer, ']');
}
