// SPDX-License-Identifier: GPL-2.0
#include "util/text.h"

#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <wchar.h>
#include <wctype.h>

/* The length of the printable character at @s, or 0. */
static size_t printable_length(const char *s)
{
	static locale_t utf8;
	mbstate_t state = {};
	locale_t previous;
	size_t len;
	wchar_t wc;
	bool ok;

	if (isascii(*s))
		return *s >= ' ' && *s <= '~';

	/* Profiles hold UTF-8, whatever the locale of the recording. */
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	len = mbrtowc(&wc, s, strnlen(s, MB_LEN_MAX), &state);
	/* Characters with no width include those that reverse the text. */
	ok = len <= MB_LEN_MAX && iswprint(wc) && wcwidth(wc) > 0;
	uselocale(previous);
	return ok ? len : 0;
}

bool text_is_printable(const char *text)
{
	for (size_t len; *text; text += len) {
		len = printable_length(text);
		if (!len)
			return false;
	}
	return true;
}

char *text_printable(const char *text)
{
	char *copy = xcalloc(strlen(text) + 1, sizeof("\\xNN") - 1);
	char *out = copy;

	while (*text) {
		const size_t len = printable_length(text);

		if (len) {
			out = mempcpy(out, text, len);
			text += len;
		} else {
			out += sprintf(out, "\\x%02x", (unsigned char)*text++);
		}
	}
	return copy;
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
