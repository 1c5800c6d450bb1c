/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From perf's data source to a kind: see enum kc2c_class.
 *
 * The rules are those of perf c2c in Linux 7.3, so that the two tools agree on
 * the same samples. Like it they read mem_lvl and not mem_lvl_num, and so keep
 * its quirks: a remote HITM on Skylake also counts as remote DRAM, and AMD's
 * HITM before Zen 3 counts as both local and remote.
 */
#ifndef KC2C_CLASSIFY_H
#define KC2C_CLASSIFY_H

#include <linux/perf_event.h>

#include <kc2c/port.h>

static inline u32 kc2c_kind_if(u64 condition, enum kc2c_class class)
{
	return condition ? KC2C_KIND(class) : 0;
}

static inline u32 kc2c_classify_hit(union perf_mem_data_src src, bool remote)
{
	const u32 lvl = src.mem_lvl;
	u32 kind = 0;

	if (lvl & (PERF_MEM_LVL_L2 | PERF_MEM_LVL_L3)) {
		if (src.mem_snoop & PERF_MEM_SNOOP_HITM)
			kind |= KC2C_KIND(KC2C_LOCAL_HITM);
		else
			kind |= kc2c_kind_if(lvl & PERF_MEM_LVL_L2, KC2C_LOAD_L2) |
				kc2c_kind_if(lvl & PERF_MEM_LVL_L3, KC2C_LOAD_LLC);
		kind |= kc2c_kind_if(src.mem_snoopx & PERF_MEM_SNOOPX_PEER, KC2C_LOCAL_PEER);
	}

	remote |= lvl & (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2);
	if (remote || lvl & PERF_MEM_LVL_LOC_RAM)
		kind |= kc2c_kind_if(lvl & PERF_MEM_LVL_LOC_RAM, KC2C_LOAD_LOCAL_DRAM) |
			kc2c_kind_if(remote, KC2C_LOAD_REMOTE_DRAM) |
			KC2C_KIND(src.mem_snoop & PERF_MEM_SNOOP_HIT ? KC2C_LOAD_SHARED :
								       KC2C_LOAD_EXCLUSIVE);

	if (unlikely(lvl & (PERF_MEM_LVL_UNC | PERF_MEM_LVL_IO)))
		kind |= kc2c_kind_if(lvl & PERF_MEM_LVL_UNC, KC2C_LOAD_UNCACHED) |
			kc2c_kind_if(lvl & PERF_MEM_LVL_IO, KC2C_LOAD_IO);

	return kind | kc2c_kind_if(lvl & PERF_MEM_LVL_LFB, KC2C_LOAD_LFB) |
	       kc2c_kind_if(lvl & PERF_MEM_LVL_L1, KC2C_LOAD_L1);
}

static inline u32 kc2c_classify_load(union perf_mem_data_src src)
{
	/* POWER sets mem_remote for another core of the same node too, with hops. */
	const bool remote = src.mem_remote && !src.mem_hops;
	u32 kind = kc2c_kind_if(src.mem_lvl & PERF_MEM_LVL_MISS, KC2C_LOAD_MISS);

	if (src.mem_lvl & PERF_MEM_LVL_HIT)
		kind |= kc2c_classify_hit(src, remote);
	if (!remote && !(src.mem_lvl & (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)))
		return kind;

	if (src.mem_snoop & PERF_MEM_SNOOP_HIT)
		return kind | KC2C_KIND(KC2C_LOAD_REMOTE_HIT);
	if (src.mem_snoop & PERF_MEM_SNOOP_HITM)
		return kind | KC2C_KIND(KC2C_REMOTE_HITM);
	if (src.mem_snoopx & PERF_MEM_SNOOPX_PEER)
		return kind | KC2C_KIND(KC2C_LOAD_REMOTE_HIT) | KC2C_KIND(KC2C_REMOTE_PEER);
	return kind;
}

static inline u32 kc2c_classify_store(union perf_mem_data_src src)
{
	const u32 lvl = src.mem_lvl;
	u32 kind = kc2c_kind_if(lvl & PERF_MEM_LVL_NA, KC2C_STORE_NO_LEVEL);

	if (lvl & PERF_MEM_LVL_HIT)
		kind |= kc2c_kind_if(lvl & PERF_MEM_LVL_UNC, KC2C_STORE_UNCACHED) |
			kc2c_kind_if(lvl & PERF_MEM_LVL_L1, KC2C_STORE_L1_HIT);
	if (lvl & PERF_MEM_LVL_MISS)
		kind |= kc2c_kind_if(lvl & PERF_MEM_LVL_L1, KC2C_STORE_L1_MISS);
	return kind;
}

/* Returns 0 for anything but a load or a store. */
static inline u32 kc2c_classify(u64 data_src, bool has_address)
{
	const union perf_mem_data_src src = { .val = data_src };
	u32 kind;

	if (src.mem_op & PERF_MEM_OP_LOAD)
		kind = KC2C_KIND(KC2C_LOAD) |
		       (has_address ? kc2c_classify_load(src) : KC2C_KIND(KC2C_LOAD_NO_ADDRESS));
	else if (src.mem_op & PERF_MEM_OP_STORE)
		kind = KC2C_KIND(KC2C_STORE) |
		       (has_address ? kc2c_classify_store(src) : KC2C_KIND(KC2C_STORE_NO_ADDRESS));
	else
		return 0;

	return kind | kc2c_kind_if(src.mem_lock & PERF_MEM_LOCK_LOCKED, KC2C_LOCKED) |
	       kc2c_kind_if(src.mem_blk & PERF_MEM_BLK_DATA, KC2C_BLOCKED_DATA) |
	       kc2c_kind_if(src.mem_blk & PERF_MEM_BLK_ADDR, KC2C_BLOCKED_ADDRESS);
}

static inline enum kc2c_tier kc2c_tier_of(u32 kind)
{
	return kind & KC2C_KIND_CONTENDED ? KC2C_CONTENDED : KC2C_PLAIN;
}

/* Adds @n to the count of each class in @kind. */
static inline void kc2c_count_kind(u64 counts[KC2C_NR_CLASSES], u32 kind, u64 n)
{
	for (; kind; kind &= kind - 1)
		counts[__ffs(kind)] += n;
}

static inline void kc2c_count_totals(struct kc2c_stats *stats, u32 kind, u32 n)
{
	kc2c_count_kind(stats->counts, kind, n);
	if (kc2c_tier_of(kind) == KC2C_CONTENDED)
		stats->contended += n;
}

#endif
