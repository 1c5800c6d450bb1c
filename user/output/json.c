// SPDX-License-Identifier: GPL-2.0
#include "output/json.h"

#include "output/functions.h"

static void put_recording(struct writer *writer, const struct analysis *analysis)
{
	static const char *const conclusions[] = {
		[CONCLUSION_CONTENDED] = "contended",
		[CONCLUSION_SPARSE] = "sparse",
		[CONCLUSION_CLEAN] = "clean",
		[CONCLUSION_BLIND] = "blind",
	};
	const struct profile *profile = analysis->profile;
	const struct profile_meta *meta = &profile->meta;

	put_u64(writer, "format", JSON_FORMAT);
	put_string(writer, "source", meta->source ? profile_str(profile, meta->source) : "unknown");
	put_bool(writer, "measured", meta->flags & PROFILE_MEASURED);
	put_bool(writer, "simulated", meta->flags & PROFILE_SIMULATED);
	put_bool(writer, "truncated", meta->flags & PROFILE_TRUNCATED);
	put_string(writer, "unit", analysis->summary.unit);
	put_string(writer, "conclusion", conclusions[analysis->summary.conclusion]);
	put_string(writer, "pmu", profile_str(profile, meta->pmu));
	put_string(writer, "events", profile_str(profile, meta->events));
	put_string(writer, "kernel", profile_str(profile, meta->kernel_release));
	put_string(writer, "arch", profile_str(profile, meta->arch));
	put_string(writer, "cpu_model", profile_str(profile, meta->cpu_model));
	put_string(writer, "command", profile_str(profile, meta->command));
	put_u64(writer, "duration_ns", meta->duration_ns);
	put_u64(writer, "line_size", analysis->line_size);
	put_known(writer, "cycles", meta->cycles, meta->cycles);
	put_known(writer, "instructions", meta->instructions, meta->instructions);
	put_known(writer, "machine_clears", meta->machine_clears, meta->machine_clears);
}

static void put_discards(struct writer *writer, const char *key, const struct kc2c_stats *stats,
			 u32 first, u32 end)
{
	put_open(writer, key, '{');
	for (u32 i = first; i < end; i++)
		put_u64(writer, discard_names[i].key, stats->discarded[i]);
	put_close(writer, '}');
}

static void put_samples(struct writer *writer, const struct analysis *analysis)
{
	const struct kc2c_stats *stats = &analysis->profile->stats;

	put_open(writer, "samples", '{');
	put_u64(writer, "seen", stats->seen);
	put_u64(writer, "kept", stats->kept);
	put_u64(writer, "filtered", analysis->summary.filtered);
	put_u64(writer, "dropped", analysis->summary.dropped);
	put_discards(writer, "filtered_by", stats, 0, KC2C_FIRST_DROP);
	put_discards(writer, "dropped_by", stats, KC2C_FIRST_DROP, KC2C_NR_DISCARDS);
	put_u64(writer, "throttled", stats->throttled);
	put_u64(writer, "stacks_lost", stats->stacks_lost);
	put_close(writer, '}');
}

static void put_summary(struct writer *writer, const struct summary *summary)
{
	static const char *const kinds[NR_NOTE_KINDS] = {
		[NOTE_BLIND] = "blind",
		[NOTE_SOURCE] = "source",
		[NOTE_SYMBOLS] = "symbols",
		[NOTE_TYPES] = "types",
	};

	put_open(writer, "totals", '{');
	json_counts(writer, &summary->totals);
	put_u64(writer, "named", summary->named);
	put_close(writer, '}');

	put_open(writer, "shared", '{');
	put_u64(writer, "lines", summary->nr_lines);
	json_counts(writer, &summary->shared);
	put_close(writer, '}');

	put_open(writer, "cpus", '{');
	put_set(writer, "online", &summary->online);
	put_set(writer, "sampled", &summary->sampled);
	put_set(writer, "uncovered", &summary->uncovered);
	put_set(writer, "starved", &summary->starved);
	put_close(writer, '}');

	put_open(writer, "notes", '[');
	vec_for_each(remark, &summary->remarks) {
		put_open(writer, NULL, '{');
		put_string(writer, "kind", kinds[remark->kind]);
		put_string(writer, "text", remark->text);
		put_close(writer, '}');
	}
	put_close(writer, ']');
}

static void put_findings(struct writer *writer, const struct analysis *analysis, enum view view,
			 u32 limit)
{
	const u32 count = min(view_size(analysis, view), limit);

	put_open(writer, view == VIEW_TYPE ? "types" : "lines", '[');
	for (u32 rank = 0; rank < count && !ferror(writer->out); rank++) {
		struct finding finding;

		view_finding(&finding, analysis, view, rank);
		json_finding(writer, &finding);
		finding_free(&finding);
	}
	put_close(writer, ']');
}

void json_report(FILE *out, const struct analysis *analysis, const struct report_options *options)
{
	const u32 limit = options->top ?: UINT32_MAX;
	struct writer writer = { .out = out };

	put_open(&writer, NULL, '{');
	put_recording(&writer, analysis);
	put_samples(&writer, analysis);
	put_summary(&writer, &analysis->summary);
	if (!options->stats)
		put_findings(&writer, analysis, VIEW_LINE, limit);
	if (options->view == VIEW_FUNCTION)
		json_functions(&writer, analysis, limit);
	if (options->view == VIEW_TYPE)
		put_findings(&writer, analysis, VIEW_TYPE, limit);
	put_close(&writer, '}');
}
