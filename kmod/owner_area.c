// SPDX-License-Identifier: GPL-2.0
/* Memory with a mapping of its own: the image, modules, vmalloc areas and stacks. */
#include <linux/kallsyms.h>
#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

#include "owner_private.h"

/* Pages to look at in search of an area's ends: each way, and in an epoch. */
#define MAX_AREA_STEPS 4096
#define MAX_EPOCH_STEPS 32768

/* The kernel exports no bounds for its image. */
bool kc2c_in_image(unsigned long addr, u64 phys)
{
#if defined(CONFIG_X86_64)
	return addr >= __START_KERNEL_map && addr < MODULES_VADDR;
#elif defined(CONFIG_ARM64)
	return phys && addr - phys == kimage_voffset;
#else
	/* It lies in the linear map, among other memory that was reserved at boot. */
	const struct page *page = phys ? pfn_to_online_page(PHYS_PFN(phys)) : NULL;
	char symbol[KSYM_SYMBOL_LEN];

	if (!page || !PageReserved(page))
		return false;
	sprint_symbol_no_offset(symbol, addr);
	return symbol[0] != '0';
#endif
}

/* The head of the list of modules is private, but this module is on the list. */
static bool in_any_module(bool (*holds)(const struct module *mod, unsigned long addr),
			  unsigned long addr)
{
	struct module *mod = THIS_MODULE, *self;
	bool found;

	rcu_read_lock();
	found = holds(mod, addr);
	list_for_each_entry_rcu(mod, &THIS_MODULE->list, list) {
		if (found)
			break;
		/* This skips the head, and modules that are not yet formed. */
		if (kc2c_peek(self, mod, offsetof(struct module, mkobj.mod)) && self == mod)
			found = holds(mod, addr);
	}
	rcu_read_unlock();
	return found;
}

static bool module_holds(const struct module *mod, unsigned long addr)
{
	/* Its init sections may be going, but those do not count. */
	return data_race(within_module_core(addr, mod));
}

static bool module_percpu_holds(const struct module *mod, unsigned long pointer)
{
#ifdef CONFIG_SMP
	return pointer - (__force unsigned long)mod->percpu < mod->percpu_size;
#else
	return false;
#endif
}

bool kc2c_in_module_percpu(unsigned long pointer)
{
	return in_any_module(module_percpu_holds, pointer);
}

void kc2c_areas_refresh(struct kc2c_areas *areas)
{
	const u64 now = ktime_get_ns();

	areas->nr_found = 0;
	areas->steps_left = MAX_EPOCH_STEPS;
	areas->stacks_listed = false;

	/* The epoch that just ended began before the last refresh, but after the one before. */
	areas->time_floor = areas->refreshed[1] ?: areas->refreshed[0] ?: now;
	areas->refreshed[1] = areas->refreshed[0];
	areas->refreshed[0] = now;
}

/* A stack is reused at once, so only a task that is older than the epoch is sure of its own. */
static void list_stacks(struct kc2c_areas *areas)
{
	struct task_struct *leader, *task;

	areas->stacks.len = 0;
	rcu_read_lock();
	for_each_process_thread(leader, task) {
		const struct kc2c_range range = { .id = READ_ONCE(task->pid) };

		if (READ_ONCE(task->start_time) < areas->time_floor)
			kc2c_ranges_add(&areas->stacks, range, KC2C_OWNER_STACK,
					(unsigned long)READ_ONCE(task->stack), THREAD_SIZE);
	}
	rcu_read_unlock();
	kc2c_ranges_sort(&areas->stacks);
	areas->stacks_listed = true;
}

/* For an access to the stack of another task, such as a waiter's. */
u32 kc2c_stack_identify(struct kc2c_owners *owners, struct kc2c_query *query)
{
	const struct kc2c_range *range;
	u32 index;

	if (!owners->areas.stacks_listed)
		list_stacks(&owners->areas);
	range = kc2c_ranges_find(&owners->areas.stacks, query->addr);
	if (!range)
		return 0;

	index = kc2c_owner_find(owners, KC2C_OWNER_STACK, range->id);
	if (!index) {
		if (!kc2c_owner_add(owners, KC2C_OWNER_STACK, range->id, &index))
			return 0;
		owners->table[index].id = range->id;
		owners->table[index].size = THREAD_SIZE;
	}
	query->offset = query->addr - range->start;
	return index;
}

static const struct page *page_at(unsigned long addr)
{
	return is_vmalloc_addr((void *)addr) ? vmalloc_to_page((void *)addr) : NULL;
}

/* Moves @page by @step while the next page is mapped. Returns whether it met the end. */
static bool walk_to_guard(struct kc2c_areas *areas, unsigned long *page, long step)
{
	for (u32 i = 0; i < MAX_AREA_STEPS && areas->steps_left; i++, areas->steps_left--) {
		if (!page_at(*page + step))
			return true;
		*page += step;
	}
	return false;
}

/* No lookup of areas is exported, but there is an unmapped guard page between any two. */
static void measure_area(struct kc2c_areas *areas, struct kc2c_area *area)
{
	unsigned long last = area->start;

	area->whole = walk_to_guard(areas, &area->start, -PAGE_SIZE);
	area->whole &= walk_to_guard(areas, &last, PAGE_SIZE);
	area->end = last + PAGE_SIZE;
}

static const struct kc2c_area *find_area(struct kc2c_areas *areas, unsigned long addr)
{
	struct kc2c_area *area;

	for (u32 i = 0; i < min_t(u32, areas->nr_found, KC2C_RECENT_AREAS); i++)
		if (addr >= areas->recent[i].start && addr < areas->recent[i].end)
			return &areas->recent[i];

	area = &areas->recent[areas->nr_found++ % KC2C_RECENT_AREAS];
	*area = (struct kc2c_area){ .start = addr & PAGE_MASK };
	area->end = area->start + PAGE_SIZE;
	if (in_any_module(module_holds, addr)) {
		area->kind = KC2C_OWNER_MODULE;
	} else if (is_vmalloc_addr((void *)addr)) {
		area->kind = KC2C_OWNER_VMALLOC;
		if (page_at(addr))
			measure_area(areas, area);
	}
	return area;
}

u32 kc2c_area_identify(struct kc2c_owners *owners, struct kc2c_query *query)
{
	const struct kc2c_area *area = find_area(&owners->areas, query->addr);
	const unsigned long size = area->end - area->start;
	const struct page *page;
	u32 index;

	if (area->kind == KC2C_OWNER_UNKNOWN)
		return 0;

	/* If the address has another page by now, the bounds are those of another area. */
	page = area->whole ? page_at(query->addr) : NULL;
	if (!page || !query->phys || page != pfn_to_online_page(PHYS_PFN(query->phys)))
		return kc2c_owner_sized(owners, area->kind, 0);

	if (IS_ENABLED(CONFIG_VMAP_STACK) && size == THREAD_SIZE) {
		index = kc2c_stack_identify(owners, query);
		if (index)
			return index;
	}
	query->offset = query->addr - area->start;
	return kc2c_owner_sized(owners, KC2C_OWNER_VMALLOC, size);
}
