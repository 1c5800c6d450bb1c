// SPDX-License-Identifier: GPL-2.0
#include "util/text.h"

#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <wchar.h>
#include <wctype.h>

#define CUT_MARK ".."

struct glyph {
	u32 len; /* in bytes */
	u32 columns;
	bool printable;
};

static struct glyph decode_utf8(const char *text)
{
	static locale_t utf8;
	struct glyph glyph = { .len = 1, .columns = 1 };
	mbstate_t state = {};
	locale_t previous;
	size_t len;
	wchar_t wc;

	/* Profiles hold UTF-8, whatever the locale of the recording. */
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	len = mbrtowc(&wc, text, strnlen(text, MB_LEN_MAX), &state);
	/* Characters with no width include those that reverse the text. */
	if (len <= MB_LEN_MAX && iswprint(wc) && wcwidth(wc) > 0)
		glyph = (struct glyph){ len, wcwidth(wc), true };
	uselocale(previous);
	return glyph;
}

/* The first character of @text, or its first byte if that starts no printable one. */
static inline struct glyph glyph_at(const char *text)
{
	if (likely(isascii(*text)))
		return (struct glyph){ 1, 1, *text >= ' ' && *text <= '~' };
	return decode_utf8(text);
}

bool text_is_printable(const char *text)
{
	for (struct glyph glyph; *text; text += glyph.len) {
		glyph = glyph_at(text);
		if (!glyph.printable)
			return false;
	}
	return true;
}

char *text_printable(const char *text)
{
	char *copy = xcalloc(strlen(text) + 1, sizeof("\\xNN") - 1);
	char *out = copy;

	for (struct glyph glyph; *text; text += glyph.len) {
		glyph = glyph_at(text);
		if (glyph.printable)
			out = mempcpy(out, text, glyph.len);
		else
			out += sprintf(out, "\\x%02x", (unsigned char)*text);
	}
	return copy;
}

u32 text_columns(const char *text)
{
	u32 columns = 0;

	for (struct glyph glyph; *text; text += glyph.len) {
		glyph = glyph_at(text);
		columns += glyph.columns;
	}
	return columns;
}

size_t text_fit(const char *text, u32 columns)
{
	const char *end = text;

	for (struct glyph glyph; *end; end += glyph.len) {
		glyph = glyph_at(end);
		if (glyph.columns > columns)
			break;
		columns -= glyph.columns;
	}
	return end - text;
}

char *text_cut(const char *text, u32 columns)
{
	if (text_columns(text) <= columns)
		return xstrdup(text);
	return xasprintf("%.*s" CUT_MARK, (int)text_fit(text, columns - strlen(CUT_MARK)), text);
}

struct numeral numeral_of(u64 count)
{
	struct numeral numeral = {};
	u32 digits = 1, len;

	for (u64 rest = count / 10; rest; rest /= 10)
		digits++;
	len = digits + (digits - 1) / 3;
	for (u32 i = 1; i <= len; i++) {
		numeral.text[len - i] = i % 4 ? '0' + count % 10 : ',';
		if (i % 4)
			count /= 10;
	}
	return numeral;
}

char *read_line(const char *path_fmt, ...)
{
	FILE *file __fclose = NULL;
	char path[PATH_MAX];
	char *line = NULL;
	size_t size = 0;
	va_list args;

	va_start(args, path_fmt);
	vsnprintf(path, sizeof(path), path_fmt, args);
	va_end(args);

	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getline(&line, &size, file) < 0) {
		free(line);
		return ferror(file) ? NULL : xstrdup("");
	}
	line[strcspn(line, "\n")] = '\0';
	return line;
}

int parse_u64(const char *what, const char *text, u64 lowest, u64 highest, u64 *value)
{
	char *end;

	/* A leading zero does not make a number octal. */
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)*text) || *end || errno || *value < lowest || *value > highest)
		return fail(EINVAL, "%s takes a whole number from %llu to %llu, not '%s'", what,
			    lowest, highest, text);
	return 0;
}

int parse_double(const char *what, const char *text, double lowest, double highest, double *value)
{
	char *end;

	*value = strtod(text, &end);
	if (end == text || *end || !(*value >= lowest && *value <= highest))
		return fail(EINVAL, "%s takes a number from %.10g to %.10g, not '%s'", what, lowest,
			    highest, text);
	return 0;
}
