// SPDX-License-Identifier: GPL-2.0
/* Intel PEBS. The kernel's side is arch/x86/events/intel/{core,ds}.c. */
#include "pmu/intel.h"

#include <linux/perf_event.h>

#include "pmu/catalog.h"

/*
 * At a fixed frequency the local and the remote event would yield as many
 * samples each, and so would busy and idle CPUs. One period keeps counts in
 * proportion. A CPU that does nothing but wait 100 ns for lines takes 50,000
 * samples a second, half of what the kernel allows.
 */
#define HITM_PERIOD 199

#define EVENT_AND_UMASK 0xffff
#define MEM_LOADS 0x01cd

#define HITM_LOAD (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(SNOOP, HITM))
#define LOCAL_HITM (HITM_LOAD | PERF_MEM_S(LVL, L3))
#define REMOTE_HITM (HITM_LOAD | PERF_MEM_S(LVL, REM_CCE1))

/*
 * Sysfs does not name these events. They are from tools/perf/pmu-events, and
 * only those marked Data_LA there are of use: the others have no address.
 */
static const struct hitm_events {
	u8 models[28]; /* of family 6 */
	u16 local;
	u16 remote;
	u16 atom; /* on the E-cores of a hybrid processor */
} hitm_events[] = {
	/* Clients: Haswell to Rocket Lake, then the P-cores from Meteor Lake on. */
	{ { 0x3c, 0x45, 0x46, 0x3d, 0x47, 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6, 0x7d, 0x7e,
	    0x8c, 0x8d, 0xa7, 0xaa, 0xac, 0xb5, 0xbd, 0xc5, 0xc6, 0xcc, 0xd5, 0xe5 },
	  .local = 0x04d2 },
	/* Haswell and Broadwell servers. */
	{ { 0x3f, 0x4f, 0x56 }, .local = 0x04d2, .remote = 0x10d3 },
	/* Servers from Skylake to Granite Rapids. */
	{ { 0x55, 0x6a, 0x6c, 0x8f, 0xcf, 0xad, 0xae }, .local = 0x04d2, .remote = 0x04d3 },
	/* Alder and Raptor Lake. */
	{ { 0x97, 0x9a, 0xb7, 0xba, 0xbf }, .local = 0x04d2, .atom = 0x20d1 },
	/* Goldmont, Tremont and Gracemont on their own. */
	{ { 0x5c, 0x5f, 0x7a, 0x86, 0x96, 0x9c, 0xbe }, .local = 0x20d1 },
};

/* Returns the events of one PMU in @local and @remote; 0 is none. */
static struct hitm_events find_hitm_events(u32 family, u32 model, const char *pmu_name)
{
	const bool is_core = !strcmp(pmu_name, "cpu") || !strcmp(pmu_name, "cpu_core");

	for (size_t i = 0; family == 6 && i < ARRAY_SIZE(hitm_events); i++) {
		if (!model || model > UINT8_MAX ||
		    !memchr(hitm_events[i].models, model, sizeof(hitm_events[i].models)))
			continue;
		if (is_core)
			return hitm_events[i];
		if (!strcmp(pmu_name, "cpu_atom"))
			return (struct hitm_events){ .local = hitm_events[i].atom };
	}
	return (struct hitm_events){};
}

u64 intel_implied_source(u32 family, u32 model, const char *pmu_name, u64 config)
{
	const struct hitm_events events = find_hitm_events(family, model, pmu_name);

	if (!config)
		return 0;
	if (config == events.local)
		return LOCAL_HITM;
	return config == events.remote ? REMOTE_HITM : 0;
}

/*
 * Where sysfs has this event, mem-loads gives data sources only in a group with
 * it (intel_pmu_hw_config()), and a kernel counter cannot be in a group.
 */
static bool needs_aux(const struct pmu_device *device)
{
	return device_has(device, "events/mem-loads-aux");
}

static void offer_hitm(struct catalog *catalog, const struct pmu_device *device, u16 config,
		       bool remote, bool by_default)
{
	const struct offer offer = {
		.name = remote ? "hitm-remote" : "hitm-local",
		.summary = remote ? "loads of a line modified in another socket" :
				    "loads of a line modified by another core",
		.device = device,
		.sees = remote ? SEES_REMOTE : SEES_LOCAL,
		.by_default = by_default,
		.event.period = HITM_PERIOD,
	};

	if (config)
		catalog_add(catalog, &offer, "event=%#x,umask=%#x", config & 0xff, config >> 8);
}

static void offer_device(struct catalog *catalog, const struct pmu_device *device, bool prefer_hitm)
{
	const struct hitm_events hitm = find_hitm_events(catalog->machine->family,
							 catalog->machine->model, device->name);
	const bool has_loads = device_has(device, "events/mem-loads");
	const bool use_hitm = hitm.local && (prefer_hitm || !has_loads);
	const struct offer loads = {
		.name = "ldlat-loads",
		.summary = "slow loads, with their latency and source",
		.device = device,
		.sees = SEES_LOADS,
		.by_default = !use_hitm && !needs_aux(device),
		.unlisted = needs_aux(device),
	};
	const struct offer stores = {
		.name = "ldlat-stores",
		.summary = "stores",
		.device = device,
		.sees = SEES_STORES,
		.by_default = true,
	};

	if (has_loads)
		catalog_add(catalog, &loads, "mem-loads,ldlat=%u",
			    catalog->options->ldlat ?: DEFAULT_LDLAT);
	offer_hitm(catalog, device, hitm.local, false, use_hitm);
	offer_hitm(catalog, device, hitm.remote, true, use_hitm);
	if (device_has(device, "events/mem-stores"))
		catalog_add(catalog, &stores, "mem-stores");
}

static int pebs_offer(struct catalog *catalog)
{
	bool prefer_hitm = false;

	/* The counts of P-cores and E-cores compare only if both use such events. */
	vec_for_each(device, &catalog->devices.list)
		prefer_hitm |= needs_aux(device);
	vec_for_each(device, &catalog->devices.list)
		if (device_number(device, "caps/max_precise", 2) >= 2)
			offer_device(catalog, device, prefer_hitm);

	vec_for_each(offer, &catalog->offers)
		if (offer->by_default && offer->sees & SEES_LOCAL)
			return 0;
	if (catalog->machine->is_guest)
		return fail(ENODEV, "the PMU of this virtual machine has no PEBS for loads; "
				    "to measure, record on bare metal");
	return fail(ENODEV, "the kernel has no PEBS load event for this processor; "
			    "a newer kernel may have one");
}

static int pebs_finish(const struct catalog *catalog, struct offer *chosen, struct plan *plan)
{
	const struct machine *machine = catalog->machine;
	struct plan_event *event = &chosen->event;

	if ((event->config & EVENT_AND_UMASK) == MEM_LOADS && needs_aux(chosen->device))
		return fail(EINVAL, "on this processor mem-loads works only in a group, which a "
				    "module cannot open; use -e hitm,stores");
	event->data_src = intel_implied_source(machine->family, machine->model,
					       chosen->device->name, event->config);
	if (!event->data_src)
		return 0;

	chosen->sees = event->data_src == LOCAL_HITM ? SEES_LOCAL : SEES_REMOTE;
	/* Nothing lies beyond the local event where there is no remote one. */
	if (!find_hitm_events(machine->family, machine->model, chosen->device->name).remote)
		chosen->sees |= SEES_REMOTE;
	profile_note(&plan->about, NOTE_SOURCE,
		     "The precise HITM events sample contended loads only, and do not say "
		     "whether a load was locked%s.",
		     catalog->options->ldlat ? "; --ldlat does not apply to them" : "");
	if (event->freq)
		profile_note(&plan->about, NOTE_SOURCE,
			     "With -F each HITM event yields samples at the same rate, so local "
			     "and remote counts do not compare; -c keeps them in proportion.");
	return 0;
}

const struct pmu_driver pebs_driver = {
	.source = "pebs",
	.pattern = "{cpu,cpu_core,cpu_atom,cpu_lowpower}",
	.absent = "the kernel found no PMU; see what dmesg says of \"Performance Events\"",
	/* From Golden Cove on, precision 3 needs a counter that loads cannot use. */
	.base = { .freq = DEFAULT_FREQ, .precise = 2, .flags = KC2C_EVENT_F_EXCLUDE },
	.offer = pebs_offer,
	.finish = pebs_finish,
};
