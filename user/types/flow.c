// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a function on symbols, block by block in reverse postorder, until what
 * enters each block stops changing. Registers and spill slots are followed;
 * other memory is not.
 */
#include "types/flow.h"

#define NR_SLOTS 24
#define NR_PLACES (NR_REGS + NR_SLOTS)
#define MAX_ROUNDS 16

/* A call this early may be ftrace's, after an optional endbr64, which keeps the arguments. */
#define FENTRY_MAX_OFFSET 4

static const u8 arg_regs[NR_ARG_REGISTERS] = { RDI, RSI, RDX, RCX, R8, R9 };
static const u16 caller_saved = 1 << RAX | 1 << RCX | 1 << RDX | 1 << RSI | 1 << RDI | 1 << R8 |
				1 << R9 | 1 << R10 | 1 << R11;

/* The roots that one step can make are told apart by these, or by a place. */
enum {
	FOR_ADDRESS = NR_PLACES,
	FOR_OPERAND,
	FOR_MERGE
};

struct state {
	struct value at[NR_PLACES];
};

struct edge {
	struct block *from;
	struct block *to; /* NULL if there is no such edge */
	struct edge *next; /* into the same block */
};

struct block {
	u32 first;
	u32 end;
	bool reached;
	bool stale; /* what enters it has changed since it last ran */
	bool has_run;
	struct edge exits[2];
	struct edge *first_entry;
	struct edge *last_entry;
	struct block *later; /* in reverse postorder */
	struct state out;
};

struct machine {
	struct flow *flow;
	struct block *blocks;
	u32 nr_blocks;
	u32 *block_of; /* by step */
	struct block *earliest;
	const struct state **entering; /* room for the states that enter any one block */
	struct state initial;
	s64 slots[NR_SLOTS]; /* their offsets from the first stack pointer */
	u32 nr_slots;
};

struct step *flow_step(const struct flow *flow, u64 addr)
{
	u32 low = 0, high = flow->steps.len;

	while (low < high) {
		u32 middle = (low + high) / 2;
		struct step *step = &flow->steps.items[middle];

		if (addr < step->insn.addr)
			high = middle;
		else if (addr >= step->insn.addr + step->insn.length)
			low = middle + 1;
		else
			return step;
	}
	return NULL;
}

static const struct step *jump_target(const struct flow *flow, const struct step *step)
{
	const struct step *target;

	if (step->insn.op != OP_JUMP && step->insn.op != OP_BRANCH)
		return NULL;
	target = flow_step(flow, step->insn.imm);
	return target && target->insn.addr == step->insn.imm ? target : NULL;
}

static void find_blocks(struct machine *m)
{
	const struct flow *flow = m->flow;
	const u32 len = flow->steps.len;
	/* Until its turn comes below, an entry says whether a block starts there. */
	u32 *block_of = xcalloc(len + 1, sizeof(*block_of));

	vec_for_each(step, &flow->steps) {
		const struct step *target;

		if (step->insn.op < OP_BRANCH)
			continue;
		block_of[vec_index(&flow->steps, step) + 1] = true;
		target = jump_target(flow, step);
		if (target)
			block_of[vec_index(&flow->steps, target)] = true;
	}
	block_of[0] = 0;
	for (u32 i = 1; i < len; i++)
		block_of[i] += block_of[i - 1];

	m->block_of = block_of;
	m->nr_blocks = block_of[len - 1] + 1;
	m->blocks = xcalloc(m->nr_blocks, sizeof(*m->blocks));
	for (u32 i = 0; i < len; i++)
		m->blocks[block_of[i]].end = i + 1;
	for (u32 i = 1; i < m->nr_blocks; i++)
		m->blocks[i].first = m->blocks[i - 1].end;
}

static void link_blocks(struct machine *m, struct block *block)
{
	const struct step *last = &m->flow->steps.items[block->end - 1];
	const struct step *target = jump_target(m->flow, last);

	block->reached = true;
	if (target)
		block->exits[0].to = &m->blocks[m->block_of[vec_index(&m->flow->steps, target)]];
	if (last->insn.op <= OP_BRANCH && block + 1 < m->blocks + m->nr_blocks)
		block->exits[1].to = block + 1;

	for (struct edge *edge = block->exits; edge < block->exits + 2; edge++) {
		struct block *to = edge->to;

		if (!to)
			continue;
		edge->from = block;
		*(to->last_entry ? &to->last_entry->next : &to->first_entry) = edge;
		to->last_entry = edge;
		if (!to->reached)
			link_blocks(m, to);
	}
	block->later = m->earliest;
	m->earliest = block;
}

/* The same root on every round, without the inputs of the last one. */
static struct value new_root(struct machine *m, u32 step, u32 purpose, enum root_kind kind)
{
	struct flow *flow = m->flow;
	u32 *last = &flow->steps.items[step].last_root;
	u32 index = *last;

	while (index && flow->roots.items[index].purpose != purpose)
		index = flow->roots.items[index].sibling;
	if (!index) {
		index = flow->roots.len;
		*vec_push(&flow->roots) = (struct root){ .purpose = purpose, .sibling = *last };
		*last = index;
	}
	flow->roots.items[index].kind = kind;
	flow->roots.items[index].first_input = flow->inputs.len;
	flow->roots.items[index].nr_inputs = 0;
	return (struct value){ index };
}

/* @result must be the last that new_root() gave. */
static struct value with_input(struct machine *m, struct value result, struct value input)
{
	*vec_push(&m->flow->inputs) = input;
	m->flow->roots.items[result.root].nr_inputs++;
	return result;
}

static bool same_value(struct value a, struct value b)
{
	return a.root == b.root && a.offset == b.offset;
}

static struct value plus(struct value base, s64 offset)
{
	return (struct value){ base.root, (u64)base.offset + offset };
}

static struct value sum(struct machine *m, u32 step, u32 purpose, struct value a, struct value b)
{
	struct value value;

	if (a.root == ROOT_ZERO && b.root)
		return plus(b, a.offset);
	if (b.root == ROOT_ZERO)
		return plus(a, b.offset);
	value = new_root(m, step, purpose, ROOT_SUM);
	with_input(m, value, (struct value){ a.root });
	with_input(m, value, (struct value){ b.root });
	return plus(plus(value, a.offset), b.offset);
}

static struct value address_of(struct machine *m, u32 step, const struct state *state)
{
	const struct insn *insn = &m->flow->steps.items[step].insn;
	struct value value = insn->base == NO_REG ? (struct value){ ROOT_ZERO } :
						    state->at[insn->base];

	if (insn->index != NO_REG) {
		struct value index = state->at[insn->index];

		/* Compilers fold a part of an array's offset into its index. */
		if (insn->scale > 1)
			index = (struct value){ ROOT_UNSET, (u64)index.offset * insn->scale };
		value = sum(m, step, FOR_ADDRESS, value, index);
	}
	if (insn->per_cpu && value.root == ROOT_ZERO)
		value.root = ROOT_THIS_CPU;
	return plus(value, insn->disp);
}

/* NULL unless @address is a slot of the stack that is followed, or that @add may add. */
static struct value *slot_at(struct machine *m, struct state *state, struct value address, bool add)
{
	u32 i = 0;

	if (address.root != ROOT_STACK)
		return NULL;
	while (i < m->nr_slots && m->slots[i] != address.offset)
		i++;
	if (i == m->nr_slots && add && i < NR_SLOTS) {
		m->slots[m->nr_slots++] = address.offset;
		state->at[NR_REGS + i] = (struct value){};
	}
	return i < m->nr_slots ? &state->at[NR_REGS + i] : NULL;
}

static void forget_slot(struct machine *m, struct state *state, struct value address)
{
	struct value *slot = slot_at(m, state, address, false);

	if (slot)
		*slot = (struct value){};
}

static struct value load(struct machine *m, u32 step, struct state *state, struct value address)
{
	struct value *slot = slot_at(m, state, address, true);
	struct value value;

	if (slot && slot->root)
		return *slot;
	value = with_input(m, new_root(m, step, FOR_OPERAND, ROOT_LOADED), address);
	if (slot)
		*slot = value;
	return value;
}

/* What @index leaves in its destination, or an unset value if it has none. */
static struct value result_of(struct machine *m, u32 index, struct state *state)
{
	const struct step *step = &m->flow->steps.items[index];
	const struct insn *insn = &step->insn;
	struct value value;

	switch (insn->op) {
	case OP_MOVE:
		return state->at[insn->src];
	case OP_SELECT:
		value = with_input(m, new_root(m, index, insn->dst, ROOT_MERGE),
				   state->at[insn->dst]);
		return with_input(m, value, state->at[insn->src]);
	case OP_CONST:
		return (struct value){ ROOT_ZERO, insn->imm };
	case OP_ADDRESS:
		return step->address;
	case OP_LOAD:
		return load(m, index, state, step->address);
	case OP_ADD:
		return sum(m, index, insn->dst, state->at[insn->dst], state->at[insn->src]);
	case OP_ADD_CONST:
		return plus(state->at[insn->dst], insn->imm);
	case OP_ADD_LOAD:
		value = load(m, index, state, step->address);
		return sum(m, index, insn->dst, state->at[insn->dst], value);
	default:
		return (struct value){};
	}
}

static void clobber(struct machine *m, u32 index, struct state *state, u32 regs)
{
	for (; regs; regs &= regs - 1)
		state->at[__ffs(regs)] = new_root(m, index, __ffs(regs), ROOT_OPAQUE);
}

static void run_call(struct machine *m, u32 index, struct state *state)
{
	const struct step *step = &m->flow->steps.items[index];

	/* The callee may fill in a variable whose address it was given. */
	for (u32 i = 0; i < NR_ARG_REGISTERS; i++)
		forget_slot(m, state, step_args(m->flow, step)[i]);
	if (step->insn.addr - m->flow->start > FENTRY_MAX_OFFSET)
		for (u32 regs = caller_saved; regs; regs &= regs - 1)
			state->at[__ffs(regs)] = (struct value){};
	state->at[RAX] = with_input(m, new_root(m, index, RAX, ROOT_RETURNED),
				    (struct value){ ROOT_ZERO, step->insn.imm });
}

static void run_step(struct machine *m, u32 index, struct state *state)
{
	struct step *step = &m->flow->steps.items[index];
	const struct insn *insn = &step->insn;
	struct value result, *slot;

	if (insn->size || insn->op == OP_ADDRESS)
		step->address = address_of(m, index, state);
	if (insn->op >= OP_CALL) {
		step->stored = state->at[RAX];
		if (flow_leaves(m->flow, step))
			for (u32 i = 0; i < NR_ARG_REGISTERS; i++)
				step_args(m->flow, step)[i] = state->at[arg_regs[i]];
		if (insn->op == OP_CALL)
			run_call(m, index, state);
		return;
	}

	if (insn->op == OP_STORE) {
		step->stored = state->at[insn->src];
		slot = slot_at(m, state, step->address, true);
		if (slot)
			*slot = step->stored;
	} else if (insn->writes) {
		forget_slot(m, state, step->address);
	}

	result = result_of(m, index, state);
	if (result.root) {
		state->at[insn->dst] = result;
	} else if (insn->op == OP_PUSH || insn->op == OP_POP) {
		state->at[RSP] = plus(state->at[RSP], insn->op == OP_PUSH ? -8 : 8);
		clobber(m, index, state, insn->clobbers & ~(1U << RSP));
	} else {
		clobber(m, index, state, insn->clobbers);
	}
}

static void initial_state(struct state *state)
{
	state->at[RSP] = (struct value){ ROOT_STACK };
	for (u32 i = 0; i < NR_ARG_REGISTERS; i++)
		state->at[arg_regs[i]] = (struct value){ ROOT_FIRST_ARG + i };
}

/*
 * What @place holds on entering @block from any of @count states. Code reads no
 * place that is unset on some path, unless that path in fact keeps it.
 */
static struct value merge(struct machine *m, const struct block *block, u32 place,
			  const struct state *const *states, u32 count)
{
	struct value value = {};
	bool differ = false;

	for (u32 i = 0; i < count && !differ; i++) {
		if (!value.root)
			value = states[i]->at[place];
		else if (states[i]->at[place].root)
			differ = !same_value(value, states[i]->at[place]);
	}
	if (!differ)
		return value;

	value = new_root(m, block->first, FOR_MERGE + place, ROOT_MERGE);
	for (u32 i = 0; i < count; i++)
		if (states[i]->at[place].root)
			with_input(m, value, states[i]->at[place]);
	return value;
}

static void enter_block(struct machine *m, const struct block *block, struct state *state)
{
	const struct state **states = m->entering;
	const u32 nr_places = NR_REGS + m->nr_slots;
	u32 count = 0;

	if (!block->first)
		states[count++] = &m->initial;
	for (const struct edge *edge = block->first_entry; edge; edge = edge->next)
		if (edge->from->has_run)
			states[count++] = &edge->from->out;

	/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): what made it stale has run */
	memcpy(state, states[0], nr_places * sizeof(*state->at));
	for (u32 place = 0; count > 1 && place < nr_places; place++)
		if (count > 2 || !same_value(state->at[place], states[1]->at[place]))
			state->at[place] = merge(m, block, place, states, count);
}

/* Returns whether what leaves the block has changed. */
static bool run_block(struct machine *m, struct block *block)
{
	bool changed = !block->has_run;
	struct state state;

	block->stale = false;
	enter_block(m, block, &state);
	for (u32 i = block->first; i < block->end; i++)
		run_step(m, i, &state);

	for (u32 place = 0; !changed && place < NR_REGS + m->nr_slots; place++)
		changed = !same_value(state.at[place], block->out.at[place]);
	if (!changed)
		return false;

	memcpy(&block->out, &state, (NR_REGS + m->nr_slots) * sizeof(*state.at));
	block->has_run = true;
	for (u32 i = 0; i < ARRAY_SIZE(block->exits); i++)
		if (block->exits[i].to)
			block->exits[i].to->stale = true;
	return true;
}

static bool settle(struct machine *m)
{
	initial_state(&m->initial);
	m->blocks[0].stale = true;
	for (u32 round = 0; round < MAX_ROUNDS; round++) {
		bool changed = false;

		for (struct block *block = m->earliest; block; block = block->later)
			if (block->stale)
				changed |= run_block(m, block);
		if (!changed)
			return true;
	}
	return false;
}

static void decode(struct flow *flow, const u8 *code)
{
	u32 nr_args = 0;

	for (u32 at = 0; at < flow->size;) {
		struct step *step = vec_push(&flow->steps);

		if (!x86_decode_cached(&flow->decoder, code + at, flow->size - at, flow->start + at,
				       &step->insn)) {
			flow->steps.len--;
			break;
		}
		at += step->insn.length;
		step->first_arg = nr_args;
		nr_args += flow_leaves(flow, step) ? NR_ARG_REGISTERS : 0;
	}
	vec_grow(&flow->args, nr_args);
}

void flow_analyse(struct flow *flow, const u8 *code, u32 size, u64 start)
{
	struct machine m = { .flow = flow };

	flow->start = start;
	flow->size = size;
	flow->steps.len = 0;
	flow->roots.len = 0;
	flow->inputs.len = 0;
	flow->args.len = 0;
	vec_grow(&flow->roots, NR_FIXED_ROOTS);
	decode(flow, code);
	if (!flow->steps.len)
		return;

	find_blocks(&m);
	link_blocks(&m, m.blocks);
	m.entering = xcalloc(2 * m.nr_blocks + 1, sizeof(*m.entering));
	if (!settle(&m))
		flow->steps.len = 0;

	free(m.entering);
	free(m.blocks);
	free(m.block_of);
}

void flow_free(struct flow *flow)
{
	vec_free(&flow->steps);
	vec_free(&flow->roots);
	vec_free(&flow->inputs);
	vec_free(&flow->args);
	x86_cache_free(&flow->decoder);
}
