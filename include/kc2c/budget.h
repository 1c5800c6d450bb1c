/* SPDX-License-Identifier: GPL-2.0 */
/* Shares a recording's memory out among its tables. */
#ifndef KC2C_BUDGET_H
#define KC2C_BUDGET_H

#include <kc2c/summary.h>

struct kc2c_budget {
	/* The caller sets these, and all of @summary but "lines". */
	u64 memory; /* 0 becomes the default */
	u32 nr_tables;
	struct kc2c_summary_size summary;

	u32 table_entries;
	size_t table_bytes; /* each */
	size_t summary_bytes;
	size_t owner_bytes;
};

/* Returns false, with the least that would do in @budget->memory, if that is too little. */
bool kc2c_budget_plan(struct kc2c_budget *budget);

#endif
