// SPDX-License-Identifier: GPL-2.0
#include <kc2c/budget.h>

#define MIB (1ULL << 20)
#define DEFAULT_BASE (16 * MIB)
#define DEFAULT_PER_TABLE MIB
#define DEFAULT_LIMIT (208 * MIB)

#define OWNER_SHARE 8

static size_t table_bytes(const struct kc2c_budget *budget, u32 entries)
{
	struct kc2c_arena arena = {};

	kc2c_table_layout(&arena, entries, budget->summary.line_size, budget->summary.stacks);
	return arena.used;
}

static size_t summary_bytes(const struct kc2c_budget *budget, u32 lines)
{
	struct kc2c_summary_size size = budget->summary;
	struct kc2c_arena arena = {};

	size.lines = lines;
	kc2c_summary_layout(&arena, &size);
	return arena.used;
}

/* The most rows, from @low to @high, that fit in @limit; @low if none do. */
static u32 most_rows(const struct kc2c_budget *budget,
		     size_t (*bytes)(const struct kc2c_budget *budget, u32 rows), u32 low, u32 high,
		     u64 limit)
{
	while (low < high) {
		const u32 middle = high - (high - low) / 2;

		if (bytes(budget, middle) <= limit)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

static u64 least_memory(const struct kc2c_budget *budget)
{
	const u64 tables = (u64)budget->nr_tables * table_bytes(budget, KC2C_TABLE_MIN_ENTRIES);

	return ALIGN((tables + summary_bytes(budget, KC2C_SUMMARY_MIN_LINES)) * 3 / 2, MIB);
}

static u64 default_memory(const struct kc2c_budget *budget)
{
	const u64 memory = DEFAULT_BASE + budget->nr_tables * DEFAULT_PER_TABLE;

	return min_t(u64, budget->summary.stacks ? memory * 3 / 2 : memory, DEFAULT_LIMIT);
}

bool kc2c_budget_plan(struct kc2c_budget *budget)
{
	const u64 least = least_memory(budget);
	u64 left;

	if (!budget->memory)
		budget->memory = max_t(u64, default_memory(budget), least);
	if (budget->memory < least) {
		budget->memory = least;
		return false;
	}

	budget->owner_bytes = budget->memory / OWNER_SHARE;
	left = budget->memory - budget->owner_bytes;

	/* The tables come first, but leave the summary a quarter. */
	budget->table_entries = most_rows(budget, table_bytes, KC2C_TABLE_MIN_ENTRIES,
					  KC2C_TABLE_MAX_ENTRIES,
					  (left - summary_bytes(budget, KC2C_SUMMARY_MIN_LINES)) /
						  4 * 3 / budget->nr_tables);
	budget->table_bytes = table_bytes(budget, budget->table_entries);
	left -= (u64)budget->nr_tables * budget->table_bytes;

	budget->summary.lines = most_rows(budget, summary_bytes, KC2C_SUMMARY_MIN_LINES,
					  KC2C_SUMMARY_MAX_LINES, left);
	budget->summary_bytes = summary_bytes(budget, budget->summary.lines);
	return true;
}
