// SPDX-License-Identifier: GPL-2.0
/* The levels are those that perf gives (tools/perf/util/arm-spe.c), so that counts agree. */
#include "spe/source.h"

#include <linux/perf_event.h>

#define LEVEL(name) PERF_MEM_S(LVL, name)
#define HIT(name) (LEVEL(name) | LEVEL(HIT))
#define SNOOP(name) PERF_MEM_S(SNOOP, name)
#define PEER PERF_MEM_S(SNOOPX, PEER)
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)

#define NR_SOURCES 19

struct spe_core {
	u64 sources[NR_SOURCES];
};

static const struct spe_core arm = { {
	[0x0] = HIT(L1) | SNOOP(NONE),
	[0x8] = HIT(L2) | SNOOP(NONE),
	[0x9] = HIT(L2) | PEER, /* another core */
	[0xa] = HIT(L3) | PEER, /* this cluster */
	[0xb] = HIT(L3) | SNOOP(HIT), /* the system cache */
	[0xc] = HIT(L3) | PEER, /* another cluster */
	[0xd] = LEVEL(NA) | REMOTE | PEER, /* another chip: its caches or its memory */
	[0xe] = HIT(LOC_RAM) | SNOOP(NONE),
} };

static const struct spe_core ampere = { {
	[0x0] = HIT(L2) | PEER,
	[0x3] = HIT(L3) | SNOOP(HIT),
	[0x5] = LEVEL(NA) | REMOTE | PEER,
	[0x7] = HIT(LOC_RAM) | SNOOP(NONE),
	[0x8] = HIT(L1) | SNOOP(NONE),
	[0x9] = HIT(L2) | SNOOP(NONE),
} };

static const struct spe_core hisilicon = { {
	[0] = HIT(L2) | PEER,
	[1] = HIT(L2) | PEER | SNOOP(HITM),
	[2] = HIT(L3) | SNOOP(HIT),
	[3] = HIT(L3) | SNOOP(HITM),
	[4] = HIT(REM_CCE1) | PEER,
	[5] = HIT(REM_CCE1) | PEER | SNOOP(HITM),
	[6] = LEVEL(REM_CCE2) | REMOTE | PEER,
	[7] = LEVEL(REM_CCE2) | REMOTE | PEER | SNOOP(HITM),
	[8] = HIT(LOC_RAM) | SNOOP(NONE),
	[9] = HIT(REM_RAM1) | REMOTE,
	[13] = HIT(IO) | SNOOP(NONE),
	[16] = HIT(L2) | SNOOP(NONE),
	[17] = HIT(L2) | SNOOP(HITM),
	[18] = HIT(L1) | SNOOP(NONE),
} };

static const struct {
	u8 implementer;
	u16 parts[16]; /* ends with 0 */
	const struct spe_core *core;
} cores[] = {
	/* Neoverse N1, N2, V1, V2 and V3. */
	{ 0x41, { 0xd0c, 0xd49, 0xd40, 0xd4f, 0xd84 }, &arm },
	/* Cortex-A78C, A715, A720, A720AE, A725, X1, X1C, X3, X4 and X925. */
	{ 0x41, { 0xd4b, 0xd4d, 0xd81, 0xd89, 0xd87, 0xd44, 0xd4c, 0xd4e, 0xd82, 0xd85 }, &arm },
	{ 0x4e, { 0x010 }, &arm }, /* NVIDIA Olympus */
	{ 0xc0, { 0xac4 }, &ampere }, /* AmpereOne AC04 */
	{ 0x48, { 0xd06 }, &hisilicon }, /* HIP12 */
};

const struct spe_core *spe_find_core(u64 midr)
{
	const u8 implementer = midr >> 24;
	const u16 part = midr >> 4 & 0xfff;

	for (size_t i = 0; i < ARRAY_SIZE(cores); i++)
		for (const u16 *listed = cores[i].parts; *listed; listed++)
			if (cores[i].implementer == implementer && *listed == part)
				return cores[i].core;
	return NULL;
}

/* Bits of the events packet, which mean the same on every core. */
#define EVENT_REMOTE (1U << 10)
#define EVENT_MODIFIED (1U << 21)
#define EVENT_RECENTLY_FETCHED (1U << 22)
#define EVENT_SNOOPED (1U << 23)

static const struct cache {
	u32 access;
	u32 miss;
	u64 level;
} caches[] = {
	{ 1U << 2, 1U << 3, LEVEL(L1) },
	{ 1U << 19, 1U << 20, LEVEL(L2) },
	{ 1U << 8, 1U << 9, LEVEL(L3) },
};

/* The outermost cache that the operation reached. */
static u64 last_level(u64 events)
{
	for (int i = ARRAY_SIZE(caches) - 1; i >= 0; i--)
		if (events & (caches[i].access | caches[i].miss))
			return caches[i].level |
			       (events & caches[i].miss ? LEVEL(MISS) : LEVEL(HIT));
	return LEVEL(NA);
}

/* The innermost cache that had the data. */
static u64 load_level(u64 events)
{
	for (size_t i = 0; i < ARRAY_SIZE(caches); i++) {
		if (events & caches[i].access && !(events & caches[i].miss))
			return caches[i].level | LEVEL(HIT);
		if (events & EVENT_RECENTLY_FETCHED)
			return HIT(LFB);
	}
	return last_level(events);
}

static u64 load_source(const struct spe_core *core, const struct spe_record *record)
{
	union perf_mem_data_src src = {};

	if (core && record->has_source && record->source < NR_SOURCES)
		src.val = core->sources[record->source];
	if (!src.mem_lvl)
		src.val |= load_level(record->events);
	if (!src.mem_snoop && record->events & EVENT_SNOOPED)
		src.val |= record->events & EVENT_MODIFIED ? SNOOP(HITM) : SNOOP(HIT);
	return record->events & EVENT_REMOTE ? src.val | REMOTE : src.val;
}

u64 spe_data_src(const struct spe_core *core, const struct spe_record *record)
{
	const u64 lock = record->atomic ? PERF_MEM_S(LOCK, LOCKED) : 0;

	if (record->op == SPE_OP_LOAD)
		return PERF_MEM_S(OP, LOAD) | lock | load_source(core, record);
	if (record->op == SPE_OP_STORE)
		return PERF_MEM_S(OP, STORE) | lock |
		       (core ? LEVEL(NA) : last_level(record->events));
	return PERF_MEM_S(OP, NA);
}

void spe_explain(u64 midr, struct profile *profile)
{
	const struct spe_core *core = spe_find_core(midr);

	if (!core)
		profile_note(
			profile, NOTE_BLIND,
			"The SPE data sources of this core (MIDR %#llx) are unknown: contention "
			"shows only if it reports snooped loads as events.",
			midr);
	else
		profile_note(profile, NOTE_SOURCE,
			     "A peer load came from another core's cache, where the line may have "
			     "been clean.%s",
			     core == &arm ? " A remote one may be from another chip's memory." :
					    "");
}
