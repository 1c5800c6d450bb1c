// SPDX-License-Identifier: GPL-2.0
/* The callbacks that translated code makes: one for each block and one for each access. */
#include <string.h>

#include "plugin.h"
#include "qemu.h"

/* Time passes, for pacing and for throttling, once in so many blocks. */
#define BLOCKS_PER_BEAT 128

/*
 * A callback gets one word from the translator. Code addresses have 48 bits
 * and a sign, even with five-level paging, which leaves room for the rest.
 */
#define TAG_BITS 12
#define TAG_INSTRUCTIONS 0x3ff /* of a block */
#define TAG_HOLDS_NMI 0x400 /* of a block */
#define TAG_LOCKED 0x800 /* of an instruction */

#define X86_PUSH_POP 0x50 /* to 0x5f */
#define X86_RET 0xc3
#define X86_CALL 0xe8
#define X86_LOCK 0xf0
#define X86_IRET 0xcf
#define X86_STI 0xfb
#define X86_XCHG 0x86 /* and 0x87 */

static struct vcpu vcpus[SIM_MAX_CPUS];

static void *pack(uint64_t ip, unsigned int tag)
{
	return (void *)(uintptr_t)(ip << TAG_BITS | tag);
}

static uint64_t unpack_ip(void *data)
{
	return (uint64_t)((intptr_t)data >> TAG_BITS);
}

static bool is_active(void)
{
	return device->counting || (device->sampling && !device->gated) || device->probing;
}

/* The driver's accesses are most of an NMI, and belong to neither workload nor profiler. */
static bool is_visible(const struct vcpu *cpu)
{
	if (cpu->delivery == DELIVERY_RUNNING)
		return device->watching && cpu->regs->nmi_account >= SIM_ACCOUNT_HANDLER;
	return !cpu->regs->hidden;
}

static struct sim_cost *current_cost(struct vcpu *cpu)
{
	struct sim_cpu *regs = cpu->regs;

	return &regs->costs[cpu->delivery == DELIVERY_RUNNING ? regs->nmi_account : regs->account];
}

static void on_block(unsigned int vcpu, void *data)
{
	unsigned int instructions = (uintptr_t)data & TAG_INSTRUCTIONS;
	struct vcpu *cpu = &vcpus[vcpu];

	cpu->block_holds_nmi = (uintptr_t)data & TAG_HOLDS_NMI;
	counters_block(cpu, unpack_ip(data));
	if (device->counting)
		current_cost(cpu)->instructions += instructions;
	if (++cpu->blocks % BLOCKS_PER_BEAT == 0) {
		if (is_active())
			pace_beat(vcpu);
		else
			pace_halt(vcpu);
		counters_beat(cpu);
	}
}

static void on_iret(unsigned int vcpu, void *data)
{
	counters_iret(&vcpus[vcpu]);
}

static void perform(struct vcpu *cpu, struct sim_record *access, enum sim_op op)
{
	access->op = op;
	cache_access(cpu, access);
	if (is_hitm(access) && device->counting) {
		current_cost(cpu)->transfers++;
		if (cpu->delivery != DELIVERY_RUNNING)
			exact_count_transfer(access);
	}
	counters_access(cpu, access);
}

static void on_access(unsigned int vcpu, uint32_t info, uint64_t virt, void *data)
{
	struct sim_record access = {
		.ip = unpack_ip(data),
		.virt = virt,
		.locked = !!((uintptr_t)data & TAG_LOCKED),
	};
	struct vcpu *cpu = &vcpus[vcpu];
	struct qemu_hwaddr *hwaddr;
	bool store;

	if (!is_active() || !is_visible(cpu))
		return;

	/* QEMU reports an atomic as one store or as a load and a store: act on the store. */
	store = qemu_plugin_mem_is_store(info);
	if (access.locked && !store)
		return;
	hwaddr = qemu_plugin_get_hwaddr(info, virt);
	if (!hwaddr || qemu_plugin_hwaddr_is_io(hwaddr) ||
	    !cache_locate(&access, qemu_plugin_hwaddr_phys_addr(hwaddr)))
		return;

	if (!store || access.locked)
		perform(cpu, &access, SIM_OP_LOAD);
	if (store)
		perform(cpu, &access, SIM_OP_STORE);
}

/* The first byte after the prefixes. */
static uint8_t decode(const struct qemu_insn *insn, bool *locked)
{
	static const uint8_t prefixes[] = { 0xf0, 0xf2, 0xf3, 0x26, 0x2e, 0x36,
					    0x3e, 0x64, 0x65, 0x66, 0x67 };
	uint8_t bytes[X86_MAX_INSN];
	size_t size = qemu_insn_bytes(insn, bytes);

	*locked = false;
	for (size_t i = 0; i < size; i++) {
		bool rex = (bytes[i] & 0xf0) == 0x40;

		*locked |= bytes[i] == X86_LOCK || (bytes[i] & ~1) == X86_XCHG;
		if (!rex && !memchr(prefixes, bytes[i], sizeof(prefixes)))
			return bytes[i];
	}
	return 0;
}

/*
 * Pushes, pops, calls and returns are nearly half of all accesses, and stay on
 * their own task's stack. The model leaves them out, for speed.
 */
static bool only_touches_stack(uint8_t opcode)
{
	return (opcode & 0xf0) == X86_PUSH_POP || opcode == X86_CALL || opcode == X86_RET;
}

void hooks_translate(uint64_t id, struct qemu_tb *tb)
{
	unsigned int tag = qemu_plugin_tb_n_insns(tb);
	uint8_t opcode = 0;

	for (unsigned int i = 0; i < tag; i++) {
		struct qemu_insn *insn = qemu_plugin_tb_get_insn(tb, i);
		uint64_t ip = qemu_plugin_insn_vaddr(insn);
		bool locked;

		opcode = decode(insn, &locked);
		if (opcode == X86_IRET)
			qemu_plugin_register_vcpu_insn_exec_cb(insn, on_iret, QEMU_CB_NO_REGS,
							       NULL);
		else if (!only_touches_stack(opcode))
			qemu_plugin_register_vcpu_mem_cb(insn, on_access, QEMU_CB_NO_REGS,
							 QEMU_MEM_RW,
							 pack(ip, locked ? TAG_LOCKED : 0));
	}

	/* An NMI between sti and hlt lets a wake-up slip in before the CPU sleeps. */
	if (opcode == X86_STI)
		tag |= TAG_HOLDS_NMI;
	qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, QEMU_CB_NO_REGS,
					     pack(qemu_plugin_tb_vaddr(tb), tag));
}

void hooks_init(void)
{
	for (unsigned int i = 0; i < SIM_MAX_CPUS; i++) {
		vcpus[i].index = i;
		vcpus[i].freq_divisor = 1;
		vcpus[i].regs = &device->cpus[i];
		vcpus[i].random = 0x9e3779b97f4a7c15ULL * (i + 1);
	}
}
