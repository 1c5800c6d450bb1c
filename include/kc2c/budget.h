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

/*
 * A long epoch lets a table absorb more repeats of a sample, and a short one
 * keeps it from filling. The longest also bounds how stale an owner can be.
 */
#define KC2C_MIN_EPOCH_MS 16U
#define KC2C_FIRST_EPOCH_MS 32U
#define KC2C_MAX_EPOCH_MS 250U

/* What follows an epoch of @ms, at the end of which the fullest table had that load. */
static inline u32 kc2c_next_epoch_ms(const struct kc2c_budget *budget, u32 ms, u32 fullest)
{
	if (fullest > budget->table_entries / 2)
		return max(ms / 2, KC2C_MIN_EPOCH_MS);
	if (fullest < budget->table_entries / 4)
		return min(ms * 2, KC2C_MAX_EPOCH_MS);
	return ms;
}

/*
 * One collector merges the samples of all CPUs. So by default a larger machine
 * takes no more of them than this many CPUs would at @freq.
 */
#define KC2C_FULL_RATE_CPUS 32U

static inline u32 kc2c_default_freq(u32 freq, u32 nr_cpus)
{
	return freq * KC2C_FULL_RATE_CPUS / max(nr_cpus, KC2C_FULL_RATE_CPUS);
}

#endif
