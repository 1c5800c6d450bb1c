/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Naming the memory behind a sample, without ever naming its next user.
 *
 * The collector sees a sample up to an epoch after it was taken, and memory may
 * change hands in between. So each name rests on one of two proofs:
 *
 * - The handler read it. A tag says what the page was used for, with a
 *   fingerprint of its slab cache or file. The collector may look the name up
 *   later, but accepts it only if the fingerprint is the same.
 *
 * - The object was born before the sample and is alive after it. Nodes live for
 *   ever, tasks have a start time, and cgroups have serial numbers that a tag
 *   can be compared with.
 *
 * Whatever has neither proof gets a vaguer name. Apart from the part that the
 * handler reads, all state belongs to the collector and needs no lock.
 */
#ifndef KC2C_OWNER_PRIVATE_H
#define KC2C_OWNER_PRIVATE_H

#include <linux/cache.h>

#include <kc2c/port.h>

#include "owner.h"
#include "peek.h"

struct cgroup_subsys_state;

#define KC2C_TAG_INDEX_BITS 8
#define KC2C_TAG_CLOCK_BITS 12
#define KC2C_TAG_PRINT_BITS 38

union kc2c_tag {
	u64 word;
	struct {
		u64 kind : 6;
		u64 index : KC2C_TAG_INDEX_BITS; /* of the page in its slab or folio */
		u64 clock : KC2C_TAG_CLOCK_BITS; /* no css up to this serial is younger */
		u64 print : KC2C_TAG_PRINT_BITS;
	};
};

/* A sampled address, on its way to an owner. */
struct kc2c_query {
	unsigned long addr;
	u64 phys;
	union kc2c_tag tag;
	u32 offset; /* the answer, along with the owner */
};

/* Where an object lies that was found by walking the kernel's own lists. */
struct kc2c_range {
	unsigned long start;
	u64 id; /* the serial number of a css, or a pid */
	void *holder; /* its css or zone */
	u32 size;
	u16 kind;
	u16 place; /* a node, or the CPU of a run queue */
};

struct kc2c_ranges {
	struct kc2c_range *items;
	u32 len;
	u32 capacity;
	bool overflowed;
};

/* A css on which a reference is held. */
struct kc2c_pin {
	struct cgroup_subsys_state *css;
	bool dying;
};

struct kc2c_cgroups {
	struct kc2c_pin *pins;
	struct kc2c_pin *old_pins;
	u32 nr_pins;
	u32 capacity;
	u64 clock_floor; /* no tag of this epoch has an earlier clock */
	u64 last_clock;
};

struct kc2c_unit {
	unsigned long offset;
	u32 cpu;
};

/* The per-CPU areas. Addresses are those of per-CPU pointers, before a CPU's offset is added. */
struct kc2c_percpu {
	struct kc2c_unit *units; /* by address */
	u32 nr_units;
	unsigned long unit_size;
	unsigned long start;
	unsigned long static_end;
	unsigned long first_chunk_end;
};

struct kc2c_area {
	unsigned long start;
	unsigned long end;
	u16 kind;
	bool whole; /* else it may go on beyond these bounds */
};

#define KC2C_RECENT_AREAS 32

/* What has been found out about mapped memory in this epoch. */
struct kc2c_areas {
	struct kc2c_area recent[KC2C_RECENT_AREAS];
	u32 nr_found;
	u32 steps_left;
	struct kc2c_ranges stacks;
	bool stacks_listed;
	u64 time_floor; /* no sample of this epoch is older */
	u64 refreshed[2];
};

struct kc2c_owners {
	/* The handler reads these two, and they change only when a cgroup appears. */
	struct kc2c_offsets offsets;
	u64 clock;

	struct kc2c_owner *table ____cacheline_aligned;
	u64 *keys; /* of the table's entries */
	u32 *slots; /* a hash of the keys, at most half full */
	u32 count;
	u32 capacity;
	u32 slot_bits;

	struct kc2c_ranges ranges;
	struct kc2c_ranges percpu_ranges;
	u64 ranges_print;
	struct kc2c_cgroups cgroups;
	struct kc2c_percpu percpu;
	struct kc2c_areas areas;
};

/* owner_table.c */
int kc2c_owner_table_init(struct kc2c_owners *owners, size_t bytes);
void kc2c_owner_table_free(struct kc2c_owners *owners);
u32 kc2c_owner_find(const struct kc2c_owners *owners, u16 kind, u64 key);
struct kc2c_owner *kc2c_owner_add(struct kc2c_owners *owners, u16 kind, u64 key, u32 *index);
u32 kc2c_owner_sized(struct kc2c_owners *owners, u16 kind, u64 size);

/* owner_range.c */
int kc2c_ranges_init(struct kc2c_ranges *ranges, size_t bytes);
void kc2c_ranges_add(struct kc2c_ranges *ranges, struct kc2c_range range, u16 kind,
		     unsigned long start, size_t size);
void kc2c_ranges_sort(struct kc2c_ranges *ranges);
const struct kc2c_range *kc2c_ranges_find(const struct kc2c_ranges *ranges, unsigned long addr);
u32 kc2c_range_identify(struct kc2c_owners *owners, struct kc2c_query *query,
			const struct kc2c_ranges *ranges, unsigned long addr, u16 cpu);

/* owner_page.c */
bool kc2c_slab_offsets_hold(const struct kc2c_offsets *offsets);
u32 kc2c_page_identify(struct kc2c_owners *owners, struct kc2c_query *query);

/* owner_node.c */
u64 kc2c_nodes_print(void);
void kc2c_nodes_list(struct kc2c_owners *owners);
void kc2c_node_describe(const struct kc2c_range *range, struct kc2c_owner *owner);
u32 kc2c_node_bias(const struct kc2c_range *range);

/* owner_cgroup.c */
int kc2c_cgroups_init(struct kc2c_cgroups *cgroups, size_t bytes);
void kc2c_cgroups_unpin(struct kc2c_cgroups *cgroups);
u64 kc2c_cgroups_pin(struct kc2c_owners *owners);
void kc2c_cgroups_list(struct kc2c_owners *owners);
u64 kc2c_cgroups_clock(const struct kc2c_owners *owners);
bool kc2c_cgroup_predates(const struct kc2c_cgroups *cgroups, const struct kc2c_range *range,
			  union kc2c_tag tag);
void kc2c_cgroup_describe(const struct kc2c_range *range, struct kc2c_owner *owner);

/* owner_percpu.c */
int kc2c_percpu_init(struct kc2c_percpu *percpu, const struct kc2c_extent *area);
u32 kc2c_percpu_identify(struct kc2c_owners *owners, struct kc2c_query *query);

/* owner_area.c */
bool kc2c_in_image(unsigned long addr, u64 phys);
bool kc2c_in_module_percpu(unsigned long pointer);
void kc2c_areas_refresh(struct kc2c_areas *areas);
u32 kc2c_stack_identify(struct kc2c_owners *owners, struct kc2c_query *query);
u32 kc2c_area_identify(struct kc2c_owners *owners, struct kc2c_query *query);

#endif
