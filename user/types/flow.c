// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a function on symbols, block by block in reverse postorder, until what
 * enters each block stops changing. Registers and spill slots are followed;
 * other memory is not.
 */
#include "types/flow.h"

#include "util/map.h"

#define NR_SLOTS 24
#define NR_PLACES (NR_REGS + NR_SLOTS)
#define MAX_ROUNDS 16

/* A call this early may be ftrace's, after an optional endbr64, which keeps the arguments. */
#define FENTRY_MAX_OFFSET 4

static const u8 arg_regs[FLOW_NR_ARGS] = { RDI, RSI, RDX, RCX, R8, R9 };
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

struct block {
	u32 first;
	u32 end;
	bool reached;
	bool has_run;
	VEC(u32) sources;
	struct state out;
};

struct machine {
	struct flow *flow;
	VEC(struct block) blocks;
	u32 *block_of; /* by step */
	VEC(u32) postorder;
	struct map roots; /* by step and purpose */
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

bool flow_leaves(const struct flow *flow, const struct step *step)
{
	const struct insn *insn = &step->insn;

	if (insn->op == OP_CALL)
		return true;
	return (insn->op == OP_JUMP || insn->op == OP_BRANCH) &&
	       (u64)insn->imm - flow->start >= flow->size;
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
	bool *starts __free = xcalloc(flow->steps.len + 1, sizeof(*starts));

	vec_for_each(step, &flow->steps) {
		const struct step *target = jump_target(flow, step);

		if (target)
			starts[vec_index(&flow->steps, target)] = true;
		if (step->insn.op >= OP_BRANCH)
			starts[vec_index(&flow->steps, step) + 1] = true;
	}

	m->block_of = xcalloc(flow->steps.len, sizeof(*m->block_of));
	for (u32 i = 0; i < flow->steps.len; i++) {
		if (!i || starts[i])
			vec_push(&m->blocks)->first = i;
		m->block_of[i] = m->blocks.len - 1;
		m->blocks.items[m->blocks.len - 1].end = i + 1;
	}
}

static void link_blocks(struct machine *m, u32 index)
{
	struct block *block = &m->blocks.items[index];
	const struct step *last = &m->flow->steps.items[block->end - 1];
	const struct step *target = jump_target(m->flow, last);
	u32 next[2], count = 0;

	block->reached = true;
	if (target)
		next[count++] = m->block_of[vec_index(&m->flow->steps, target)];
	if (last->insn.op <= OP_BRANCH && index + 1 < m->blocks.len)
		next[count++] = index + 1;

	for (u32 i = 0; i < count; i++) {
		*vec_push(&m->blocks.items[next[i]].sources) = index;
		if (!m->blocks.items[next[i]].reached)
			link_blocks(m, next[i]);
	}
	*vec_push(&m->postorder) = index;
}

/* The same root on every round, without the inputs of the last one. */
static struct value new_root(struct machine *m, u32 step, u32 purpose, enum root_kind kind)
{
	u32 *index = map_slot(&m->roots, step, purpose);

	if (!*index) {
		*index = m->flow->roots.len;
		vec_push(&m->flow->roots);
	}
	m->flow->roots.items[*index].kind = kind;
	m->flow->roots.items[*index].inputs.len = 0;
	return (struct value){ *index };
}

static struct value with_input(struct machine *m, struct value result, struct value input)
{
	*vec_push(&m->flow->roots.items[result.root].inputs) = input;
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
	if (i == m->nr_slots && add && i < NR_SLOTS)
		m->slots[m->nr_slots++] = address.offset;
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
	for (u32 i = 0; i < FLOW_NR_ARGS; i++)
		forget_slot(m, state, step->args[i]);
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
		for (u32 i = 0; i < FLOW_NR_ARGS; i++)
			step->args[i] = state->at[arg_regs[i]];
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

static void initial_state(struct machine *m, struct state *state)
{
	*state = (struct state){};
	state->at[RSP] = (struct value){ ROOT_STACK };
	for (u32 i = 0; i < FLOW_NR_ARGS; i++)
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

/* Returns whether what leaves the block has changed. */
static bool run_block(struct machine *m, struct block *block, const struct state *initial)
{
	const struct state **states __free = xcalloc(block->sources.len + 1, sizeof(*states));
	bool changed = !block->has_run;
	struct state state;
	u32 count = 0;

	if (!block->first)
		states[count++] = initial;
	vec_for_each(source, &block->sources)
		if (m->blocks.items[*source].has_run)
			states[count++] = &m->blocks.items[*source].out;
	if (!count)
		return false;

	state = *states[0];
	for (u32 place = 0; count > 1 && place < NR_REGS + m->nr_slots; place++)
		state.at[place] = merge(m, block, place, states, count);
	for (u32 i = block->first; i < block->end; i++)
		run_step(m, i, &state);

	for (u32 place = 0; !changed && place < NR_REGS + m->nr_slots; place++)
		changed = !same_value(state.at[place], block->out.at[place]);
	block->out = state;
	block->has_run = true;
	return changed;
}

static bool settle(struct machine *m)
{
	struct state initial;

	initial_state(m, &initial);
	for (u32 round = 0; round < MAX_ROUNDS; round++) {
		bool changed = false;

		for (u32 i = m->postorder.len; i--;)
			changed |= run_block(m, &m->blocks.items[m->postorder.items[i]], &initial);
		if (!changed)
			return true;
	}
	return false;
}

void flow_analyse(struct flow *flow, const u8 *code, u32 size, u64 start)
{
	struct machine m = { .flow = flow };
	struct insn insn;

	*flow = (struct flow){ .start = start, .size = size };
	vec_grow(&flow->roots, NR_FIXED_ROOTS);
	for (u32 at = 0; at < size && x86_decode(code + at, size - at, start + at, &insn);
	     at += insn.length)
		vec_push(&flow->steps)->insn = insn;
	if (!flow->steps.len)
		return;

	find_blocks(&m);
	link_blocks(&m, 0);
	if (!settle(&m))
		flow->steps.len = 0;

	vec_for_each(block, &m.blocks)
		vec_free(&block->sources);
	vec_free(&m.blocks);
	vec_free(&m.postorder);
	map_free(&m.roots);
	free(m.block_of);
}

void flow_free(struct flow *flow)
{
	vec_for_each(root, &flow->roots)
		vec_free(&root->inputs);
	vec_free(&flow->roots);
	vec_free(&flow->steps);
}
