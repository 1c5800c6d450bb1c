// SPDX-License-Identifier: GPL-2.0
#include "analysis/summary.h"

#include "analysis/place.h"
#include "util/stream.h"
#include "util/text.h"

/* With none contended among this many loads, under 3% are, 19 times in 20. */
#define MIN_LOADS_FOR_CLEAN 100

static const char *unit_of(const struct profile *profile, enum display display)
{
	const u64 *of = profile->stats.counts;

	switch (display) {
	case DISPLAY_HITM:
		return "HITM";
	case DISPLAY_LOCAL:
		return "local HITM";
	case DISPLAY_REMOTE:
		return "remote HITM";
	case DISPLAY_PEER:
		return "peer loads";
	default:
		break;
	}
	if (!(profile->meta.flags & PROFILE_MEASURED))
		return "points";
	if (!of[KC2C_LOCAL_PEER] && !of[KC2C_REMOTE_PEER])
		return "HITM";
	return of[KC2C_LOCAL_HITM] || of[KC2C_REMOTE_HITM] ? "HITM+peer" : "peer loads";
}

static void classify_cpus(struct summary *summary, const struct profile *profile)
{
	vec_for_each(row, &profile->cpus) {
		const u32 cpu = vec_index(&profile->cpus, row);

		if (!(row->flags & KC2C_CPU_ONLINE))
			continue;
		cpus_add(&summary->online, cpu);
		if ((row->flags & KC2C_CPU_FAILED) || !(row->flags & KC2C_CPU_SAMPLED || row->seen))
			cpus_add(&summary->uncovered, cpu);
		else
			cpus_add(&summary->sampled, cpu);
		if (row->flags & KC2C_CPU_STARVED)
			cpus_add(&summary->starved, cpu);
	}
}

void summary_init(struct summary *summary, const struct profile *profile, enum display display)
{
	*summary = (struct summary){ .unit = unit_of(profile, display) };
	counts_of_stats(&summary->totals, &profile->stats, display);
	summary->filtered = stats_filtered(&profile->stats);
	summary->dropped = stats_dropped(&profile->stats);
	if (profile->meta.instructions)
		summary->cpi = (double)profile->meta.cycles / profile->meta.instructions;
	classify_cpus(summary, profile);
}

void summary_add_span(struct summary *summary, const struct profile *profile,
		      const struct span *span, enum display display)
{
	summary->nr_lines++;
	span_for_each(line, span) {
		counts_add_other(&summary->shared, profile, line, display);
		line_for_each_site(site, profile, line) {
			counts_add_site(&summary->shared, site, display);
			if (site_is_named(profile, site))
				summary->named += site_contended(site, display);
		}
	}
}

/* Takes over @text. */
static void remark(struct summary *summary, enum note_kind kind, char *text)
{
	*vec_push(&summary->remarks) = (struct remark){ kind, text };
}

static void remark_on_cpus(struct summary *summary, const struct cpus *cpus, const char *what)
{
	const u32 count = cpus_count(cpus);
	char *list __free = cpus_format(cpus);

	if (count)
		remark(summary, NOTE_BLIND,
		       xasprintf("CPU%s %s %s.", count > 1 ? "s" : "", list, what));
}

static void remark_on_drops(struct summary *summary, const struct kc2c_stats *stats)
{
	const char *separator = ":";
	char *text = NULL;
	size_t size;
	FILE *out;

	/* The count is in every header. A few drops are no news. */
	if (summary->dropped <= stats->seen / 100)
		return;
	out = xmemstream(&text, &size);
	fprintf(out, "%.0f%% of the samples were dropped", percent(summary->dropped, stats->seen));
	for (u32 i = KC2C_FIRST_DROP; i < KC2C_NR_DISCARDS; i++) {
		if (!stats->discarded[i])
			continue;
		fprintf(out, "%s %s %s", separator, grouped(stats->discarded[i]),
			discard_names[i].words);
		separator = ";";
	}
	fprintf(out, ".%s", stats->discarded[KC2C_DROP_TABLE_FULL] ? " Raise --mem." : "");
	fclose(out);
	remark(summary, summary->dropped > stats->seen / 10 ? NOTE_BLIND : NOTE_SOURCE, text);
}

static void remark_on_source(struct summary *summary, const struct profile *profile)
{
	const struct kc2c_stats *stats = &profile->stats;

	if (profile->meta.flags & PROFILE_TRUNCATED)
		remark(summary, NOTE_BLIND,
		       xstrdup("The input is truncated: this is a part of it."));
	remark_on_cpus(summary, &summary->uncovered, "went unsampled");
	remark_on_cpus(summary, &summary->starved,
		       "had no free counter for a time. Stop other profilers");
	remark_on_drops(summary, stats);
	if (stats->throttled)
		remark(summary, NOTE_SOURCE,
		       xasprintf("The kernel throttled sampling %s times. Lower -F or raise -c.",
				 grouped(stats->throttled)));
	if (stats->stacks_lost)
		remark(summary, NOTE_SOURCE,
		       xasprintf("%s samples lost their stack for lack of room. Raise --mem.",
				 grouped(stats->stacks_lost)));
}

static void remark_on_cuts(struct summary *summary, const struct profile *profile)
{
	u64 *cut __free = xcalloc(profile->binaries.len, sizeof(*cut));

	vec_for_each(site, &profile->sites)
		cut[profile->stacks.items[site->stack].cut_in] += site_contended(site, DISPLAY_ALL);
	for (u32 i = 1; i < profile->binaries.len; i++)
		if (sharing_matters(cut[i], profile->stats.contended))
			remark(summary, NOTE_SYMBOLS,
			       xasprintf("Stacks are cut in %s: rebuild it with " FRAME_POINTER_FLAG
					 ".",
					 basename(binary_path(profile, i))));
}

/* Reasons not to trust an empty ranking. */
static void remark_on_silence(struct summary *summary, const struct profile *profile)
{
	const u32 flags = profile->meta.flags;
	const u64 loads = profile->stats.counts[KC2C_LOAD];
	/* The module's contention for its own tables is in the totals, and on no line. */
	const u64 own = profile->stats.discarded[KC2C_FILTER_OWN];

	if (summary->totals.contended > own)
		remark(summary, NOTE_BLIND,
		       xasprintf("%s contended samples had no address or found no room.",
				 grouped(summary->totals.contended - own)));
	else if (profile->stats.contended > own)
		remark(summary, NOTE_BLIND,
		       xasprintf("%s samples are contended in another way. Leave out --display.",
				 grouped(profile->stats.contended - own)));
	/* The software source keeps only suspects, and notes its own blindness. */
	else if (!(flags & PROFILE_MEASURED))
		return;
	else if (!profile->stats.kept)
		remark(summary, NOTE_BLIND,
		       xstrdup("No load or store was sampled. Try \"kc2c doctor\"."));
	else if (loads < MIN_LOADS_FOR_CLEAN && !(flags & PROFILE_ONLY_CONTENDED))
		remark(summary, NOTE_BLIND,
		       xasprintf("Only %llu loads were sampled. Record for longer.", loads));
}

void summary_conclude(struct summary *summary, const struct profile *profile, u64 hottest)
{
	vec_for_each(note, &profile->notes)
		remark(summary, note->kind, xstrdup(profile_str(profile, note->text)));
	remark_on_source(summary, profile);
	remark_on_cuts(summary, profile);
	if (hottest) {
		summary->conclusion = hottest < MIN_CONFIRMED ? CONCLUSION_SPARSE :
								CONCLUSION_CONTENDED;
		return;
	}

	remark_on_silence(summary, profile);
	summary->conclusion = CONCLUSION_CLEAN;
	vec_for_each(item, &summary->remarks)
		if (item->kind == NOTE_BLIND)
			summary->conclusion = CONCLUSION_BLIND;
}

void summary_free(struct summary *summary)
{
	vec_for_each(item, &summary->remarks)
		free(item->text);
	vec_free(&summary->remarks);
}
