// SPDX-License-Identifier: GPL-2.0
/*
 * Cgroups, the states of their controllers, and the parts that those point to.
 *
 * Each refresh takes a reference on every css, and holds it until the next.
 * So whatever is listed can be read until then, and a cgroup that is removed
 * during an epoch still gets the samples of that epoch.
 */
#include <linux/cgroup.h>
#include <linux/memcontrol.h>
#include <linux/psi_types.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "owner_private.h"

#ifdef CONFIG_CGROUPS

#define MAX_PINS (1U << 16)

static_assert(CGROUP_SUBSYS_COUNT <= KC2C_MAX_CONTROLLERS);

int kc2c_cgroups_init(struct kc2c_cgroups *cgroups, size_t bytes)
{
	cgroups->capacity = clamp_t(size_t, bytes / 2 / sizeof(*cgroups->pins), 1, MAX_PINS);
	cgroups->pins = kvmalloc_array(cgroups->capacity, sizeof(*cgroups->pins), GFP_KERNEL);
	cgroups->old_pins = kvmalloc_array(cgroups->capacity, sizeof(*cgroups->pins), GFP_KERNEL);
	return cgroups->pins && cgroups->old_pins ? 0 : -ENOMEM;
}

static void unpin(const struct kc2c_pin *pins, u32 nr_pins, bool dying)
{
	for (u32 i = 0; i < nr_pins; i++)
		if (pins[i].dying == dying)
			css_put(pins[i].css);
}

void kc2c_cgroups_unpin(struct kc2c_cgroups *cgroups)
{
	unpin(cgroups->pins, cgroups->nr_pins, true);
	unpin(cgroups->pins, cgroups->nr_pins, false);
	cgroups->nr_pins = 0;
}

static void pin_tree(struct kc2c_owners *owners, struct cgroup_subsys_state *root)
{
	struct kc2c_cgroups *cgroups = &owners->cgroups;
	struct cgroup_subsys_state *css;

	css_for_each_descendant_pre(css, root) {
		const unsigned int flags = READ_ONCE(css->flags);
		const bool dying = !(flags & CSS_NO_REF) && percpu_ref_is_dying(&css->refcnt);

		/* One that fails to come online is freed whoever holds a reference. */
		if (!(flags & CSS_ONLINE) && !dying)
			continue;
		if (cgroups->nr_pins == cgroups->capacity) {
			owners->table[0].flags |= KC2C_OWNER_F_FULL;
			return;
		}
		if (css_tryget(css))
			cgroups->pins[cgroups->nr_pins++] = (struct kc2c_pin){ css, dying };
	}
}

static void pin_trees(struct kc2c_owners *owners)
{
	struct css_set *roots;

	rcu_read_lock();
	roots = task_css_set(&init_task);
	for (int ssid = 0; ssid < CGROUP_SUBSYS_COUNT; ssid++)
		pin_tree(owners, roots->subsys[ssid]);
	pin_tree(owners, &cgrp_dfl_root.cgrp.self);
	rcu_read_unlock();
}

/* Moves the references on to the csses of today, and returns a fingerprint of those. */
u64 kc2c_cgroups_pin(struct kc2c_owners *owners)
{
	struct kc2c_cgroups *cgroups = &owners->cgroups;
	const u32 nr_old = cgroups->nr_pins;
	u64 clock = owners->clock;
	u64 print = 0;

	/* Those that were dying go first, or else each reference would secure the next. */
	swap(cgroups->pins, cgroups->old_pins);
	cgroups->nr_pins = 0;
	unpin(cgroups->old_pins, nr_old, true);
	pin_trees(owners);
	unpin(cgroups->old_pins, nr_old, false);

	for (u32 i = 0; i < cgroups->nr_pins; i++) {
		print = kc2c_hash(print, cgroups->pins[i].css->serial_nr + 1);
		clock = max(clock, cgroups->pins[i].css->serial_nr);
	}

	/* The epoch that just ended began before the last refresh, but after the one before. */
	cgroups->clock_floor = cgroups->last_clock;
	cgroups->last_clock = owners->clock;
	if (clock != owners->clock)
		WRITE_ONCE(owners->clock, clock);
	return print;
}

/*
 * Any context. Serial numbers only grow, and a css gets one when its memory is
 * in place. So all csses up to the newest that is known to exist are older than
 * this sample. Those of the sampled task count too, so that a benchmark has its
 * cgroup's name from the first sample on.
 */
u64 kc2c_cgroups_clock(const struct kc2c_owners *owners)
{
	/* A css_set is freed after a grace period, and the caller cannot be preempted. */
	const struct css_set *set = rcu_dereference_raw(current->cgroups);
	u64 clock = max(READ_ONCE(owners->clock), set->dfl_cgrp->self.serial_nr);

#ifdef CONFIG_CGROUP_SCHED
	clock = max(clock, READ_ONCE(set->subsys[cpu_cgrp_id])->serial_nr);
#endif
#ifdef CONFIG_MEMCG
	clock = max(clock, READ_ONCE(set->subsys[memory_cgrp_id])->serial_nr);
#endif
	return clock;
}

/* A tag has only the low bits of its clock. If they wrapped, this errs towards "no". */
bool kc2c_cgroup_predates(const struct kc2c_cgroups *cgroups, const struct kc2c_range *range,
			  union kc2c_tag tag)
{
	const u64 ahead = (tag.clock - cgroups->clock_floor) & (BIT(KC2C_TAG_CLOCK_BITS) - 1);

	return range->id <= cgroups->clock_floor + ahead;
}

/*
 * The client says where the pointer is, and so may point at any word near
 * @holder. The word is never followed nor returned: it only gets to name
 * samples that are known to be of per-CPU memory.
 */
static void list_percpu_part(struct kc2c_owners *owners, struct kc2c_range range, u16 kind,
			     const void *holder)
{
	const struct kc2c_extent *part = &owners->offsets.parts[kind];
	unsigned long pointer;

	if (part->size && kc2c_peek(pointer, holder, part->offset))
		kc2c_ranges_add(&owners->percpu_ranges, range, kind, pointer, part->size);
}

static void list_cgroup(struct kc2c_owners *owners, struct kc2c_range range, struct cgroup *cgrp)
{
	kc2c_ranges_add(&owners->ranges, range, KC2C_OWNER_CGROUP, (unsigned long)cgrp,
			sizeof(*cgrp));
	list_percpu_part(owners, range, KC2C_OWNER_CGROUP_RSTAT_CPU, cgrp);
	list_percpu_part(owners, range, KC2C_OWNER_CGROUP_BASE_STATS_CPU, cgrp);
#ifdef CONFIG_PSI
	/* A cgroup is on its parent's list before it has this. */
	if (READ_ONCE(cgrp->psi)) {
		kc2c_ranges_add(&owners->ranges, range, KC2C_OWNER_PSI, (unsigned long)cgrp->psi,
				sizeof(struct psi_group));
		kc2c_ranges_add(&owners->percpu_ranges, range, KC2C_OWNER_PSI_CPU,
				(__force unsigned long)cgrp->psi->pcpu,
				sizeof(struct psi_group_cpu));
	}
#endif
}

#ifdef CONFIG_MEMCG
static void list_memcg(struct kc2c_owners *owners, struct kc2c_range range,
		       struct mem_cgroup *memcg)
{
	const struct kc2c_extent *parts = owners->offsets.parts;
	struct kc2c_ranges *ranges = &owners->ranges;
	int nid;

	kc2c_ranges_add(ranges, range, KC2C_OWNER_STATE, (unsigned long)memcg,
			struct_size(memcg, nodeinfo, nr_node_ids));
	kc2c_ranges_add(ranges, range, KC2C_OWNER_MEMCG_STATS, (unsigned long)memcg->vmstats,
			parts[KC2C_OWNER_MEMCG_STATS].size);
	list_percpu_part(owners, range, KC2C_OWNER_MEMCG_STATS_CPU, memcg);

	for_each_node(nid) {
		const struct mem_cgroup_per_node *node = memcg->nodeinfo[nid];

		range.place = nid;
		kc2c_ranges_add(ranges, range, KC2C_OWNER_MEMCG_NODE, (unsigned long)node,
				sizeof(*node));
		list_percpu_part(owners, range, KC2C_OWNER_LRUVEC_STATS_CPU, node);
		/* Older kernels embed these. */
		if (sizeof(node->lruvec_stats) == sizeof(void *))
			kc2c_ranges_add(ranges, range, KC2C_OWNER_LRUVEC_STATS,
					*(const unsigned long *)&node->lruvec_stats,
					parts[KC2C_OWNER_LRUVEC_STATS].size);
	}
}
#endif

#ifdef CONFIG_FAIR_GROUP_SCHED
/*
 * struct task_group is private, so the client says where its two arrays are.
 * An entry counts only if the entity in one owns the queue in the other.
 */
static void list_queues(struct kc2c_owners *owners, struct kc2c_range range, const void *group)
{
	const struct kc2c_extent *entity_part = &owners->offsets.parts[KC2C_OWNER_SCHED_ENTITY];
	const struct kc2c_extent *queue_part = &owners->offsets.parts[KC2C_OWNER_CFS_RQ];
	unsigned long entities, queues, entity, queue, owned;
	int cpu;

	if (!entity_part->size || !kc2c_peek(entities, group, entity_part->offset) ||
	    !kc2c_peek(queues, group, queue_part->offset))
		return;

	for_each_possible_cpu(cpu) {
		if (!kc2c_peek(entity, entities, cpu * sizeof(void *)) || !entity ||
		    !kc2c_peek(queue, queues, cpu * sizeof(void *)) ||
		    !kc2c_peek(owned, entity, offsetof(struct sched_entity, my_q)) ||
		    owned != queue)
			return;
		range.place = cpu;
		kc2c_ranges_add(&owners->ranges, range, KC2C_OWNER_SCHED_ENTITY, entity,
				sizeof(struct sched_entity));
		kc2c_ranges_add(&owners->ranges, range, KC2C_OWNER_CFS_RQ, queue, queue_part->size);
	}
}
#endif

static void list_state(struct kc2c_owners *owners, struct kc2c_range range,
		       struct cgroup_subsys_state *css)
{
	const struct kc2c_extent *state = &owners->offsets.states[css->ss->id];

#ifdef CONFIG_MEMCG
	if (css->ss->id == memory_cgrp_id) {
		list_memcg(owners, range, mem_cgroup_from_css(css));
		return;
	}
#endif
	if (state->size)
		kc2c_ranges_add(&owners->ranges, range, KC2C_OWNER_STATE,
				(unsigned long)css - state->offset, state->size);
	else
		kc2c_ranges_add(&owners->ranges, range, KC2C_OWNER_CSS, (unsigned long)css,
				sizeof(*css));
}

static struct kc2c_range range_of(struct cgroup_subsys_state *css)
{
	return (struct kc2c_range){ .id = css->serial_nr, .holder = css, .place = KC2C_OWNER_NONE };
}

/* Run queues come last: they are many, and the first to do without if room is short. */
static void list_all_queues(struct kc2c_owners *owners)
{
#ifdef CONFIG_FAIR_GROUP_SCHED
	for (u32 i = 0; i < owners->cgroups.nr_pins; i++) {
		struct cgroup_subsys_state *css = owners->cgroups.pins[i].css;

		/* Those of the root are a part of each CPU's struct rq. */
		if (!css->ss || css->ss->id != cpu_cgrp_id || !css->parent)
			continue;
		list_percpu_part(owners, range_of(css), KC2C_OWNER_CFS_RQ_CPU, css);
		list_queues(owners, range_of(css), css);
		cond_resched();
	}
#endif
}

void kc2c_cgroups_list(struct kc2c_owners *owners)
{
	for (u32 i = 0; i < owners->cgroups.nr_pins; i++) {
		struct cgroup_subsys_state *css = owners->cgroups.pins[i].css;

		if (css->ss)
			list_state(owners, range_of(css), css);
		else
			list_cgroup(owners, range_of(css), css->cgroup);
		list_percpu_part(owners, range_of(css), KC2C_OWNER_CSS_RSTAT_CPU, css);
		cond_resched();
	}
	list_all_queues(owners);
}

/* Keeps the end of a long path: that is where paths differ. */
static void read_path(struct cgroup *cgrp, struct kc2c_owner *owner)
{
	char *path = kzalloc(PATH_MAX, GFP_KERNEL);
	size_t len;

	if (!path)
		return;
	cgroup_path(cgrp, path, PATH_MAX);
	len = strnlen(path, PATH_MAX - 1);
	if (len < sizeof(owner->path))
		memcpy(owner->path, path, len);
	else
		scnprintf(owner->path, sizeof(owner->path), "...%s",
			  path + len - (sizeof(owner->path) - sizeof("...")));
	kfree(path);
}

void kc2c_cgroup_describe(const struct kc2c_range *range, struct kc2c_owner *owner)
{
	const struct cgroup_subsys_state *css = range->holder;

	if (range->kind == KC2C_OWNER_CFS_RQ || range->kind == KC2C_OWNER_SCHED_ENTITY)
		owner->cpu = range->place;
	else
		owner->node = range->place;
	if (css->ss)
		strscpy(owner->name, css->ss->name, sizeof(owner->name));

	/* A root css moves between hierarchies, and holds no reference on their cgroups. */
	if (css->parent) {
		owner->id = cgroup_id(css->cgroup);
		read_path(css->cgroup, owner);
	} else {
		owner->path[0] = '/';
	}
}

#else /* CONFIG_CGROUPS */

int kc2c_cgroups_init(struct kc2c_cgroups *cgroups, size_t bytes)
{
	return 0;
}

void kc2c_cgroups_unpin(struct kc2c_cgroups *cgroups)
{
}

u64 kc2c_cgroups_pin(struct kc2c_owners *owners)
{
	return 0;
}

u64 kc2c_cgroups_clock(const struct kc2c_owners *owners)
{
	return 0;
}

bool kc2c_cgroup_predates(const struct kc2c_cgroups *cgroups, const struct kc2c_range *range,
			  union kc2c_tag tag)
{
	return false;
}

void kc2c_cgroups_list(struct kc2c_owners *owners)
{
}

void kc2c_cgroup_describe(const struct kc2c_range *range, struct kc2c_owner *owner)
{
}

#endif
