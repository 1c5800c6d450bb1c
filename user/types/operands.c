// SPDX-License-Identifier: GPL-2.0
#include "types/operands.h"

#define MAX_FUNCTION_SIZE 65536
/* A read of the kernel costs as much as copying this many bytes. */
#define WINDOW_SIZE 2048

struct instruction {
	struct memory_use use;
	union {
		struct operand address;
		const struct call *call; /* before a return address */
	};
	u32 rank; /* in the order */
	bool sampled;
	bool analysed;
};

/* The codes of one function, while it is analysed. */
struct analysis {
	struct operands *operands;
	const struct symbol *symbol;
	const u32 *first;
	const u32 *end;
	struct pointee *pointees; /* by root */
	struct pointer **pointers; /* likewise */
};

static const struct code *code_at(const struct operands *operands, u32 code)
{
	return &operands->profile->codes.items[code];
}

static u64 address_of(const struct operands *operands, u32 code)
{
	return code_at(operands, code)->addr - operands->kernel->slide;
}

static u64 function_of(const struct code *code)
{
	return code->addr - code->symbol_offset;
}

static int by_function(const void *a, const void *b, void *operands)
{
	const struct code *x = code_at(operands, *(const u32 *)a);
	const struct code *y = code_at(operands, *(const u32 *)b);

	return kc2c_cmp(function_of(x), function_of(y)) ?: kc2c_cmp(x->addr, y->addr);
}

static void decode_sampled(struct operands *operands)
{
	u8 window[WINDOW_SIZE + X86_CACHE_SLACK] = {};
	u64 start = 0, len = 0;

	vec_for_each(code, &operands->order) {
		struct instruction *instruction = &operands->instructions[*code];
		const u64 addr = address_of(operands, *code);
		struct insn insn;

		if (!instruction->sampled)
			continue;
		if (addr < start || addr - start >= len || len - (addr - start) < X86_MAX_LENGTH) {
			start = addr;
			len = kernel_read(operands->kernel, start, window, WINDOW_SIZE);
		}
		if (len && x86_decode_cached(&operands->flow.decoder, window + (addr - start),
					     len - (addr - start), addr, &insn))
			instruction->use = (struct memory_use){ insn.mask, insn.size, insn.reads,
								insn.writes };
	}
}

void operands_init(struct operands *operands, const struct profile *profile, struct kernel *kernel)
{
	*operands = (struct operands){ .profile = profile, .kernel = kernel };
	operands->instructions = xcalloc(profile->codes.len, sizeof(*operands->instructions));
	if (!kernel->has_code)
		return;

	vec_for_each(site, &profile->sites)
		operands->instructions[site->code].sampled = true;
	vec_for_each(code, &profile->codes)
		if (kc2c_is_kernel(code->addr))
			*vec_push(&operands->order) = vec_index(&profile->codes, code);
	if (operands->order.len)
		qsort_r(operands->order.items, operands->order.len, sizeof(u32), by_function,
			operands);
	vec_for_each(code, &operands->order)
		operands->instructions[*code].rank = vec_index(&operands->order, code);
	decode_sampled(operands);
}

void operands_free(struct operands *operands)
{
	free(operands->instructions);
	vec_free(&operands->order);
	flow_free(&operands->flow);
	store_free(&operands->store);
}

const struct memory_use *operands_use(const struct operands *operands, const struct site *site)
{
	const struct memory_use *use = &operands->instructions[site->code].use;

	if (!use->size || (site->kind & KC2C_KIND(KC2C_STORE) && !use->writes))
		return NULL;
	/* The software source gives the size whenever it has found the instruction. */
	if (site->kind & KC2C_KIND(KC2C_INFERRED))
		return site->size ? use : NULL;
	return use->reads || !(site->kind & KC2C_KIND(KC2C_LOAD)) ? use : NULL;
}

/* The access that @code makes, or the call that returns to it; or NULL. */
static const struct step *step_of(const struct analysis *analysis, u32 index)
{
	const struct operands *operands = analysis->operands;
	const struct code *code = code_at(operands, index);
	const u64 addr = address_of(operands, index);
	const struct step *step;

	/* The module that was sampled may have made way for another. */
	if (!code->symbol ||
	    (analysis->symbol->module &&
	     strcmp(analysis->symbol->name, profile_str(operands->profile, code->symbol)) != 0))
		return NULL;

	if (code->flags & CODE_RETURN) {
		step = flow_step(&operands->flow, addr - 1);
		return step && step->insn.op == OP_CALL ? step : NULL;
	}
	step = operands->instructions[index].use.size ? flow_step(&operands->flow, addr) : NULL;
	return step && step->insn.addr == addr ? step : NULL;
}

static void mark_wanted(const struct analysis *analysis, const struct step *step, u32 code)
{
	const struct flow *flow = &analysis->operands->flow;

	if (!(code_at(analysis->operands, code)->flags & CODE_RETURN))
		analysis->pointees[step->address.root].wanted = true;
	else
		for (u32 i = 0; i < NR_ARG_REGISTERS; i++)
			analysis->pointees[step_args(flow, step)[i].root].wanted = true;
}

static struct operand keep_operand(const struct analysis *analysis, struct value value)
{
	struct pointer **kept = &analysis->pointers[value.root];
	struct store *store = &analysis->operands->store;

	if (value.root && !*kept) {
		struct pointer pointer = { value.root, analysis->symbol,
					   analysis->pointees[value.root] };

		store_keep_vec(store, &pointer.pointee.uses, &analysis->pointees[value.root].uses);
		*kept = store_keep(store, &pointer);
	}
	return (struct operand){ *kept, value.offset };
}

static void keep_step(const struct analysis *analysis, const struct step *step, u32 code)
{
	struct operands *operands = analysis->operands;
	struct call call;

	if (!(code_at(operands, code)->flags & CODE_RETURN)) {
		operands->instructions[code].address = keep_operand(analysis, step->address);
		return;
	}
	call.callee = step->insn.imm;
	for (u32 i = 0; i < NR_ARG_REGISTERS; i++)
		call.args[i] = keep_operand(analysis, step_args(&operands->flow, step)[i]);
	operands->instructions[code].call = store_keep(&operands->store, &call);
}

static void keep_reaches(const struct analysis *analysis)
{
	const struct flow *flow = &analysis->operands->flow;

	vec_for_each(step, &flow->steps)
		if (step->insn.size && analysis->pointers[step->address.root])
			*vec_push(&analysis->pointers[step->address.root]->reaches) =
				(struct reach){ step->address.offset, step->insn.size };

	for (u32 root = 0; root < flow->roots.len; root++) {
		struct pointer *pointer = analysis->pointers[root];

		if (pointer) {
			typeof(pointer->reaches) grown = pointer->reaches;

			store_keep_vec(&analysis->operands->store, &pointer->reaches, &grown);
			vec_free(&grown);
		}
	}
}

static void visit_steps(const struct analysis *analysis,
			void (*visit)(const struct analysis *, const struct step *, u32))
{
	for (const u32 *code = analysis->first; code < analysis->end; code++) {
		const struct step *step = step_of(analysis, *code);

		if (step)
			visit(analysis, step, *code);
	}
}

static void analyse(struct analysis *analysis)
{
	struct kernel *kernel = analysis->operands->kernel;
	struct flow *flow = &analysis->operands->flow;
	const u64 start = analysis->symbol->start;
	const size_t size = min_t(u64, analysis->symbol->size, MAX_FUNCTION_SIZE);
	u8 *bytes __free = xcalloc(size + X86_CACHE_SLACK, 1);

	flow_analyse(flow, bytes, kernel_read(kernel, start, bytes, size), start);
	analysis->pointees = xcalloc(flow->roots.len, sizeof(*analysis->pointees));
	analysis->pointers = xcalloc(flow->roots.len, sizeof(*analysis->pointers));

	visit_steps(analysis, mark_wanted);
	if (pointees_find(analysis->pointees, flow, kernel)) {
		visit_steps(analysis, keep_step);
		keep_reaches(analysis);
	}

	for (u32 root = 0; root < flow->roots.len; root++)
		if (analysis->pointees[root].uses.len)
			vec_free(&analysis->pointees[root].uses);
	free(analysis->pointees);
	free(analysis->pointers);
}

static const struct instruction *analysed(struct operands *operands, u32 index)
{
	const struct instruction *instruction = &operands->instructions[index];
	const struct code *code = code_at(operands, index);
	const u32 *order = operands->order.items;
	const u64 start = function_of(code);
	u32 first = instruction->rank, end;
	const struct symbol *symbol;

	if (instruction->analysed || !code->symbol || !kc2c_is_kernel(code->addr) ||
	    !operands->kernel->has_code)
		return instruction;

	while (first && function_of(code_at(operands, order[first - 1])) == start)
		first--;
	for (end = first;
	     end < operands->order.len && function_of(code_at(operands, order[end])) == start;
	     end++)
		operands->instructions[order[end]].analysed = true;

	symbol = kernel_symbol(operands->kernel, start - operands->kernel->slide);
	if (symbol && symbol->start == start - operands->kernel->slide)
		analyse(&(struct analysis){ operands, symbol, order + first, order + end });
	return instruction;
}

struct operand operands_address(struct operands *operands, const struct site *site)
{
	if (!operands_use(operands, site) || code_at(operands, site->code)->flags & CODE_RETURN)
		return (struct operand){};
	return analysed(operands, site->code)->address;
}

const struct call *operands_call(struct operands *operands, u32 code)
{
	return code_at(operands, code)->flags & CODE_RETURN ? analysed(operands, code)->call : NULL;
}
