// SPDX-License-Identifier: GPL-2.0
/* Nodes and zones. A pglist_data is never freed, even when its node goes offline. */
#include <linux/mm.h>
#include <linux/mmzone.h>

#include "owner_private.h"

/* Zones are objects in their own right, so the range of a node begins after them. */
#define ZONES_END offsetofend(struct pglist_data, node_zones)

static_assert(offsetof(struct pglist_data, node_zones) == 0);

/* Changes when memory hotplug gives a zone or a node new per-CPU parts. */
u64 kc2c_nodes_print(void)
{
	u64 print = 0;
	int nid;

	for_each_online_node(nid) {
		const struct pglist_data *pgdat = NODE_DATA(nid);

		print = kc2c_hash(print,
				  (__force unsigned long)READ_ONCE(pgdat->per_cpu_nodestats));
		for (int i = 0; i < MAX_NR_ZONES; i++) {
			const struct zone *zone = &pgdat->node_zones[i];

			print = kc2c_hash(print,
					  (__force unsigned long)READ_ONCE(zone->per_cpu_pageset));
		}
	}
	return print;
}

/* Returns whether it has memory. Those without share their per-CPU parts. */
static bool list_zone(struct kc2c_owners *owners, struct zone *zone, int nid)
{
	const struct kc2c_range range = { .id = zone_idx(zone), .holder = zone, .place = nid };

	kc2c_ranges_add(&owners->ranges, range, KC2C_OWNER_ZONE, (unsigned long)zone,
			sizeof(*zone));
	if (!populated_zone(zone))
		return false;
	kc2c_ranges_add(&owners->percpu_ranges, range, KC2C_OWNER_ZONE_PAGES_CPU,
			(__force unsigned long)zone->per_cpu_pageset, sizeof(struct per_cpu_pages));
	kc2c_ranges_add(&owners->percpu_ranges, range, KC2C_OWNER_ZONE_STATS_CPU,
			(__force unsigned long)zone->per_cpu_zonestats,
			sizeof(struct per_cpu_zonestat));
	return true;
}

void kc2c_nodes_list(struct kc2c_owners *owners)
{
	int nid;

	for_each_online_node(nid) {
		const struct kc2c_range range = { .place = nid };
		struct pglist_data *pgdat = NODE_DATA(nid);
		bool has_memory = false;

		for (int i = 0; i < MAX_NR_ZONES; i++)
			has_memory |= list_zone(owners, &pgdat->node_zones[i], nid);
		kc2c_ranges_add(&owners->ranges, range, KC2C_OWNER_PGDAT,
				(unsigned long)pgdat + ZONES_END, sizeof(*pgdat) - ZONES_END);
		if (has_memory)
			kc2c_ranges_add(&owners->percpu_ranges, range, KC2C_OWNER_NODE_STATS_CPU,
					(__force unsigned long)pgdat->per_cpu_nodestats,
					sizeof(struct per_cpu_nodestat));
	}
}

/* How far into its object @range begins. */
u32 kc2c_node_bias(const struct kc2c_range *range)
{
	return range->kind == KC2C_OWNER_PGDAT ? ZONES_END : 0;
}

void kc2c_node_describe(const struct kc2c_range *range, struct kc2c_owner *owner)
{
	const struct zone *zone = range->holder;

	owner->node = range->place;
	if (zone && zone->name)
		strscpy(owner->name, zone->name, sizeof(owner->name));
}
