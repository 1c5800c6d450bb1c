// SPDX-License-Identifier: GPL-2.0
/*
 * The coherence model: one word for each physical line says which CPUs hold
 * it, and whether the only holder has modified it. Caches never evict. The
 * counts that follow are true of the guest's accesses; the latencies are made up.
 */
#include <sys/mman.h>

#include "plugin.h"

#define MODIFIED (1U << 31)

/* One hit in so many is slow, so that a load-latency event also sees innocent loads. */
#define SLOW_HIT_ODDS 128
#define LOCK_CYCLES 24

static const uint16_t least_cycles[SIM_SOURCES] = {
	[SIM_L1] = 5,
	[SIM_FILL_BUFFER] = 32,
	[SIM_L2] = 14,
	[SIM_LOCAL_CLEAN] = 60,
	[SIM_LOCAL_HITM] = 110,
	[SIM_REMOTE_CLEAN] = 220,
	[SIM_REMOTE_HITM] = 280,
	[SIM_LOCAL_RAM] = 190,
	[SIM_REMOTE_RAM] = 320,
};

static uint32_t lines[SIM_MAX_RAM >> SIM_LINE_SHIFT] __attribute__((aligned(4096)));
static uint32_t node_cpus[SIM_MAX_NODES];

/* Each node's memory in QEMU's terms. The size stays 0 until the start is known. */
static struct {
	uint64_t start;
	uint64_t size;
} blocks[SIM_MAX_NODES];

/* What happened while the plugin was off is unknown: begin with empty caches. */
void cache_reset(void)
{
	madvise(lines, sizeof(lines), MADV_DONTNEED);
	for (unsigned int i = 0; i < SIM_MAX_CPUS; i++)
		node_cpus[device->cpus[i].node] |= 1U << i;
}

/* Fills in the physical address. Returns false for anything but RAM. */
bool cache_locate(struct sim_record *access, uint64_t qemu_phys)
{
	for (unsigned int node = 0; node < device->nr_nodes; node++) {
		const struct sim_memory *memory = &device->memory[node];
		uint64_t size = __atomic_load_n(&blocks[node].size, __ATOMIC_ACQUIRE);
		uint64_t offset = qemu_phys - blocks[node].start;

		if (offset < size) {
			access->phys = memory->phys + offset;
			return true;
		}
		if (!size && access->virt == memory->virt) {
			blocks[node].start = qemu_phys;
			__atomic_store_n(&blocks[node].size, memory->size, __ATOMIC_RELEASE);
		}
	}
	return false;
}

static enum sim_source hit(struct vcpu *cpu, uint32_t line, uint64_t dice)
{
	if (cpu->l1[line % L1_LINES] != line)
		return SIM_L2;
	return dice % SLOW_HIT_ODDS ? SIM_L1 : SIM_FILL_BUFFER;
}

static enum sim_source miss(const struct vcpu *cpu, uint32_t state, uint64_t phys)
{
	const struct sim_memory *memory = &device->memory[cpu->regs->node];
	bool near = state & node_cpus[cpu->regs->node];

	if (state & MODIFIED)
		return near ? SIM_LOCAL_HITM : SIM_REMOTE_HITM;
	if (state)
		return near ? SIM_LOCAL_CLEAN : SIM_REMOTE_CLEAN;
	return phys - memory->phys < memory->size ? SIM_LOCAL_RAM : SIM_REMOTE_RAM;
}

/* Moves the line, and fills in the source and the latency. */
void cache_access(struct vcpu *cpu, struct sim_record *access)
{
	bool writes = access->op == SIM_OP_STORE || access->locked;
	uint32_t line = access->phys >> SIM_LINE_SHIFT;
	uint32_t old = __atomic_load_n(&lines[line], __ATOMIC_RELAXED);
	uint32_t self = 1U << cpu->index;
	uint64_t dice = vcpu_random(cpu) >> 32;
	unsigned int cycles;
	uint32_t new;

	do {
		if (writes)
			new = self | MODIFIED;
		else
			new = old &self ? old : (old | self) & ~MODIFIED;
	} while (new != old && !__atomic_compare_exchange_n(&lines[line], &old, new, false,
							    __ATOMIC_RELAXED, __ATOMIC_RELAXED));

	/* A sole holder may write without asking; a sharer must first invalidate the others. */
	if (new == old || old == self)
		access->source = hit(cpu, line, dice);
	else
		access->source = miss(cpu, old & ~self, access->phys);
	cpu->l1[line % L1_LINES] = line;

	cycles = least_cycles[access->source];
	cycles += cycles * (dice >> 24) / 512;
	access->latency = cycles + (access->locked ? LOCK_CYCLES : 0);
}
