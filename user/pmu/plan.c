// SPDX-License-Identifier: GPL-2.0
/* Turns the chosen events into a plan, and says what they cannot see. */
#include "pmu/choice.h"
#include "pmu/pmu.h"
#include "util/text.h"

#define SOFTWARE_EVENT "software"

/* The online CPUs that are to be recorded. */
static struct cpus wanted_cpus(const struct catalog *catalog)
{
	struct cpus cpus = catalog->machine->online;

	if (catalog->options->has_cpus)
		cpus_and(&cpus, &catalog->options->cpus);
	return cpus;
}

static int set_rate(const struct catalog *catalog, struct plan_event *event, struct profile *about)
{
	const struct record_options *options = catalog->options;
	const long limit = machine_sysctl(catalog->machine, "perf_event_max_sample_rate",
					  KC2C_MAX_FREQ);

	if (options->period || options->freq) {
		event->period = options->period;
		event->freq = options->freq;
	}
	if (!event->period && !event->freq)
		return fail(EINVAL, "an event needs a period or a frequency above 0");
	/* The kernel checks this for perf, but would merely throttle a module. */
	if (event->freq > limit) {
		event->freq = limit;
		profile_note(about, NOTE_SOURCE,
			     "kernel.perf_event_max_sample_rate holds sampling to %ld a second.",
			     limit);
	}
	return 0;
}

static void describe_event(const struct offer *chosen, struct profile *about)
{
	const struct plan_event *event = &chosen->event;
	const char *before = profile_str(about, about->meta.events);
	char *text __free = xasprintf("%s%s%s/%s%s%s=%llu/", before, *before ? ", " : "",
				      chosen->device->name, chosen->terms,
				      *chosen->terms ? "," : "", event->freq ? "freq" : "period",
				      event->freq ?: event->period);

	about->meta.events = profile_add_str(about, text);
}

static int add_event(const struct catalog *catalog, struct offer *chosen, struct plan *plan)
{
	struct plan_event *event = &chosen->event;
	struct cpus present = wanted_cpus(catalog);
	int err;

	/* A hybrid processor may have no CPU of this kind among those of -C. */
	cpus_and(&present, &chosen->device->cpus);
	if (!cpus_count(&present))
		return 0;
	event->cpus = chosen->device->cpus;
	if (catalog->options->has_cpus)
		cpus_and(&event->cpus, &catalog->options->cpus);

	err = device_encode(chosen->device, chosen->terms, event) ?:
		      set_rate(catalog, event, &plan->about)	  ?:
		      catalog->driver->finish(catalog, chosen, plan);
	if (err)
		return err;
	*vec_push(&plan->events) = *event;
	describe_event(chosen, &plan->about);
	return 0;
}

/* The CPUs on which no event has @sight, as a list; NULL if there are none. */
static char *cpus_without(const struct catalog *catalog, const struct choice *choice, u32 sight)
{
	struct cpus cpus = wanted_cpus(catalog);

	vec_for_each(chosen, &choice->offers)
		for (size_t i = 0; chosen->sees & sight && i < ARRAY_SIZE(cpus.words); i++)
			cpus.words[i] &= ~chosen->event.cpus.words[i];
	return cpus_count(&cpus) ? cpus_format(&cpus) : NULL;
}

static void note_gaps(const struct catalog *catalog, const struct choice *choice,
		      struct profile *about)
{
	char *no_local __free = cpus_without(catalog, choice, SEES_LOCAL);
	char *no_remote __free = cpus_without(catalog, choice, SEES_REMOTE);
	char *no_stores __free = cpus_without(catalog, choice, SEES_STORES);
	u32 sees = 0;

	vec_for_each(chosen, &choice->offers)
		if (cpus_count(&chosen->event.cpus))
			sees |= chosen->sees;
	if (!(sees & SEES_STORES))
		about->meta.flags |= PROFILE_NO_STORES;
	if (!(sees & SEES_PLAIN_LOADS))
		about->meta.flags |= PROFILE_ONLY_CONTENDED;

	if (no_local)
		profile_note(about, NOTE_BLIND, "No event samples %scontended loads on CPUs %s.",
			     no_remote ? "" : "locally ", no_local);
	else if (no_remote)
		profile_note(about, NOTE_BLIND,
			     "No event samples loads from another socket on CPUs %s.", no_remote);
	if (no_stores)
		profile_note(about, NOTE_SOURCE,
			     "No event samples stores on CPUs %s, so writers there go unseen.",
			     no_stores);
}

void pmu_describe(const char *source, const char *pmu_name, struct profile *profile)
{
	profile->meta.source = profile_add_str(profile, source);
	profile->meta.pmu = profile_add_str(profile, pmu_name);
	profile->meta.flags |= PROFILE_MEASURED;
	if (strstr(pmu_name, "simulated"))
		profile->meta.flags |= PROFILE_SIMULATED;
}

static void describe_source(const struct catalog *catalog, struct profile *about)
{
	const struct pmu_device *device = catalog->devices.list.items;
	char *name __free = read_line("%s/caps/pmu_name", device->dir);

	pmu_describe(catalog->driver->source, name ?: device->name, about);
}

static int fill_plan(const struct catalog *catalog, struct choice *choice, struct plan *plan)
{
	vec_for_each(chosen, &choice->offers) {
		const int err = add_event(catalog, chosen, plan);

		if (err)
			return err;
	}
	if (!plan->events.len)
		return fail(EINVAL, "no online CPU%s has these events; see -e list",
			    catalog->options->has_cpus ? " among those of -C" : "");
	plan->feeder = catalog->driver->feeder;
	describe_source(catalog, &plan->about);
	note_gaps(catalog, choice, &plan->about);
	return 0;
}

static bool asks_for_software(const struct record_options *options)
{
	return options->events.len == 1 && !strcmp(options->events.items[0], SOFTWARE_EVENT);
}

int pmu_plan_for(const struct machine *machine, const struct record_options *options,
		 struct plan *plan)
{
	struct catalog catalog __cleanup(catalog_free) = {};
	struct choice choice = {};
	int err;

	if (asks_for_software(options))
		return fail(ENODEV, "-e " SOFTWARE_EVENT " leaves the PMU unused");
	err = catalog_read(machine, options, &catalog);
	if (err && !options->events.len)
		return err;
	/* Whoever names an event is not served by another source. */
	if (!catalog.offers.len)
		return fail(EOPNOTSUPP, "-e %s: %s", options->events.items[0], failure());

	err = choice_make(&catalog, &choice) ?: fill_plan(&catalog, &choice, plan);
	vec_free(&choice.offers);
	return err;
}

int pmu_plan(const struct record_options *options, struct plan *plan)
{
	struct machine machine;
	const int err = machine_read("", &machine) ?: pmu_plan_for(&machine, options, plan);

	if (plan->feeder)
		vec_free(&plan->events);
	return err;
}

void pmu_list_events(const struct machine *machine, FILE *out)
{
	const struct record_options defaults = {};
	struct catalog catalog __cleanup(catalog_free);
	const bool usable = !catalog_read(machine, &defaults, &catalog);

	vec_for_each(offer, &catalog.offers)
		if (!offer->unlisted)
			fprintf(out, "%-13s %-7s  %s\n%23s%s/%s/\n", offer->name,
				usable && offer->by_default ? "default" : "", offer->summary, "",
				offer->device->name, offer->terms);
	fprintf(out, "%-13s %-7s  %s\n", SOFTWARE_EVENT, usable ? "" : "default",
		"contention inferred without a PMU");
}
