// SPDX-License-Identifier: GPL-2.0
/*
 * Per-CPU memory. It comes in chunks, each with a unit for every CPU, and all
 * laid out alike. The first chunk holds the static variables, then those of
 * modules, then some allocations; the others lie in vmalloc space.
 */
#include <linux/kernel_stat.h>
#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#ifdef CONFIG_X86
#include <asm/desc.h>
#endif

#include "owner_private.h"

#define MAX_UNIT_SIZE SZ_16M

/* Marks the area of modules, which follows the static variables. */
static DEFINE_PER_CPU(char, landmark);

static int compare_units(const void *a, const void *b)
{
	const struct kc2c_unit *left = a, *right = b;

	return kc2c_cmp(left->offset, right->offset);
}

/* The kernel exports no bounds for its per-CPU section. Without BTF, stay well inside it. */
static void guess_static_area(struct kc2c_percpu *percpu)
{
	const unsigned long inside = (__force unsigned long)&kstat;
	const unsigned long beyond = (__force unsigned long)&landmark;

#ifdef CONFIG_X86
	/* Before 6.15 the section starts at 0; since then, with its whole pages. */
	percpu->start = inside < MAX_UNIT_SIZE ? 0 : (__force unsigned long)&gdt_page;
#else
	percpu->start = ALIGN_DOWN(inside, PAGE_SIZE);
#endif
	percpu->static_end = beyond - percpu->start < percpu->unit_size ? beyond : inside;
}

int kc2c_percpu_init(struct kc2c_percpu *percpu, const struct kc2c_extent *area)
{
	unsigned long size;
	int cpu;

	percpu->units = kvcalloc(num_possible_cpus(), sizeof(*percpu->units), GFP_KERNEL);
	if (!percpu->units)
		return -ENOMEM;
	if (!IS_ENABLED(CONFIG_SMP))
		return 0;

	for_each_possible_cpu(cpu) {
		const unsigned long copy = (unsigned long)per_cpu_ptr(&kstat, cpu);

		percpu->units[percpu->nr_units++] =
			(struct kc2c_unit){ copy - (__force unsigned long)&kstat, cpu };
	}
	kc2c_sort(percpu->units, percpu->nr_units, sizeof(*percpu->units), compare_units);

	percpu->unit_size = MAX_UNIT_SIZE;
	for (u32 i = 1; i < percpu->nr_units; i++)
		percpu->unit_size = min(percpu->unit_size,
					percpu->units[i].offset - percpu->units[i - 1].offset);

	if (area->size) {
		percpu->start = (__force unsigned long)&kstat - area->offset;
		percpu->static_end = percpu->start + L1_CACHE_ALIGN(area->size);
	} else {
		guess_static_area(percpu);
	}

	/* The rest of a unit of the first chunk went back to the page allocator. */
	size = percpu->static_end - percpu->start + PERCPU_DYNAMIC_RESERVE;
	if (area->size)
		size = PAGE_ALIGN(size + PERCPU_MODULE_RESERVE);
	percpu->first_chunk_end = percpu->start + min(size, percpu->unit_size);
	return 0;
}

/* The unit that lies @distance bytes into a chunk, if no more than @size of it are in use. */
static const struct kc2c_unit *unit_at(const struct kc2c_percpu *percpu, unsigned long distance,
				       unsigned long size)
{
	const struct kc2c_unit *units = percpu->units;
	u32 low = 0, high = percpu->nr_units;

	while (high - low > 1) {
		const u32 middle = low + (high - low) / 2;

		if (units[middle].offset - units[0].offset <= distance)
			low = middle;
		else
			high = middle;
	}
	return distance - (units[low].offset - units[0].offset) < size ? &units[low] : NULL;
}

static const struct kc2c_unit *unit_in_chunk(const struct kc2c_owners *owners, unsigned long chunk,
					     unsigned long addr)
{
	unsigned long base;

	if (!kc2c_is_kernel(chunk) || !kc2c_peek(base, chunk, owners->offsets.chunk_base_addr) ||
	    !PAGE_ALIGNED(base) || !is_vmalloc_addr((void *)base))
		return NULL;
	return unit_at(&owners->percpu, addr - base, owners->percpu.unit_size);
}

/* A page of a later chunk points to that chunk, by one of two words as the version has it. */
static const struct kc2c_unit *unit_in_later_chunk(const struct kc2c_owners *owners,
						   const struct kc2c_query *query)
{
	const struct page *page;
	unsigned long index, private;

	if (!owners->offsets.chunk_base_addr || !query->phys ||
	    !is_vmalloc_addr((void *)query->addr))
		return NULL;
	page = pfn_to_online_page(PHYS_PFN(query->phys));
	if (!page || !kc2c_peek(index, page, offsetof(struct folio, index)) ||
	    !kc2c_peek(private, page, offsetof(struct page, private)))
		return NULL;
	return unit_in_chunk(owners, index, query->addr) ?:
		       unit_in_chunk(owners, private, query->addr);
}

static u32 owner_of_unit(struct kc2c_owners *owners, u16 kind, const struct kc2c_unit *unit)
{
	u32 index = kc2c_owner_find(owners, kind, unit->cpu);

	if (!index && kc2c_owner_add(owners, kind, unit->cpu, &index)) {
		owners->table[index].cpu = unit->cpu;
		owners->table[index].base = -unit->offset;
	}
	return index;
}

u32 kc2c_percpu_identify(struct kc2c_owners *owners, struct kc2c_query *query)
{
	const struct kc2c_percpu *percpu = &owners->percpu;
	const struct kc2c_unit *unit;
	unsigned long pointer;
	u32 index;

	if (!percpu->nr_units)
		return 0;
	unit = unit_at(percpu, query->addr - percpu->units[0].offset - percpu->start,
		       percpu->first_chunk_end - percpu->start);
	unit = unit ?: unit_in_later_chunk(owners, query);
	if (!unit)
		return 0;

	pointer = query->addr - unit->offset;
	index = kc2c_range_identify(owners, query, &owners->percpu_ranges, pointer, unit->cpu);
	if (index)
		return index;
	if (pointer - percpu->start < percpu->static_end - percpu->start ||
	    kc2c_in_module_percpu(pointer))
		return owner_of_unit(owners, KC2C_OWNER_STATIC_CPU, unit);
	return owner_of_unit(owners, KC2C_OWNER_DYNAMIC_CPU, unit);
}
