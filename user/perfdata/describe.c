// SPDX-License-Identifier: GPL-2.0
#include "perfdata/describe.h"

#include "pmu/amd.h"
#include "pmu/pmu.h"

#define MAX_EVENTS_LISTED 16

static bool is_spe(const struct setting *setting, const struct event *event)
{
	return !strncmp(setting_pmu(setting, event), "arm_spe", strlen("arm_spe"));
}

/* perf gives its dummy event the same sample_type as the others, but it has no samples. */
static bool gave_accesses(const struct setting *setting, const struct event *event)
{
	return is_spe(setting, event) ||
	       (event->nr_samples &&
		(event->attr.sample_type & PERF_SAMPLE_DATA_SRC || event->implied_source));
}

static void explain_event(const struct setting *setting, const struct event *event,
			  struct profile *profile)
{
	const struct perf_event_attr *attr = &event->attr;

	if (setting->machine.vendor == VENDOR_AMD)
		ibs_explain(setting->machine.family, setting->machine.model, attr->config,
			    attr->config1, profile);
	if (event->implied_source && profile->stats.counts[KC2C_LOAD] == profile->stats.contended)
		profile->meta.flags |= PROFILE_ONLY_CONTENDED;
	if (event->implied_source)
		profile_note(profile, NOTE_SOURCE,
			     "Each sample of a precise HITM event counts as a HITM, although perf "
			     "c2c finds none in them.");
	if (!(attr->sample_type & PERF_SAMPLE_PHYS_ADDR) && !is_spe(setting, event))
		profile_note(
			profile, NOTE_SOURCE,
			"perf recorded no physical addresses (--phys-data), so memory that has "
			"several virtual addresses shows as several lines.");
	if (attr->exclude_kernel || attr->exclude_user)
		profile_note(profile, NOTE_SOURCE, "perf recorded %s code only.",
			     attr->exclude_kernel ? "user" : "kernel");
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		profile->meta.flags |= PROFILE_STACKS;
}

static void describe_events(const struct setting *setting, struct profile *profile)
{
	const char *pmu = setting_str(setting, setting->pmu_name);
	char *names __free = NULL;
	u32 listed = 0;

	vec_for_each(event, &setting->events.list) {
		const char *name = setting_str(setting, event->name);
		char *before __free = NULL;

		if (!gave_accesses(setting, event))
			continue;
		explain_event(setting, event, profile);
		pmu = *pmu ? pmu : setting_pmu(setting, event);
		if (*name && listed++ < MAX_EVENTS_LISTED) {
			before = names;
			names = xasprintf("%s%s%s", before ?: "", before ? ", " : "", name);
		}
	}
	profile->meta.events = profile_add_str(profile, names);
	pmu_describe(pmu_source(setting->machine.vendor) ?: "perf", pmu, profile);
}

static void describe_machine(const struct reader *reader, struct profile *profile)
{
	const struct setting *setting = &reader->setting;
	struct profile_meta *meta = &profile->meta;

	meta->kernel_release = profile_add_str(profile, setting_str(setting, setting->release));
	meta->arch = profile_add_str(profile, setting_str(setting, setting->arch));
	meta->command = profile_add_str(profile, setting_str(setting, setting->command));
	meta->cpu_model = profile_add_str(profile, setting->machine.model_name);

	vec_for_each(line, &profile->lines)
		line->base.node = line->base.space == KC2C_SPACE_PHYSICAL ?
					  setting_memory_node(setting, line->base.addr) :
					  KC2C_NO_NODE;
	if (!cpus_count(&reader->recorded_cpus))
		return;
	vec_for_each(cpu, &profile->cpus)
		if (!cpu->seen && !cpus_has(&reader->recorded_cpus, vec_index(&profile->cpus, cpu)))
			cpu->flags &= ~KC2C_CPU_SAMPLED;
}

static void note_losses(const struct reader *reader, struct profile *profile)
{
	/* Newer perf counts the same losses both ways. */
	const u64 lost = max(reader->lost_records, reader->lost_samples);

	if (reader->end) {
		profile->meta.flags |= PROFILE_TRUNCATED;
		profile_note(profile, NOTE_BLIND, "The file is %s; this is what could be read.",
			     reader->end == STREAM_CORRUPT ? "corrupt, and was truncated there" :
							     "truncated");
	}
	/* They were never in the file, and need not be samples: so no count has them. */
	if (lost)
		profile_note(profile, NOTE_BLIND, "perf lost %llu records while it recorded.",
			     lost);
	if (reader->malformed)
		profile_note(profile, NOTE_BLIND, "%llu samples of the file are malformed.",
			     reader->malformed);
	if (reader->from_guests)
		profile_note(profile, NOTE_BLIND, "%llu samples of virtual machines were left out.",
			     reader->from_guests);
	if (!profile->stats.counts[KC2C_LOAD])
		profile_note(profile, NOTE_BLIND, "The file has no loads, which show contention.");
	if (!profile->stats.counts[KC2C_STORE])
		profile->meta.flags |= PROFILE_NO_STORES;
	profile->stats.throttled += reader->throttled;
}

void describe_recording(const struct reader *reader, struct profile *profile)
{
	profile->meta.duration_ns = reader->last_time - reader->first_time;
	describe_machine(reader, profile);
	describe_events(&reader->setting, profile);
	if (reader->aux.is_spe)
		profile->meta.source = profile_add_str(profile, pmu_source(VENDOR_ARM));
	auxtrace_explain(&reader->aux, profile);
	note_losses(reader, profile);
}
