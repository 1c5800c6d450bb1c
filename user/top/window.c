// SPDX-License-Identifier: GPL-2.0
#include "top/window.h"

#include "analysis/counts.h"

/* What the earlier profile had of a site, and has not been taken off yet. */
struct debt {
	u64 count;
	u64 latency;
};

struct ledger {
	struct map lines;
	struct map sites;
	VEC(struct debt) debts;
};

/* Indexes differ from one profile to the next, so this is made of addresses and ids. */
static u64 site_key(const struct profile *profile, const struct site *site)
{
	const struct stack *stack = &profile->stacks.items[site->stack];
	u64 key = kc2c_hash(kc2c_hash(0, site->addr), profile->codes.items[site->code].addr);

	key = kc2c_hash(kc2c_hash(key, (u64)site->kind << 32 | site->tid), site->cpu);
	for (u32 i = 0; i < stack->len; i++)
		key = kc2c_hash(key,
				profile->codes.items[profile->ids.items[stack->first + i]].addr);
	return key;
}

static struct debt *debt_of(struct ledger *ledger, const struct profile *profile,
			    const struct site *site)
{
	u32 *slot = map_slot(&ledger->sites, profile->lines.items[site->line].base.addr,
			     site_key(profile, site));

	if (!*slot) {
		vec_push(&ledger->debts);
		*slot = ledger->debts.len;
	}
	return &ledger->debts.items[*slot - 1];
}

/* A row that was evicted and came back has less than it had. */
static void subtract(u64 *values, const u64 *earlier, u32 len)
{
	for (u32 i = 0; i < len; i++)
		values[i] -= min(values[i], earlier[i]);
}

static u64 pay(u64 *value, u64 *debt)
{
	const u64 paid = min(*value, *debt);

	*debt -= paid;
	*value -= paid;
	return *value;
}

static void add_sites(struct profile *window, struct line *line, const struct profile *now,
		      struct ledger *ledger)
{
	u64 room[KC2C_NR_TIERS];
	const struct line whole = *line;

	memcpy(room, line->base.samples, sizeof(room));
	line->first_site = window->sites.len;
	line_for_each_site(site, now, &whole) {
		u64 *left = &room[site->kind & KC2C_KIND_CONTENDED ? KC2C_CONTENDED : KC2C_PLAIN];
		struct debt *debt = debt_of(ledger, now, site);
		struct site fresh = *site;

		pay(&fresh.latency, &debt->latency);
		/* Old sites that were merged look new. The line's own count bounds them. */
		if (pay(&fresh.count, &debt->count) > *left) {
			fresh.count = *left;
			fresh.latency = 0;
		}
		*left -= fresh.count;
		fresh.line = vec_index(&window->lines, line);
		if (fresh.count)
			*vec_push(&window->sites) = fresh;
	}
	line->nr_sites = window->sites.len - line->first_site;
}

static void subtract_totals(struct profile *window, const struct profile *before)
{
	struct profile_meta *meta = &window->meta;

	subtract((u64 *)&window->stats, (const u64 *)&before->stats,
		 sizeof(window->stats) / sizeof(u64));
	subtract(&meta->duration_ns, &before->meta.duration_ns, 1);
	subtract(&meta->cycles, &before->meta.cycles, 1);
	subtract(&meta->instructions, &before->meta.instructions, 1);
	subtract(&meta->machine_clears, &before->meta.machine_clears, 1);
}

void window_init(struct profile *window, const struct profile *now, const struct profile *before)
{
	struct ledger ledger = {};

	vec_for_each(line, &before->lines)
		*map_slot(&ledger.lines, line->base.space,
			  line->base.addr) = vec_index(&before->lines, line) + 1;
	vec_for_each(site, &before->sites) {
		struct debt *debt = debt_of(&ledger, before, site);

		debt->count += site->count;
		debt->latency += site->latency;
	}

	*window = *now;
	memset(&window->lines, 0, sizeof(window->lines));
	memset(&window->sites, 0, sizeof(window->sites));
	subtract_totals(window, before);
	vec_for_each(whole, &now->lines) {
		const u32 slot = map_get(&ledger.lines, whole->base.space, whole->base.addr);
		struct line *line = vec_push(&window->lines);

		*line = *whole;
		if (slot) {
			const struct kc2c_line *earlier = &before->lines.items[slot - 1].base;

			subtract(line->base.samples, earlier->samples, KC2C_NR_TIERS);
			subtract(line->base.counts, earlier->counts, KC2C_NR_CLASSES);
		}
		add_sites(window, line, now, &ledger);
	}
	map_free(&ledger.lines);
	map_free(&ledger.sites);
	vec_free(&ledger.debts);
}

void window_free(struct profile *window)
{
	vec_free(&window->lines);
	vec_free(&window->sites);
}
