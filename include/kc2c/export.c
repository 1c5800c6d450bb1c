// SPDX-License-Identifier: GPL-2.0
/* Copies out of a summary what a report can use. */
#include <kc2c/rows.h>

/* A collision of two pages only lets a needless line through. */
void kc2c_summary_select(struct kc2c_summary *summary, u32 *nr_lines, u32 *nr_sites)
{
	*nr_lines = 0;
	for (u32 row = 0; row < summary->nr_lines; row++) {
		const u64 page = *kc2c_line_page(summary, &summary->lines[row]);

		summary->moved_to[row] = page & KC2C_PAGE_IS_NEAR ? ++*nr_lines : 0;
	}

	*nr_sites = 0;
	for (u32 row = 0; row < summary->nr_sites; row++)
		*nr_sites += !!summary->moved_to[summary->sites[row].line];
}

void kc2c_summary_export(const struct kc2c_summary *summary, struct kc2c_line *lines,
			 u64 *line_cpus, struct kc2c_site *sites)
{
	for (u32 row = 0; row < summary->nr_lines; row++) {
		u32 slot;

		if (!summary->moved_to[row])
			continue;
		*lines = summary->lines[row];
		slot = kc2c_sketch_slot(kc2c_line_hash(lines->addr, lines->space));
		for (u32 tier = 0; tier < KC2C_NR_TIERS; tier++)
			lines->error[tier] += summary->lost[tier][slot];
		lines->error[KC2C_PLAIN] += *kc2c_line_page(summary, lines) & ~KC2C_PAGE_IS_NEAR;
		lines++;

		memcpy(line_cpus, kc2c_line_cpus(summary, row), summary->cpu_words * sizeof(u64));
		line_cpus += summary->cpu_words;
	}
	cond_resched();

	for (u32 row = 0; row < summary->nr_sites; row++) {
		const u32 line = summary->moved_to[summary->sites[row].line];

		if (!line)
			continue;
		*sites = summary->sites[row];
		sites->line = line - 1;
		sites++;
	}
}
