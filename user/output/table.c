// SPDX-License-Identifier: GPL-2.0
#include "output/table.h"

#define GAP 2
#define MIN_CUT_WIDTH 8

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

	if (text && *text) {
		column->width = max(column->width, text_columns(text));
		column->used = true;
	}
	*vec_push(&grid->cells) = text;
}

void grid_skip(struct grid *grid, u32 keep)
{
	while ((grid->cells.len + keep) % grid->columns.len)
		grid_take(grid, NULL);
}

void grid_count(struct grid *grid, u64 count)
{
	grid_take(grid, xstrdup(grouped(count)));
}

void grid_nonzero(struct grid *grid, u64 count)
{
	grid_take(grid, count ? xstrdup(grouped(count)) : NULL);
}

static u32 bulk(const struct grid_column *column)
{
	return column->width + (column->flags & COLUMN_MINOR ? column->width / 2 : 0);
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
			    column->width > MIN_CUT_WIDTH &&
			    (!widest || bulk(column) > bulk(widest)))
				widest = column;
		if (!widest)
			break;
		widest->width--;
	}
}

/* @owed is the space that must come before any more text. */
static void print_cell(FILE *out, const struct grid_column *column, const char *whole, u32 *owed)
{
	char *cut __free = text_columns(whole) > column->width ? text_cut(whole, column->width) :
								 NULL;
	const char *text = cut ?: whole;
	const u32 slack = column->width - text_columns(text);
	const u32 before = column->flags & COLUMN_LEFT ? 0 : slack;

	*owed += before;
	if (*text) {
		for (; *owed; --*owed)
			fputc_unlocked(' ', out);
		fputs_unlocked(text, out);
	}
	*owed += slack - before + GAP;
}

void grid_flush(struct grid *grid, FILE *out, u32 indent, u32 width)
{
	u32 owed = indent;

	if (width)
		shrink(grid, indent, width);
	for (u32 i = 0; i < grid->cells.len; i++) {
		const struct grid_column *column = &grid->columns.items[i % grid->columns.len];

		if (column->used)
			print_cell(out, column, grid->cells.items[i] ?: "", &owed);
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
