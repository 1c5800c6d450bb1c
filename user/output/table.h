/* SPDX-License-Identifier: GPL-2.0 */
/* Columns and paragraphs of a given width. Text is printable UTF-8 in any locale. */
#ifndef KC2C_OUTPUT_TABLE_H
#define KC2C_OUTPUT_TABLE_H

#include "util/text.h"
#include "util/vec.h"

#define TEXT_WIDTH 100

enum column_flags {
	COLUMN_NUMBER = 0, /* to the right, and never cut */
	COLUMN_LEFT = 1 << 0,
	COLUMN_CUT = 1 << 1, /* the widest such column gives way first */
	COLUMN_NAME = COLUMN_LEFT | COLUMN_CUT,
	COLUMN_MINOR = 1 << 2, /* gives way as if it were half as wide again */
	COLUMN_OPTIONAL = 1 << 3, /* left out if every cell is empty */
};

struct grid_column {
	u32 flags;
	u32 width;
	bool used;
};

/* All zeroes is empty. Add the columns, then the cells row by row. */
struct grid {
	VEC(struct grid_column) columns;
	VEC(char *) cells; /* NULL where empty */
};

void grid_column(struct grid *grid, const char *title, u32 flags);
/* Takes over @text, which may be NULL. */
void grid_take(struct grid *grid, char *text);
#define grid_cell(grid, ...) grid_take(grid, xasprintf(__VA_ARGS__))
/* Leaves the row empty up to its last @keep columns. */
void grid_skip(struct grid *grid, u32 keep);
void grid_count(struct grid *grid, u64 count);
/* The same, but empty for 0. */
void grid_nonzero(struct grid *grid, u64 count);
/* Prints it within @width, or whole if that is 0, and frees it. */
void grid_flush(struct grid *grid, FILE *out, u32 indent, u32 width);

/* Breaks @text at spaces. The first line starts with @lead, and the others line up after it. */
void print_wrapped(FILE *out, const char *lead, const char *text, u32 width);

#endif
