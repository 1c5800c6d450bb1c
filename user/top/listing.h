/* SPDX-License-Identifier: GPL-2.0 */
/* The text that the browser shows. It comes from the report's own printers. */
#ifndef KC2C_TOP_LISTING_H
#define KC2C_TOP_LISTING_H

#include "output/functions.h"

enum order {
	ORDER_CONTENTION,
	ORDER_WRITES,
	ORDER_LATENCY,
	ORDER_NAME,
	NR_ORDERS
};

extern const char *const order_names[NR_ORDERS];

struct listing_row {
	u32 rank;
	u64 identity; /* lasts from one profile of a recording to the next */
	u64 weight; /* by which it is sorted */
	char *name;
};

struct listing {
	const struct analysis *analysis;
	enum view view;
	struct readers readers;
	VEC(struct listing_row) rows;
};

/* The hottest findings with @filter in the name of an object, a field or a function. */
void listing_init(struct listing *listing, const struct analysis *analysis, enum view view,
		  enum order order, const char *filter);
void listing_free(struct listing *listing);

/* A line of titles, and one for each row. */
void listing_print(FILE *out, const struct listing *listing, const struct report_options *options);
void listing_print_row(FILE *out, const struct listing *listing, u32 row,
		       const struct report_options *options);

#endif
