// SPDX-License-Identifier: GPL-2.0
#include "soft/access.h"

#define BIT(reg) (1U << (reg))
#define CALL_CLOBBERS                                                                          \
	(BIT(RAX) | BIT(RCX) | BIT(RDX) | BIT(RSI) | BIT(RDI) | BIT(R8) | BIT(R9) | BIT(R10) | \
	 BIT(R11))

/* Each costs a system call. */
#define MAX_READS 2
/* How many instructions may retire between a stalled access and the tick. */
#define MAX_SKID 3
/* What lies this close above the stack pointer is taken for the thread's own frames. */
#define FRAME_BYTES 512
#define RED_ZONE 128
#define LOWEST_ADDRESS 0x10000

/* The registers at one instruction of a passage, as far as they can be told. */
struct replay {
	u64 regs[NR_REGS];
	u32 known;
	u32 pending; /* these hold the address that they were loaded from */
	u32 reads_left;
	const struct memory *memory;
};

static u32 clobbers_of(const struct insn *insn)
{
	return insn->op == OP_CALL ? CALL_CLOBBERS : insn->clobbers;
}

/* Memory has moved on since the event, but most pointers stay put. */
static bool value_of(struct replay *replay, u8 reg, u64 *value)
{
	if (replay->pending & BIT(reg) && replay->reads_left) {
		replay->reads_left--;
		replay->pending &= ~BIT(reg);
		if (memory_read(replay->memory, replay->regs[reg], &replay->regs[reg], sizeof(u64)))
			replay->known |= BIT(reg);
	}
	*value = replay->regs[reg];
	return replay->known & BIT(reg);
}

/* Events do not carry the bases of fs and gs. */
static bool address_of(struct replay *replay, const struct insn *insn, u64 *addr)
{
	u64 base = 0, index = 0;

	if (insn->per_cpu || insn->per_thread ||
	    (insn->index != NO_REG && !value_of(replay, insn->index, &index)) ||
	    (insn->base != NO_REG && !value_of(replay, insn->base, &base)))
		return false;
	*addr = base + index * insn->scale + insn->disp;
	return true;
}

static bool result_of(struct replay *replay, const struct insn *insn, u64 *value)
{
	u64 addend = insn->imm;

	switch (insn->op) {
	case OP_CONST:
		*value = insn->imm;
		return true;
	case OP_MOVE:
		return value_of(replay, insn->src, value);
	case OP_ADDRESS:
	case OP_LOAD:
		return address_of(replay, insn, value);
	case OP_ADD:
		if (insn->src == NO_REG || !value_of(replay, insn->src, &addend))
			return false;
		fallthrough;
	case OP_ADD_CONST:
		if (!value_of(replay, insn->dst, value))
			return false;
		*value += addend;
		return true;
	default:
		return false;
	}
}

static void execute(struct replay *replay, const struct insn *insn)
{
	u64 value;
	const bool has_result = result_of(replay, insn, &value);

	replay->known &= ~clobbers_of(insn);
	replay->pending &= ~clobbers_of(insn);
	if (!has_result)
		return;
	replay->regs[insn->dst] = value;
	if (insn->op == OP_LOAD)
		replay->pending |= BIT(insn->dst);
	else
		replay->known |= BIT(insn->dst);
}

/* A register that nothing wrote from instruction @from on was then as the event has it. */
static void adopt_event(struct replay *replay, const struct passage *passage, u32 from,
			const struct event *event)
{
	u32 kept = BIT(NR_REGS) - 1;

	for (u32 i = from; i < passage->at; i++)
		kept &= ~clobbers_of(&passage->insns[i]);
	replay->known |= kept;
	replay->pending &= ~kept;
	for (; kept; kept &= kept - 1)
		replay->regs[__ffs(kept)] = event->regs[__ffs(kept)];
}

static bool is_plausible(const struct event *event, u64 addr)
{
	const bool canonical = (s64)addr >> 56 == (s64)addr >> 63;
	const u64 reach = KERNEL_STACK_BYTES;

	/* See choose_line(). This test also covers the stacks of interrupts. */
	if (kc2c_is_kernel(addr) && addr - (event->regs[RSP] - reach) < 2 * reach)
		return false;
	return canonical && addr + LOWEST_ADDRESS >= 2 * LOWEST_ADDRESS &&
	       (kc2c_is_kernel(event->ip) || !kc2c_is_kernel(addr));
}

static bool in_own_frame(const struct event *event, u64 addr)
{
	return addr - (event->regs[RSP] - RED_ZONE) < RED_ZONE + FRAME_BYTES;
}

/*
 * An interrupt waits for the oldest instruction to retire, so a tick lands just
 * behind an access that stalled. Returns its index, or the passage's length.
 */
static u32 find_stall(const struct passage *passage)
{
	for (u32 i = passage->at; i-- && passage->at - i <= MAX_SKID;) {
		const struct insn *insn = &passage->insns[i];

		if (insn_branches(insn))
			break;
		if (insn->size && insn->base != RSP)
			return i;
		/* A loop that pauses is waiting for whatever it reads next. */
		for (u32 next = i; insn->pauses && next < passage->len; next++)
			if (passage->insns[next].size)
				return next;
	}
	return passage->len;
}

static u32 guess_from_registers(const struct event *event, struct guess *guesses)
{
	u32 found = 0;

	for (u32 reg = 0; reg < NR_REGS; reg++)
		if (kc2c_is_kernel(event->regs[reg]) == kc2c_is_kernel(event->ip) &&
		    is_plausible(event, event->regs[reg]) && !in_own_frame(event, event->regs[reg]))
			guesses[found++] = (struct guess){ event->regs[reg] };
	return found;
}

u32 guess_accesses(const struct passage *passage, const struct event *event,
		   const struct memory *memory, struct guess guesses[MAX_GUESSES])
{
	struct replay replay = { .memory = memory, .reads_left = MAX_READS };
	u32 found = 0, stall;

	if (!passage)
		return guess_from_registers(event, guesses);

	stall = find_stall(passage);
	for (u32 i = 0; i < passage->len; i++) {
		const struct insn *insn = &passage->insns[i];
		u64 addr;

		if (i <= passage->at)
			adopt_event(&replay, passage, i, event);
		/* Threads may share a stack: the guests among them nominate it. */
		if (insn->size && insn->base != RSP && address_of(&replay, insn, &addr) &&
		    is_plausible(event, addr) && !(insn->base == RBP && in_own_frame(event, addr)))
			guesses[found++] = (struct guess){ addr, i == stall,
							   insn->writes << word_of(addr) };
		execute(&replay, insn);
	}
	return found;
}

static bool is_string(const struct insn *insn)
{
	return insn->string_reads || insn->string_writes;
}

/* Its pointers have moved on, by more than one element if the CPU took a short cut. */
static struct access explain_string(const struct insn *insn, const struct event *trap, u32 len)
{
	const u64 to_source = llabs((s64)(trap->regs[RSI] - trap->addr));
	const u64 to_destination = llabs((s64)(trap->regs[RDI] - trap->addr));

	return (struct access){
		.ip = insn->addr,
		.addr = trap->addr,
		.size = len,
		.placed = true,
		.writes = insn->string_writes &&
			  (!insn->string_reads || to_destination < to_source),
	};
}

/* False if @insn, having just run, cannot be what tripped the watchpoint. */
static bool explain_operand(const struct insn *insn, const struct event *trap, u32 len,
			    struct access *access)
{
	struct replay replay = { .known = (BIT(NR_REGS) - 1) & ~insn->clobbers };

	*access = (struct access){
		.ip = insn->addr,
		.addr = trap->addr,
		.size = insn->size,
		.writes = insn->writes,
		.locked = insn->locked,
	};
	memcpy(replay.regs, trap->regs, sizeof(replay.regs));
	access->placed = address_of(&replay, insn, &access->addr);
	return insn->size && !insn_branches(insn) && access->addr < trap->addr + len &&
	       trap->addr < access->addr + insn->size;
}

/*
 * A trap comes after its instruction, except that a repeated one has yet to
 * finish. A call or jump through memory leaves no trace of where it came from.
 */
struct access explain_trap(const struct passage *passage, const struct event *trap, u32 len)
{
	const struct insn *last = passage && passage->at ? &passage->insns[passage->at - 1] : NULL;
	struct access access;

	if (last && is_string(last))
		return explain_string(last, trap, len);
	if (last && explain_operand(last, trap, len, &access))
		return access;
	if (passage && passage->at < passage->len && is_string(&passage->insns[passage->at]))
		return explain_string(&passage->insns[passage->at], trap, len);
	return (struct access){ .ip = trap->ip, .addr = trap->addr };
}
