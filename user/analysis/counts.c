// SPDX-License-Identifier: GPL-2.0
#include "analysis/counts.h"

const struct wording class_names[KC2C_NR_CLASSES] = {
	[KC2C_LOAD] = { "loads", "loads" },
	[KC2C_STORE] = { "stores", "stores" },
	[KC2C_LOCKED] = { "locked", "locked operations" },
	[KC2C_LOCAL_HITM] = { "local_hitm", "local HITM" },
	[KC2C_REMOTE_HITM] = { "remote_hitm", "remote HITM" },
	[KC2C_LOCAL_PEER] = { "local_peer", "local peer loads" },
	[KC2C_REMOTE_PEER] = { "remote_peer", "remote peer loads" },
	[KC2C_INFERRED] = { "inferred", "inferred points" },
	[KC2C_LOAD_LFB] = { "load_lfb", "loads from a fill buffer" },
	[KC2C_LOAD_L1] = { "load_l1", "loads from L1" },
	[KC2C_LOAD_L2] = { "load_l2", "loads from L2" },
	[KC2C_LOAD_LLC] = { "load_llc", "loads from the last-level cache" },
	[KC2C_LOAD_REMOTE_HIT] = { "load_remote_hit", "loads from a remote cache" },
	[KC2C_LOAD_LOCAL_DRAM] = { "load_local_dram", "loads from local DRAM" },
	[KC2C_LOAD_REMOTE_DRAM] = { "load_remote_dram", "loads from remote DRAM" },
	[KC2C_LOAD_SHARED] = { "load_shared", "DRAM loads, MESI shared" },
	[KC2C_LOAD_EXCLUSIVE] = { "load_exclusive", "DRAM loads, MESI exclusive" },
	[KC2C_LOAD_MISS] = { "load_miss", "loads that missed" },
	[KC2C_LOAD_UNCACHED] = { "load_uncached", "uncached loads" },
	[KC2C_LOAD_IO] = { "load_io", "I/O loads" },
	[KC2C_LOAD_NO_ADDRESS] = { "load_no_address", "loads with no address" },
	[KC2C_STORE_L1_HIT] = { "store_l1_hit", "stores that hit L1" },
	[KC2C_STORE_L1_MISS] = { "store_l1_miss", "stores that missed L1" },
	[KC2C_STORE_NO_LEVEL] = { "store_no_level", "stores with no level" },
	[KC2C_STORE_UNCACHED] = { "store_uncached", "uncached stores" },
	[KC2C_STORE_NO_ADDRESS] = { "store_no_address", "stores with no address" },
	[KC2C_BLOCKED_DATA] = { "blocked_data", "blocked by data" },
	[KC2C_BLOCKED_ADDRESS] = { "blocked_address", "blocked by an address" },
};

const struct wording discard_names[KC2C_NR_DISCARDS] = {
	[KC2C_FILTER_NOT_MEMORY] = { "not_memory", "not a load or a store" },
	[KC2C_FILTER_MODE] = { "mode", "in the other CPU mode" },
	[KC2C_FILTER_TASK] = { "task", "of another task" },
	[KC2C_FILTER_LATENCY] = { "latency", "below the least latency" },
	[KC2C_FILTER_OWN] = { "own", "kc2c reading its own tables" },
	[KC2C_DROP_NO_ADDRESS] = { "no_address", "with no address" },
	[KC2C_DROP_NESTED] = { "nested", "inside another sample" },
	[KC2C_DROP_TABLE_FULL] = { "table_full", "for lack of room" },
	[KC2C_DROP_SOURCE] = { "source", "lost by the source" },
	[KC2C_DROP_INVALID] = { "invalid", "invalid" },
};

#define ALL_KINDS (KC2C_KIND(KC2C_NR_CLASSES) - 1)

static u64 sum_classes(const u64 *of, u32 kinds)
{
	u64 sum = 0;

	for (; kinds; kinds &= kinds - 1)
		sum += of[__ffs(kinds)];
	return sum;
}

u64 line_contended(const struct line *line, enum display display)
{
	if (display == DISPLAY_ALL)
		return line->base.samples[KC2C_CONTENDED];
	return sum_classes(line->base.counts, display_kinds(display));
}

static void add_latency(struct counts *counts, enum latency_kind kind, const struct site *site)
{
	counts->latency[kind].cycles += site->latency;
	counts->latency[kind].samples += site->count;
}

void counts_add_site(struct counts *counts, const struct site *site, enum display display)
{
	const u64 contended = site_contended(site, display);

	counts->samples += site->count;
	counts->contended += contended;
	counts->writes += site_writes(site);
	for (u32 kinds = site->kind & ALL_KINDS; kinds; kinds &= kinds - 1)
		counts->of[__ffs(kinds)] += site->count;

	if (!site->latency || !(site->kind & KC2C_KIND(KC2C_LOAD)))
		return;
	if (contended)
		add_latency(counts, LATENCY_CONTENDED, site);
	if (!(site->kind & KC2C_KIND_CONTENDED))
		add_latency(counts, LATENCY_LOAD, site);
	for (u32 i = KC2C_LOCAL_HITM; i <= KC2C_REMOTE_PEER; i++)
		if (site->kind & KC2C_KIND(i))
			add_latency(counts, LATENCY_LOCAL_HITM + i - KC2C_LOCAL_HITM, site);
}

static u64 excess(u64 whole, u64 part)
{
	return whole > part ? whole - part : 0;
}

/* Sums cannot tell a locked store from a locked load, so this is the least they allow. */
static u64 least_writes(const u64 *of)
{
	return max(of[KC2C_STORE], of[KC2C_LOCKED]);
}

void counts_add_other(struct counts *counts, const struct profile *profile, const struct line *line,
		      enum display display)
{
	const u64 *samples = line->base.samples;
	struct counts sites = {}, other = {};

	line_for_each_site(site, profile, line)
		counts_add_site(&sites, site, display);

	other.samples = excess(samples[KC2C_PLAIN] + samples[KC2C_CONTENDED], sites.samples);
	other.contended = excess(line_contended(line, display), sites.contended);
	for (u32 i = 0; i < KC2C_NR_CLASSES; i++)
		other.of[i] = excess(line->base.counts[i], sites.of[i]);
	other.writes = least_writes(other.of);
	counts_add(counts, &other);
}

void counts_add(struct counts *counts, const struct counts *more)
{
	counts->samples += more->samples;
	counts->contended += more->contended;
	counts->writes += more->writes;
	for (u32 i = 0; i < KC2C_NR_CLASSES; i++)
		counts->of[i] += more->of[i];
	for (u32 i = 0; i < NR_LATENCIES; i++) {
		counts->latency[i].cycles += more->latency[i].cycles;
		counts->latency[i].samples += more->latency[i].samples;
	}
}

void counts_of_stats(struct counts *counts, const struct kc2c_stats *stats, enum display display)
{
	*counts = (struct counts){
		.samples = stats->seen,
		.contended = stats->contended,
		.writes = least_writes(stats->counts),
	};
	memcpy(counts->of, stats->counts, sizeof(counts->of));
	if (display != DISPLAY_ALL)
		counts->contended = sum_classes(counts->of, display_kinds(display));
}

u64 counts_remote(const struct counts *counts, enum display display)
{
	const u32 remote = KC2C_KIND(KC2C_REMOTE_HITM) | KC2C_KIND(KC2C_REMOTE_PEER);

	return sum_classes(counts->of, remote & display_kinds(display));
}

u64 counts_llc_misses(const struct counts *counts)
{
	return sum_classes(counts->of, KIND_LLC_MISS);
}

u64 counts_latency(const struct counts *counts, enum latency_kind kind)
{
	const u64 samples = counts->latency[kind].samples;

	return samples ? (counts->latency[kind].cycles + samples / 2) / samples : 0;
}
