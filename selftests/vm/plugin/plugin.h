/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A QEMU plugin that gives an x86 guest coherent caches and a PMU.
 *
 * hooks.c sees each block and each access. cache.c decides where the access
 * found its line, exact.c counts the transfers, counters.c takes samples and
 * raises the NMI, and pace.c keeps the CPUs running side by side.
 */
#ifndef SIM_PLUGIN_H
#define SIM_PLUGIN_H

#include <stdbool.h>
#include <stdint.h>

#include "../pmu/registers.h"

#define L1_LINES 512

enum delivery {
	DELIVERY_NONE,
	DELIVERY_WANTED, /* there are records, but this block must not end in an NMI */
	DELIVERY_RAISED,
	DELIVERY_RUNNING, /* the CPU is inside the NMI */
};

/* Private to the CPU's own thread. */
struct vcpu {
	struct sim_cpu *regs;
	unsigned int index;
	enum delivery delivery;
	bool block_holds_nmi;
	bool overloaded; /* NMIs leave the guest no time in this tick */
	unsigned int blocks;
	unsigned int tick_beats;
	unsigned int tick_nmi_beats;
	uint64_t tick_start;
	double freq_divisor;
	uint64_t random;
	uint32_t l1[L1_LINES];
} __attribute__((aligned(128)));

extern struct sim_device *device;

static inline uint64_t vcpu_random(struct vcpu *cpu)
{
	cpu->random ^= cpu->random << 13;
	cpu->random ^= cpu->random >> 7;
	cpu->random ^= cpu->random << 17;
	return cpu->random * 0x2545f4914f6cdd1dULL;
}

static inline bool is_hitm(const struct sim_record *access)
{
	return access->source == SIM_LOCAL_HITM || access->source == SIM_REMOTE_HITM;
}

struct qemu_tb;
void hooks_init(void);
void hooks_translate(uint64_t id, struct qemu_tb *tb);

void cache_reset(void);
bool cache_locate(struct sim_record *access, uint64_t qemu_phys);
void cache_access(struct vcpu *cpu, struct sim_record *access);

void exact_clear(void);
void exact_count_transfer(const struct sim_record *access);
void exact_count_sample(const struct sim_record *access);
void exact_list(void);

void counters_access(struct vcpu *cpu, const struct sim_record *access);
void counters_block(struct vcpu *cpu, uint64_t ip);
void counters_beat(struct vcpu *cpu);
void counters_iret(struct vcpu *cpu);

void pace_beat(unsigned int self);
void pace_halt(unsigned int self);

#endif /* SIM_PLUGIN_H */
