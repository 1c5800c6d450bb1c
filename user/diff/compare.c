// SPDX-License-Identifier: GPL-2.0
#include "diff/compare.h"

#include <math.h>

/* A field is compared if it has this share of the contention on either side. */
#define MIN_SHARE 1.0
/* One that did not change is listed if it has this much. */
#define MIN_QUIET_SHARE 3.0
/* Dozens of fields are tested at once, and none of them should cry wolf. */
#define SIGMAS 3.5
/* What is left of a finding that went, at most; and the same for one that is new. */
#define REMNANT 0.1
/* Samples that leave no doubt that a field is contended, and how. */
#define PLAIN_COUNT 32

/*
 * Whether @more is too high for a rate of at most @ratio times that behind
 * @less. Given their sum, two Poisson counts are split binomially.
 */
static bool exceeds(u64 more, u64 less, double ratio)
{
	const double n = (double)more + less, p = ratio / (1 + ratio);

	return more - 0.5 - n * p > SIGMAS * sqrt(n * p * (1 - p));
}

/*
 * Long recordings leave no sampling error to speak of, yet two runs still
 * differ with scheduling and placement. So the rates must differ by more than
 * that allowance, and the sampling error comes on top.
 */
static struct rates rates_of(const struct comparison *comparison, u64 before, u64 after)
{
	const double from = comparison->sides[BEFORE].exposure;
	const double to = comparison->sides[AFTER].exposure;
	const double allowance = 1 + comparison->noise / 100;
	struct rates rates = { { before, after }, { before / from, after / to } };

	if (exceeds(after, before, allowance * max(comparison->pace, 1.0) * to / from))
		rates.trend = TREND_UP;
	else if (exceeds(before, after, allowance / min(comparison->pace, 1.0) * from / to))
		rates.trend = TREND_DOWN;
	return rates;
}

double rates_growth(const struct rates *rates)
{
	if (!rates->rate[BEFORE])
		return rates->rate[AFTER] ? INFINITY : 0;
	return 100 * (rates->rate[AFTER] / rates->rate[BEFORE] - 1);
}

/* A slower machine lowers every rate, so what is still plain to see must have fallen further. */
static bool is_remnant(const struct rates *rates, u32 side)
{
	const double part = rates->rate[side] / rates->rate[!side];

	return part <= (rates->count[side] < PLAIN_COUNT ? REMNANT : REMNANT * REMNANT);
}

static enum fate fate_of(const struct rates *rates)
{
	if (rates->trend == TREND_UP && is_remnant(rates, BEFORE))
		return FATE_NEW;
	if (rates->trend == TREND_DOWN && is_remnant(rates, AFTER))
		return FATE_WENT;
	return FATE_STAYED;
}

static enum sharing main_kind(const struct entry *entry)
{
	enum sharing best = SHARING_UNKNOWN;

	for (u32 kind = 0; kind < NR_SHARINGS; kind++)
		if (entry->split[kind] > entry->split[best])
			best = kind;
	return best;
}

static bool kind_is_plain(const struct entry *entry)
{
	const enum sharing kind = main_kind(entry);

	return kind != SHARING_UNKNOWN && entry->count >= PLAIN_COUNT &&
	       entry->split[kind] >= entry->count - entry->count / 5;
}

static const char *name_of(const struct comparison *comparison, str_id id)
{
	return comparison->names.texts.items[id];
}

static void find_neighbours(const struct comparison *comparison, struct field_change *change,
			    const struct entry *after)
{
	vec_for_each(id, &after->evictors) {
		const char *name = name_of(comparison, *id);
		bool listed = false;

		vec_for_each(neighbour, &change->neighbours)
			listed |= *neighbour == name;
		if (!listed && !side_saw_together(&comparison->sides[BEFORE], change->type,
						  change->field, name))
			*vec_push(&change->neighbours) = name;
	}
}

static bool either_has(const struct comparison *comparison, const struct rates *rates, double share)
{
	return analysis_share(&comparison->sides[BEFORE].analysis, rates->count[BEFORE]) >= share ||
	       analysis_share(&comparison->sides[AFTER].analysis, rates->count[AFTER]) >= share;
}

static void add_change(struct comparison *comparison, const struct entry *key)
{
	const struct entry *before = side_entry(&comparison->sides[BEFORE], key->type, key->field);
	const struct entry *after = side_entry(&comparison->sides[AFTER], key->type, key->field);
	struct field_change *change = vec_push(&comparison->changes);
	const struct entry *witness = after;
	bool is_minor;

	change->type = name_of(comparison, key->type);
	change->field = name_of(comparison, key->field);
	change->rates = rates_of(comparison, before->count, after->count);
	change->fate = fate_of(&change->rates);
	if (change->fate == FATE_WENT ||
	    (change->fate == FATE_STAYED && main_kind(after) == SHARING_UNKNOWN))
		witness = before;
	change->kind = main_kind(witness);
	change->old_kind = change->kind;
	if (change->fate == FATE_STAYED && kind_is_plain(before) && kind_is_plain(after))
		change->old_kind = main_kind(before);
	if (change->kind == SHARING_FALSE || change->kind == SHARING_LOCK)
		change->writer = name_of(comparison, witness->writer);

	/* A little contention with no verdict comes and goes as tasks migrate. */
	is_minor = !either_has(comparison, &change->rates, MIN_QUIET_SHARE) &&
		   (!change_is_news(change) || change->kind == SHARING_UNKNOWN);
	if (!is_minor && (change->rates.trend == TREND_UP || change->old_kind != change->kind))
		find_neighbours(comparison, change, after);
	if (is_minor)
		comparison->changes.len--;
	else
		comparison->changed |= change_is_news(change);
}

static bool is_material(const struct side *side, const struct entry *entry)
{
	return analysis_share(&side->analysis, entry->count) >= MIN_SHARE;
}

static int by_fate(const void *left, const void *right)
{
	const struct field_change *a = left, *b = right;
	const double x = max(a->rates.rate[BEFORE], a->rates.rate[AFTER]);
	const double y = max(b->rates.rate[BEFORE], b->rates.rate[AFTER]);

	if (a->fate != b->fate)
		return kc2c_cmp(a->fate, b->fate);
	return kc2c_cmp(y, x) ?: strcmp(a->type, b->type) ?: strcmp(a->field, b->field);
}

/*
 * Two recordings at one frequency should have as many samples a second. If they
 * have not, one was throttled or lost time to a hypervisor, and all its rates
 * are off by as much. Beyond a factor of two, the workload itself was idle.
 */
static double pace_of(const struct profile *before, const struct profile *after)
{
	if (!strstr(profile_str(before, before->meta.events), "freq=") || !before->stats.seen ||
	    !after->meta.duration_ns)
		return 1;
	return clamp_t(double,
		       (double)after->stats.seen / before->stats.seen * before->meta.duration_ns /
			       after->meta.duration_ns,
		       0.5, 2);
}

static void compare(struct comparison *comparison)
{
	const struct side *before = &comparison->sides[BEFORE], *after = &comparison->sides[AFTER];

	comparison->pace = pace_of(&before->profile, &after->profile);
	comparison->total = rates_of(comparison, before->analysis.summary.totals.contended,
				     after->analysis.summary.totals.contended);
	comparison->avoidable = rates_of(comparison, before->avoidable, after->avoidable);
	if (!either_has(comparison, &comparison->avoidable, MIN_QUIET_SHARE))
		comparison->avoidable.trend = TREND_NOISE;
	comparison->changed = comparison->total.trend || comparison->avoidable.trend;

	vec_for_each(entry, &before->entries)
		if (is_material(before, entry))
			add_change(comparison, entry);
	vec_for_each(entry, &after->entries)
		if (is_material(after, entry) &&
		    !is_material(before, side_entry(before, entry->type, entry->field)))
			add_change(comparison, entry);
	vec_sort(&comparison->changes, by_fate);
}

int comparison_init(struct comparison *comparison, const char *const paths[NR_SIDES],
		    const char *ops, double noise)
{
	const struct side *sides = comparison->sides;

	*comparison = (struct comparison){ .per_op = ops, .noise = noise };
	strings_init(&comparison->names);
	for (u32 i = 0; i < NR_SIDES; i++) {
		const int err = side_load(&comparison->sides[i], paths[i], ops, &comparison->names);

		if (err)
			return err;
	}
	if ((sides[BEFORE].profile.meta.flags ^ sides[AFTER].profile.meta.flags) & PROFILE_MEASURED)
		return fail(EINVAL, "%s counts %s and %s counts %s: record both with one source",
			    paths[BEFORE], sides[BEFORE].analysis.summary.unit, paths[AFTER],
			    sides[AFTER].analysis.summary.unit);
	compare(comparison);
	return 0;
}

void comparison_free(struct comparison *comparison)
{
	vec_for_each(change, &comparison->changes)
		vec_free(&change->neighbours);
	vec_free(&comparison->changes);
	for (u32 i = 0; i < NR_SIDES; i++)
		side_free(&comparison->sides[i]);
	strings_free(&comparison->names);
}

static bool grew(const struct rates *rates, double limit)
{
	return rates->trend == TREND_UP && rates_growth(rates) > limit;
}

bool comparison_regressed(const struct comparison *comparison, double limit)
{
	return grew(&comparison->total, limit) || grew(&comparison->avoidable, limit);
}
