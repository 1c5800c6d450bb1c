/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of a profile, for code that treats them all alike. */
#ifndef KC2C_PROFILE_TABLES_H
#define KC2C_PROFILE_TABLES_H

#include "profile/profile.h"

struct table {
	size_t offset;
	u32 row_size;
	bool has_row_zero;
};

/* Ends with a row size of 0. */
extern const struct table profile_tables[];

static inline struct vec *table_rows(const struct profile *profile, const struct table *table)
{
	return (void *)profile + table->offset;
}

#endif
