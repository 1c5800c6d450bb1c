// SPDX-License-Identifier: GPL-2.0
#include "pmu/choice.h"

static void add(struct choice *choice, const struct offer *offer)
{
	vec_for_each(chosen, &choice->offers)
		if (chosen->device == offer->device && !strcmp(chosen->terms, offer->terms))
			return;
	*vec_push(&choice->offers) = *offer;
}

/* As in perf c2c, any part of a name selects it: "loads" is "ldlat-loads". */
static int choose_by_name(const struct catalog *catalog, const char *name, struct choice *choice)
{
	bool found = false;

	vec_for_each(offer, &catalog->offers) {
		const bool is_sysfs_name = strcspn(offer->terms, ",") == strlen(name) &&
					   !strncmp(offer->terms, name, strlen(name));

		if (!strstr(offer->name, name) && !is_sysfs_name)
			continue;
		add(choice, offer);
		found = true;
	}
	if (!found)
		return fail(EINVAL, "this machine has no event '%s'; see -e list", name);
	return 0;
}

/* @text is "PMU/terms/modifiers". What such an event sees is on the user's word. */
static int choose_by_terms(const struct catalog *catalog, char *text, struct choice *choice)
{
	const char *pmu = strsep(&text, "/");
	const char *terms = strsep(&text, "/");
	struct offer offer = { .sees = SEES_LOADS | SEES_STORES, .event = catalog->driver->base };

	if (!text || strlen(terms) >= sizeof(offer.terms))
		return fail(EINVAL, "write the event as %s/TERM,TERM=VALUE/, in at most %zu bytes",
			    pmu, sizeof(offer.terms) - 1);
	if (text[strspn(text, ":pP")])
		return fail(EINVAL, "kc2c takes no modifier '%s'; -k and -u select the mode", text);
	vec_for_each(device, &catalog->devices.list)
		if (!strcmp(device->name, pmu))
			offer.device = device;
	if (!offer.device)
		return fail(EINVAL, "no PMU '%s' samples memory accesses here; see -e list", pmu);

	if (strstr(terms, "mem-loads"))
		offer.sees = SEES_LOADS;
	else if (strstr(terms, "mem-stores"))
		offer.sees = SEES_STORES;
	snprintf(offer.terms, sizeof(offer.terms), "%s", terms);
	add(choice, &offer);
	return 0;
}

/* Commas separate events, except between slashes. */
static size_t event_length(const char *list)
{
	bool in_terms = false;
	size_t len;

	for (len = 0; list[len] && (in_terms || list[len] != ','); len++)
		in_terms ^= list[len] == '/';
	return len;
}

static int choose_list(const struct catalog *catalog, const char *list, struct choice *choice)
{
	int err = 0;

	while (!err && *(list += strspn(list, ", "))) {
		const size_t len = event_length(list);
		char *event __free = xasprintf("%.*s", (int)len, list);

		if (strchr(event, '/'))
			err = choose_by_terms(catalog, event, choice);
		else
			err = choose_by_name(catalog, event, choice);
		list += len;
	}
	return err;
}

int choice_make(const struct catalog *catalog, struct choice *choice)
{
	vec_for_each(list, &catalog->options->events) {
		const int err = choose_list(catalog, *list, choice);

		if (err)
			return err;
	}
	vec_for_each(offer, &catalog->offers)
		if (offer->by_default && !catalog->options->events.len)
			add(choice, offer);
	if (!choice->offers.len)
		return fail(EINVAL, "-e names no event; see -e list");
	if (choice->offers.len > KC2C_MAX_EVENTS)
		return fail(EINVAL, "a recording has at most %d events", KC2C_MAX_EVENTS);
	return 0;
}
