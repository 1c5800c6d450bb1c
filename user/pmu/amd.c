// SPDX-License-Identifier: GPL-2.0
/* AMD IBS. The kernel's side is arch/x86/events/amd/ibs.c. */
#include "pmu/amd.h"

#include "pmu/catalog.h"

#define IBS_L3_MISS_ONLY (1ULL << 16) /* of config */
#define IBS_LDLAT_MASK 0xfff /* of config1 */
#define IBS_MIN_LDLAT 128
#define IBS_MAX_LDLAT 2048
#define IBS_MIN_PERIOD 0x90
#define IBS_PERIOD_STEP 16

#define FAMILY_ZEN3_ZEN4 0x19
#define FAMILY_ZEN5 0x1a

/* See perf_ibs_cache_hit_st_valid(). */
static bool is_zen3(u32 family, u32 model)
{
	return family == FAMILY_ZEN3_ZEN4 && (model <= 0x0f || (model >= 0x20 && model <= 0x5f));
}

void ibs_explain(u32 family, u32 model, u64 config, u64 config1, struct profile *profile)
{
	const bool ldlat = config1 & IBS_LDLAT_MASK;

	if (is_zen3(family, model))
		profile_note(
			profile, NOTE_BLIND,
			"Zen 3 does not say whether a line was modified, so IBS flags no HITM.");
	else if (family < FAMILY_ZEN3_ZEN4)
		profile_note(profile, NOTE_BLIND,
			     "Before Zen 3, IBS flags HITM only within a node, and each one counts "
			     "as both local and remote, as in perf c2c.");
	else
		profile_note(
			profile, NOTE_SOURCE,
			"With IBS, \"remote\" means another CCX, which may be in the same socket.");

	if (config & IBS_L3_MISS_ONLY || (ldlat && family == FAMILY_ZEN5))
		profile_note(profile, NOTE_BLIND,
			     "IBS sampled L3 misses only%s, which hides contention within a CCX.",
			     config & IBS_L3_MISS_ONLY ? "" : " (ldlat implies that on Zen 5)");
	if (ldlat)
		profile_note(profile, NOTE_SOURCE, "With ldlat, IBS samples no stores.");
}

static int ibs_offer(struct catalog *catalog)
{
	const struct pmu_device *device = catalog->devices.list.items;
	const u32 ldlat = catalog->options->ldlat;
	const struct offer offer = {
		.name = "mem-ldst",
		.summary = "operations of all kinds, of which loads and stores are kept",
		.device = device,
		.sees = SEES_LOADS | SEES_STORES,
		.by_default = true,
	};
	/* Counting cycles would favour whichever operation follows a stall. */
	const char *count = device_has(device, "format/cnt_ctl") ? "cnt_ctl=1" : "";

	if (ldlat >= IBS_MIN_LDLAT && device_has(device, "format/ldlat"))
		catalog_add(catalog, &offer, "%s,ldlat=%u", count,
			    min_t(u32, ldlat, IBS_MAX_LDLAT));
	else
		catalog_add(catalog, &offer, "%s", count);

	if (is_zen3(catalog->machine->family, catalog->machine->model))
		return fail(ENODEV, "IBS on Zen 3 flags no HITM; to measure, record on Zen 4 or "
				    "later (-e mem-ldst samples it all the same)");
	return 0;
}

static int ibs_finish(const struct catalog *catalog, struct offer *chosen, struct plan *plan)
{
	struct plan_event *event = &chosen->event;
	const u32 ldlat = event->config1 & IBS_LDLAT_MASK;

	if (!event->freq && event->period < IBS_MIN_PERIOD)
		return fail(EINVAL, "IBS needs a period of %d or more", IBS_MIN_PERIOD);
	/* Older kernels refuse what newer ones round down. */
	event->period -= event->period % IBS_PERIOD_STEP;
	if (ldlat && (ldlat < IBS_MIN_LDLAT || ldlat > IBS_MAX_LDLAT))
		return fail(EINVAL, "IBS takes an ldlat from %d to %d; --ldlat takes any",
			    IBS_MIN_LDLAT, IBS_MAX_LDLAT);
	if (ldlat)
		chosen->sees &= ~SEES_STORES;
	plan->min_latency = catalog->options->ldlat;
	ibs_explain(catalog->machine->family, catalog->machine->model, event->config,
		    event->config1, &plan->about);
	return 0;
}

const struct pmu_driver ibs_driver = {
	.source = "ibs",
	.pattern = "ibs_op",
	.absent = "the kernel found no IBS; enable it in the firmware's settings (\"IBS\", or "
		  "\"Instruction Based Sampling\")",
	/* One event does the work of two. */
	.base = { .freq = 2 * DEFAULT_FREQ, .flags = KC2C_EVENT_F_PHYS },
	.offer = ibs_offer,
	.finish = ibs_finish,
};
