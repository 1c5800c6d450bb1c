// SPDX-License-Identifier: GPL-2.0
#include "output/table.h"

#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <wchar.h>

#define GAP 2
#define MIN_CUT_WIDTH 8
#define CUT_MARK ".."

/* Steps over one character, and returns its width. */
static u32 next_char(const char **text)
{
	static locale_t utf8;
	mbstate_t state = {};
	locale_t previous;
	int width = 1;
	size_t len;
	wchar_t wc;

	if (isascii(**text)) {
		++*text;
		return 1;
	}
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	len = mbrtowc(&wc, *text, strnlen(*text, MB_LEN_MAX), &state);
	if (len <= MB_LEN_MAX)
		width = max(wcwidth(wc), 1);
	uselocale(previous);
	*text += len <= MB_LEN_MAX ? len : 1;
	return width;
}

u32 text_columns(const char *text)
{
	u32 columns = 0;

	while (*text)
		columns += next_char(&text);
	return columns;
}

size_t text_fit(const char *text, u32 columns)
{
	const char *end = text, *next = text;

	for (u32 used = 0; *next; end = next) {
		used += next_char(&next);
		if (used > columns)
			break;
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
	char digits[sizeof(numeral.text)];
	const int len = snprintf(digits, sizeof(digits), "%llu", count);
	char *out = numeral.text;

	for (int i = 0; i < len; i++) {
		if (i && (len - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return numeral;
}

void grid_column(struct grid *grid, const char *title, u32 flags)
{
	*vec_push(&grid->columns) = (struct grid_column){
		.flags = flags,
		.width = text_columns(title),
		.used = !(flags & COLUMN_OPTIONAL),
	};
	*vec_push(&grid->cells) = xstrdup(title);
}

void grid_take(struct grid *grid, char *text)
{
	struct grid_column *column = &grid->columns.items[grid->cells.len % grid->columns.len];

	text = text ?: xstrdup("");
	column->width = max(column->width, text_columns(text));
	column->used = column->used || *text;
	*vec_push(&grid->cells) = text;
}

void grid_count(struct grid *grid, u64 count)
{
	grid_take(grid, xstrdup(grouped(count)));
}

void grid_nonzero(struct grid *grid, u64 count)
{
	grid_take(grid, count ? xstrdup(grouped(count)) : NULL);
}

static void shrink(struct grid *grid, u32 indent, u32 width)
{
	u64 total = indent;

	vec_for_each(column, &grid->columns) {
		if (column->flags & COLUMN_CUT)
			column->width = min(column->width, width);
		total += column->used ? column->width + GAP : 0;
	}
	for (; total > width + GAP; total--) {
		struct grid_column *widest = NULL;

		vec_for_each(column, &grid->columns)
			if (column->used && (column->flags & COLUMN_CUT) &&
			    column->width > (widest ? widest->width : MIN_CUT_WIDTH))
				widest = column;
		if (!widest)
			break;
		widest->width--;
	}
}

/* @owed is the space that must come before any more text. */
static void print_cell(FILE *out, const struct grid_column *column, const char *whole, u32 *owed)
{
	char *text __free = text_cut(whole, column->width);
	const u32 slack = column->width - text_columns(text);

	if (!*text) {
		*owed += slack + GAP;
		return;
	}
	fprintf(out, "%*s%s", *owed + (column->flags & COLUMN_LEFT ? 0 : slack), "", text);
	*owed = GAP + (column->flags & COLUMN_LEFT ? slack : 0);
}

void grid_flush(struct grid *grid, FILE *out, u32 indent, u32 width)
{
	u32 owed = indent;

	if (width)
		shrink(grid, indent, width);
	for (u32 i = 0; i < grid->cells.len; i++) {
		const struct grid_column *column = &grid->columns.items[i % grid->columns.len];

		if (column->used)
			print_cell(out, column, grid->cells.items[i], &owed);
		if ((i + 1) % grid->columns.len == 0) {
			fputc('\n', out);
			owed = indent;
		}
		free(grid->cells.items[i]);
	}
	vec_free(&grid->cells);
	vec_free(&grid->columns);
}

void print_wrapped(FILE *out, const char *lead, const char *text, u32 width)
{
	const u32 indent = text_columns(lead);
	const u32 room = max(width, indent + MIN_CUT_WIDTH) - indent;

	fputs(lead, out);
	for (;;) {
		size_t len = text_fit(text, room);
		const char *space = text[len] ? memrchr(text, ' ', len + 1) : NULL;

		if (space && space > text)
			len = space - text;
		fprintf(out, "%.*s\n", (int)len, text);
		text += len + strspn(text + len, " ");
		if (!*text)
			return;
		fprintf(out, "%*s", indent, "");
	}
}
