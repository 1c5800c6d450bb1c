// SPDX-License-Identifier: GPL-2.0
/* Makes room in a full summary. */
#include <kc2c/rows.h>

/* A contended access or a write says more of a line than a load that hit. */
#define TELLING_WEIGHT 16

#define ROWS_PER_RESCHED 4096

enum site_fate {
	SITE_STAYS,
	SITE_FOLDS,
	SITE_GOES,
};

static int compare_scores(const void *a, const void *b)
{
	return kc2c_cmp(*(const u64 *)a, *(const u64 *)b);
}

/* It is the score of some row, so dropping all up to it always makes progress. */
static u64 median(struct kc2c_summary *summary, u32 nr_scores)
{
	kc2c_sort(summary->scores, nr_scores, sizeof(*summary->scores), compare_scores);
	return summary->scores[nr_scores / 2];
}

static void clear_index(const struct kc2c_index *index)
{
	memset(index->slots, 0, sizeof(*index->slots) << index->bits);
}

static enum kc2c_tier line_tier(const struct kc2c_line *line)
{
	return line->samples[KC2C_CONTENDED] ? KC2C_CONTENDED : KC2C_PLAIN;
}

static u64 line_bound(const struct kc2c_line *line, enum kc2c_tier tier)
{
	return line->samples[tier] + line->error[tier];
}

static u64 site_score(const struct kc2c_summary *summary, const struct kc2c_site *site)
{
	if (line_tier(&summary->lines[site->line]) == KC2C_PLAIN)
		return 0;
	return site->count *
	       (site->kind & (KC2C_KIND_CONTENDED | KC2C_KIND_WRITE) ? TELLING_WEIGHT : 1);
}

/* Forgets what sets @site apart from the same access by others on its node. */
static void fold_site(struct kc2c_site *site)
{
	/* A user address means nothing without its process. */
	if (kc2c_is_kernel(site->ip) && kc2c_is_kernel(site->addr))
		site->pid = KC2C_MANY_TASKS;
	site->tid = KC2C_MANY_TASKS;
	site->cpu = KC2C_MANY_CPUS;
	site->stack = 0;
	memset(site->comm, 0, sizeof(site->comm));
}

/*
 * Adds the sites again, in place, to an empty index and an empty stack store.
 * Those that score at most @threshold meet @fate; with SITE_STAYS, it is the
 * lines that have moved.
 */
static void rebuild_sites(struct kc2c_summary *summary, u64 threshold, enum site_fate fate)
{
	const struct kc2c_stacks old_stacks = summary->stacks;
	const u32 nr_sites = summary->nr_sites;

	summary->stacks = summary->spare_stacks;
	summary->spare_stacks = old_stacks;
	kc2c_stacks_reset(&summary->stacks);
	clear_index(&summary->site_index);
	summary->nr_sites = 0;

	for (u32 row = 0; row < nr_sites; row++) {
		struct kc2c_site site = summary->sites[row];

		if (row % ROWS_PER_RESCHED == 0)
			cond_resched();
		if (fate == SITE_STAYS) {
			if (!summary->moved_to[site.line])
				continue;
			site.line = summary->moved_to[site.line] - 1;
		} else if (site_score(summary, &site) <= threshold) {
			if (fate == SITE_GOES)
				continue;
			fold_site(&site);
		}
		site.stack = kc2c_stacks_copy(&summary->stacks, &old_stacks, site.stack);
		*kc2c_next_site(summary) = site;
		kc2c_add_site(summary);
	}
}

static u64 median_site_score(struct kc2c_summary *summary)
{
	const u32 step = DIV_ROUND_UP(summary->nr_sites, KC2C_MEDIAN_SAMPLES);
	u32 n = 0;

	for (u32 row = 0; row < summary->nr_sites; row += step)
		summary->scores[n++] = site_score(summary, &summary->sites[row]);
	return median(summary, n);
}

static bool sites_are_crowded(const struct kc2c_summary *summary)
{
	const struct kc2c_stacks *stacks = &summary->stacks;

	return summary->nr_sites > summary->max_sites / 4 * 3 ||
	       (stacks->capacity && stacks->len > stacks->capacity / 4 * 3);
}

void kc2c_prune_sites(struct kc2c_summary *summary)
{
	enum site_fate fate = SITE_FOLDS;

	do {
		rebuild_sites(summary, median_site_score(summary), fate);
		fate = SITE_GOES;
	} while (sites_are_crowded(summary));
}

static u64 median_line_bound(struct kc2c_summary *summary, enum kc2c_tier tier, u32 nr_in_tier)
{
	const u32 step = DIV_ROUND_UP(nr_in_tier, KC2C_MEDIAN_SAMPLES);
	u32 n = 0, skip = 0;

	for (u32 row = 0; row < summary->nr_lines; row++) {
		const struct kc2c_line *line = &summary->lines[row];

		if (line_tier(line) != tier || skip--)
			continue;
		summary->scores[n++] = line_bound(line, tier);
		skip = step - 1;
	}
	return median(summary, n);
}

static void forget_line(struct kc2c_summary *summary, const struct kc2c_line *line, u64 hash)
{
	for (u32 tier = 0; tier < KC2C_NR_TIERS; tier++) {
		u64 *absent = &summary->absent[tier][kc2c_sketch_slot(hash)];

		*absent = max_t(u64, *absent, line_bound(line, tier));
	}
}

static void keep_line(struct kc2c_summary *summary, u32 row, u64 hash)
{
	struct kc2c_probe probe = kc2c_probe_start(&summary->line_index, hash);
	const u32 to = summary->nr_lines++;

	kc2c_probe_insert(&probe, to);
	summary->moved_to[row] = to + 1;
	if (to == row)
		return;
	summary->lines[to] = summary->lines[row];
	memcpy(kc2c_line_cpus(summary, to), kc2c_line_cpus(summary, row),
	       summary->cpu_words * sizeof(u64));
}

/* A page whose contended lines have all gone is far again. */
static void mark_near_pages(struct kc2c_summary *summary)
{
	for (u32 slot = 0; slot <= ~0U >> summary->page_shift; slot++)
		summary->pages[slot] &= ~KC2C_PAGE_IS_NEAR;
	for (u32 row = 0; row < summary->nr_lines; row++)
		if (line_tier(&summary->lines[row]) == KC2C_CONTENDED)
			*kc2c_line_page(summary, &summary->lines[row]) |= KC2C_PAGE_IS_NEAR;
}

void kc2c_prune_lines(struct kc2c_summary *summary)
{
	const u32 nr_lines = summary->nr_lines;
	enum kc2c_tier tier;
	u32 nr_plain = 0;
	u64 threshold;

	for (u32 row = 0; row < nr_lines; row++)
		nr_plain += line_tier(&summary->lines[row]) == KC2C_PLAIN;

	/* Contended lines go only once they hold three quarters of the room. */
	tier = nr_plain >= nr_lines / 4 ? KC2C_PLAIN : KC2C_CONTENDED;
	threshold = median_line_bound(summary, tier,
				      tier == KC2C_PLAIN ? nr_plain : nr_lines - nr_plain);

	clear_index(&summary->line_index);
	summary->nr_lines = 0;
	for (u32 row = 0; row < nr_lines; row++) {
		const struct kc2c_line *line = &summary->lines[row];
		const u64 hash = kc2c_line_hash(line->addr, line->space);

		if (row % ROWS_PER_RESCHED == 0)
			cond_resched();
		summary->moved_to[row] = 0;
		if (line_tier(line) == tier && line_bound(line, tier) <= threshold)
			forget_line(summary, line, hash);
		else
			keep_line(summary, row, hash);
	}

	if (tier == KC2C_CONTENDED)
		mark_near_pages(summary);
	rebuild_sites(summary, 0, SITE_STAYS);
	summary->has_pruned = true;
}
