// SPDX-License-Identifier: GPL-2.0
#include "types/pointers.h"

#define MAX_ROUNDS 8
#define MAX_MERGE_DEPTH 2
#define MAX_ERRNO 4095
#define MIN_IMAGE_DEPTH (1 << 20)

struct typer {
	struct kernel *kernel;
	const struct flow *flow;
	struct pointee *pointees;
};

static struct pointee *pointee_of(const struct typer *typer, u32 root)
{
	return &typer->pointees[root];
}

/* What a value of @type points to, if that has a layout. */
static struct ctype *target_of(struct ctype *type)
{
	type = type ? ctype_plain(type) : NULL;
	return type && type->kind == CTYPE_POINTER && type->target->size ? type->target : NULL;
}

static bool is_null_or_error(struct value value)
{
	return value.root == ROOT_ZERO && llabs(value.offset) <= MAX_ERRNO;
}

static bool may_have_uses(struct value value)
{
	return value.root && value.root != ROOT_STACK && !is_null_or_error(value);
}

static void want(const struct typer *typer, u32 index)
{
	const struct root *root = &typer->flow->roots.items[index];
	const struct values inputs = root_inputs(typer->flow, root);

	pointee_of(typer, index)->wanted = true;
	if (root->kind == ROOT_RETURNED)
		return;
	vec_for_each(input, &inputs)
		if (!pointee_of(typer, input->root)->wanted)
			want(typer, input->root);
}

/* Whether add_use() would tell anything of a root that is wanted. */
static bool use_is_wanted(const struct typer *typer, struct value value, int depth)
{
	const struct root *root = &typer->flow->roots.items[value.root];
	const struct values inputs = root_inputs(typer->flow, root);

	if (!may_have_uses(value))
		return false;
	if (pointee_of(typer, value.root)->wanted)
		return true;
	if (root->kind != ROOT_MERGE || depth == MAX_MERGE_DEPTH)
		return false;
	vec_for_each(input, &inputs) {
		const struct value inner = { input->root, input->offset + value.offset };

		if (use_is_wanted(typer, inner, depth + 1))
			return true;
	}
	return false;
}

static bool store_is_wanted(const struct typer *typer, const struct step *step)
{
	return step->insn.op == OP_STORE && step->address.root &&
	       use_is_wanted(typer, step->stored, 0);
}

/* A root gets its type from its inputs, and from the places where it is stored. */
static void want_sources(const struct typer *typer)
{
	for (u32 i = 0; i < typer->flow->roots.len; i++)
		if (pointee_of(typer, i)->wanted)
			want(typer, i);

	for (bool more = true; more;) {
		more = false;
		vec_for_each(step, &typer->flow->steps) {
			if (store_is_wanted(typer, step) &&
			    !pointee_of(typer, step->address.root)->wanted) {
				want(typer, step->address.root);
				more = true;
			}
		}
	}
}

static void add_use(const struct typer *typer, struct value value, struct ctype *type, int depth)
{
	const struct root *root = &typer->flow->roots.items[value.root];
	const struct values inputs = root_inputs(typer->flow, root);
	struct pointee *pointee = pointee_of(typer, value.root);

	if (!type || !ctype_is_record(type) || !may_have_uses(value))
		return;
	vec_for_each(use, &pointee->uses)
		if (use->offset == value.offset && ctype_same(use->type, type))
			return;
	*vec_push(&pointee->uses) = (struct part){ type, value.offset };

	if (root->kind != ROOT_MERGE || depth == MAX_MERGE_DEPTH)
		return;
	vec_for_each(input, &inputs)
		if (input->root != value.root)
			add_use(typer, (struct value){ input->root, input->offset + value.offset },
				type, depth + 1);
}

/* Against speculation, a kernel may return by a jump to a shared "ret". */
static bool returns(const struct typer *typer, const struct step *step)
{
	const struct symbol *target;

	if (step->insn.op == OP_CALL || !flow_leaves(typer->flow, step))
		return step->insn.op == OP_RETURN;
	target = kernel_symbol(typer->kernel, step->insn.imm);
	return target && strstr(target->name, "return_thunk");
}

static void read_call(const struct typer *typer, const struct step *step)
{
	const struct value *args = step_args(typer->flow, step);

	for (u32 i = 0; i < NR_ARG_REGISTERS; i++) {
		const struct prototype *callee;

		if (!use_is_wanted(typer, args[i], 0))
			continue;
		callee = kernel_prototype(typer->kernel, step->insn.imm);
		if (callee)
			add_use(typer, args[i], target_of(callee->args[i]), 0);
	}
}

static void read_prototypes(const struct typer *typer)
{
	const struct flow *flow = typer->flow;
	const struct prototype *own = kernel_prototype(typer->kernel, flow->start);
	struct ctype *result = own ? target_of(own->result) : NULL;

	for (u32 i = 0; own && i < NR_ARG_REGISTERS; i++)
		pointee_of(typer, ROOT_FIRST_ARG + i)->source.type = target_of(own->args[i]);

	vec_for_each(step, &flow->steps) {
		if (flow_leaves(flow, step))
			read_call(typer, step);
		if (result && returns(typer, step))
			add_use(typer, step->stored, result, 0);
	}
}

/*
 * The largest thing that @value is known to point into, with offsets from @value.
 * A cast to the struct around it holds only on its own path, so @widen must be
 * false where the answer goes on to other paths.
 */
static struct pointee resolve(const struct typer *typer, struct value value, bool widen)
{
	const struct pointee *pointee = pointee_of(typer, value.root);
	struct pointee found = { .source = pointee->source, .indexed = pointee->indexed };
	u64 start = 0;

	if (pointee->is_cpu_offset) {
		found.is_cpu_offset = !value.offset;
		found.source.type = kernel_variable(typer->kernel, value.offset, &start);
		found.source.offset = start - value.offset;
		return found;
	}

	vec_for_each(use, &pointee->uses) {
		const struct part *known = &found.source;

		if (!widen && (use->offset < 0 || (known->type && !found.indexed)))
			continue;
		if (!known->type || found.indexed ?
			    (u64)(value.offset - use->offset) < use->type->size :
			    use->type->size > known->type->size &&
				    ctype_embeds(use->type, known->offset - use->offset,
						 known->type)) {
			found.source = *use;
			found.indexed = false;
		}
	}
	found.source.offset -= value.offset;
	return found;
}

/* The type of the pointer that is kept at @address. */
static struct ctype *pointer_at(const struct typer *typer, struct value address)
{
	const struct pointee holder = resolve(typer, address, true);
	struct ctype *type = holder.source.type;
	const s64 offset = -holder.source.offset;

	if (!type)
		return NULL;
	if (ctype_plain(type)->kind == CTYPE_POINTER && (!offset || holder.indexed))
		return type;
	if (offset < 0 || (holder.indexed && !field_in_array(type, offset)))
		return NULL;
	return field_pointer(type, offset);
}

static bool holds_cpu_offset(const struct typer *typer, struct value address)
{
	const bool own = address.root == ROOT_THIS_CPU;
	const struct symbol *symbol;

	/* The array is in the kernel's image, at the top of the address space. */
	if (!own && (address.root == ROOT_ZERO || address.offset > -MIN_IMAGE_DEPTH))
		return false;
	symbol = kernel_symbol(typer->kernel, address.offset);
	return symbol && !strcmp(symbol->name, own ? "this_cpu_off" : "__per_cpu_offset");
}

/* A per-CPU pointer plus a CPU's offset is a plain pointer to the same type. */
static struct pointee type_sum(const struct typer *typer, const struct root *root)
{
	const struct value *inputs = typer->flow->inputs.items + root->first_input;
	const struct pointee a = resolve(typer, inputs[0], false);
	const struct pointee b = resolve(typer, inputs[1], false);
	struct pointee found = {};

	if (a.is_cpu_offset || b.is_cpu_offset)
		return a.is_cpu_offset ? (struct pointee){ b.source, b.indexed } :
					 (struct pointee){ a.source, a.indexed };
	if (!a.source.type != !b.source.type) {
		found.source = a.source.type ? a.source : b.source;
		found.indexed = true;
	}
	return found;
}

/* Inputs that are not settled yet are taken to agree; a later round checks them. */
static struct pointee type_merge(const struct typer *typer, const struct root *root, u32 index)
{
	const struct values inputs = root_inputs(typer->flow, root);
	struct pointee found = {};

	vec_for_each(input, &inputs) {
		struct pointee one;

		if (input->root == index)
			found.indexed |= input->offset != 0;
		if (input->root == index || !input->root || is_null_or_error(*input) ||
		    !pointee_of(typer, input->root)->settled)
			continue;

		one = resolve(typer, *input, false);
		if (!one.source.type ||
		    (found.source.type && (found.source.offset != one.source.offset ||
					   !ctype_same(found.source.type, one.source.type))))
			return (struct pointee){};
		found.source = one.source;
		found.indexed |= one.indexed;
	}
	return found;
}

static struct pointee type_root(const struct typer *typer, u32 index)
{
	const struct root *root = &typer->flow->roots.items[index];
	const struct value *inputs = typer->flow->inputs.items + root->first_input;
	struct pointee found = {};
	const struct prototype *callee;

	switch (root->kind) {
	case ROOT_LOADED:
		found.is_cpu_offset = holds_cpu_offset(typer, inputs[0]);
		found.source.type = target_of(pointer_at(typer, inputs[0]));
		return found;
	case ROOT_RETURNED:
		callee = kernel_prototype(typer->kernel, inputs[0].offset);
		found.source.type = callee ? target_of(callee->result) : NULL;
		return found;
	case ROOT_SUM:
		return type_sum(typer, root);
	case ROOT_MERGE:
		return type_merge(typer, root, index);
	default:
		return found;
	}
}

/* Roots come in the order of execution but for loops, so few rounds are needed. */
static bool spread(const struct typer *typer)
{
	const struct flow *flow = typer->flow;
	bool changed = false;

	for (u32 i = NR_FIXED_ROOTS; i < flow->roots.len; i++) {
		struct pointee *pointee = pointee_of(typer, i);
		struct pointee found;

		if (!pointee->wanted ||
		    (pointee->settled && flow->roots.items[i].kind <= ROOT_RETURNED))
			continue;
		found = type_root(typer, i);
		changed |= !pointee->settled || found.source.type != pointee->source.type ||
			   found.source.offset != pointee->source.offset ||
			   found.indexed != pointee->indexed;
		found.uses = pointee->uses;
		found.wanted = true;
		found.settled = true;
		*pointee = found;
	}
	return changed;
}

bool pointees_find(struct pointee *pointees, const struct flow *flow, struct kernel *kernel)
{
	const struct typer typer = { kernel, flow, pointees };
	u32 round = 0;

	for (u32 i = 0; i < NR_FIXED_ROOTS; i++)
		pointees[i].settled = true;
	pointees[ROOT_THIS_CPU].is_cpu_offset = true;
	want_sources(&typer);
	read_prototypes(&typer);

	while (spread(&typer))
		if (++round == MAX_ROUNDS)
			return false;

	vec_for_each(step, &flow->steps)
		if (store_is_wanted(&typer, step))
			add_use(&typer, step->stored, target_of(pointer_at(&typer, step->address)),
				0);
	return true;
}
