// SPDX-License-Identifier: GPL-2.0
/* Checks a profile that came from a file, so that no reader of it has to. */
#include "profile/profile.h"

static bool meta_valid(const struct profile *profile)
{
	const struct profile_meta *meta = &profile->meta;
	const str_id texts[] = {
		meta->source,	       meta->pmu,  meta->events,    meta->kernel_release,
		meta->kernel_build_id, meta->arch, meta->cpu_model, meta->command,
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (!profile_has_str(profile, texts[i]))
			return false;
	vec_for_each(note, &profile->notes)
		if (note->kind >= NR_NOTE_KINDS || !profile_has_str(profile, note->text))
			return false;
	vec_for_each(text, &profile->output)
		if (!profile_has_str(profile, *text))
			return false;
	vec_for_each(cpu, &profile->cpus)
		if (cpu->node > KC2C_NO_NODE)
			return false;
	return profile->cpus.len <= KC2C_MAX_CPUS && line_size_valid(meta->line_size);
}

static bool site_valid(const struct profile *profile, const struct site *site)
{
	return site->kind < KC2C_KIND(KC2C_NR_CLASSES) && site->code < profile->codes.len &&
	       site->stack < profile->stacks.len && site->object < profile->objects.len &&
	       site->field < profile->fields.len && profile_has_str(profile, site->comm) &&
	       (site->cpu < profile->cpus.len || site->cpu == KC2C_MANY_CPUS);
}

static bool line_valid(const struct profile *profile, const struct line *line)
{
	if (!range_valid(line->first_site, line->nr_sites, profile->sites.len) ||
	    !range_valid(line->first_cpu, line->nr_cpus, profile->ids.len) ||
	    line->nr_cpus > profile->cpus.len || line->base.node > KC2C_NO_NODE)
		return false;

	for (u32 i = 0; i < line->nr_cpus; i++)
		if (profile->ids.items[line->first_cpu + i] >= profile->cpus.len)
			return false;
	for (u32 i = 0; i < line->nr_sites; i++) {
		const struct site *site = &profile->sites.items[line->first_site + i];

		if (site->line != vec_index(&profile->lines, line) || !site_valid(profile, site))
			return false;
	}
	return true;
}

bool profile_valid(const struct profile *profile)
{
	u64 nr_sites = 0;

	if (!meta_valid(profile))
		return false;
	vec_for_each(line, &profile->lines) {
		if (!line_valid(profile, line))
			return false;
		nr_sites += line->nr_sites;
	}
	return nr_sites == profile->sites.len && code_tables_valid(profile) &&
	       data_tables_valid(profile);
}
