// SPDX-License-Identifier: GPL-2.0
#include "types/witness.h"

#define MAX_CALLERS 4
/* The interrupt may come some instructions late, in another function. */
#define MAX_SKIPPED_FRAMES 2
/* Constant addresses share one root; those this far apart share no object. */
#define MAX_DISTANCE 65536

static const struct function *function_at(struct witnesses *witnesses, const struct code *code)
{
	const u64 start = code->addr - code->symbol_offset - witnesses->kernel->slide;
	const struct symbol *symbol = code->symbol ? kernel_symbol(witnesses->kernel, start) : NULL;
	u32 *number;

	/* The module that was sampled may have made way for another. */
	if (!symbol || symbol->start != start ||
	    (symbol->module &&
	     strcmp(symbol->name, profile_str(witnesses->profile, code->symbol)) != 0))
		return NULL;

	number = map_slot(&witnesses->by_start, symbol->start, 0);
	if (!*number) {
		struct function *function = xcalloc(1, sizeof(*function));

		function_analyse(function, witnesses->kernel, symbol);
		*vec_push(&witnesses->functions) = function;
		*number = witnesses->functions.len;
	}
	return witnesses->functions.items[*number - 1];
}

static bool holds(const struct part *part, s64 offset)
{
	return offset >= part->offset &&
	       (offset - part->offset < part->type->size || ctype_is_flexible(part->type));
}

static bool contradicts(const struct part *a, const struct part *b)
{
	return a->offset < b->offset + b->type->size && b->offset < a->offset + a->type->size &&
	       !ctype_embeds(a->type, b->offset - a->offset, b->type) &&
	       !ctype_embeds(b->type, a->offset - b->offset, a->type);
}

static struct claim claim_of(const struct witnesses *witnesses, const char *function,
			     struct part part)
{
	return (struct claim){ part, function,
			       btf_types_is_common(witnesses->kernel->types, part.type) };
}

/*
 * A link of a list may belong to the head, though the code passes on what it
 * takes for the entry. So a use says nothing of an access to the link itself.
 */
static bool use_is_credible(const struct claim *source, const struct part *use)
{
	if (!source->part.type)
		return true;
	if (source->common && holds(&source->part, 0) && use->offset < source->part.offset)
		return false;
	return !contradicts(&source->part, use);
}

/* @value is the accessed address, as @function has it. */
static void gather(const struct witnesses *witnesses, const struct function *function,
		   struct value value, struct witness *witness)
{
	const struct pointee *pointee = &function->pointees[value.root];
	const char *name = function->symbol->name;
	struct claim source = {};

	if (pointee->source.type && ctype_is_record(pointee->source.type)) {
		struct part part = { pointee->source.type, pointee->source.offset - value.offset };

		if (pointee->indexed)
			witness->indexed = claim_of(witnesses, name, part);
		else
			*vec_push(&witness->claims) = source = claim_of(witnesses, name, part);
	}

	vec_for_each(use, &pointee->uses) {
		const struct part part = { use->type, use->offset - value.offset };
		struct claim claim;

		if (llabs(part.offset) >= MAX_DISTANCE || !use_is_credible(&source, &part))
			continue;
		claim = claim_of(witnesses, name, part);
		claim.widened = (use->offset < 0 && value.root != ROOT_ZERO) ||
				(source.part.type && part.type->size > source.part.type->size);
		*vec_push(&witness->claims) = claim;
	}

	vec_for_each(step, &function->flow.steps)
		if (step->insn.size && step->address.root == value.root &&
		    llabs(step->address.offset - value.offset) < MAX_DISTANCE)
			*vec_push(&witness->touches) = (struct touch){
				step->address.offset - value.offset,
				step->insn.size,
			};
}

static const struct code *frame_of(const struct profile *profile, const struct site *site,
				   u32 index)
{
	const struct stack *stack = &profile->stacks.items[site->stack];
	const struct code *code;

	if (index >= stack->len)
		return NULL;
	code = &profile->codes.items[profile->ids.items[stack->first + index]];
	return kc2c_is_kernel(code->addr) ? code : NULL;
}

/* Finds the call of @callee in the stack, from *@frame on. A tail call leaves none. */
static const struct step *find_call(struct witnesses *witnesses, const struct site *site,
				    u32 *frame, const struct function **function)
{
	const u64 callee = (*function)->flow.start;
	const u32 last = *frame ?: MAX_SKIPPED_FRAMES;
	const struct code *code;

	while (*frame <= last && (code = frame_of(witnesses->profile, site, (*frame)++))) {
		const struct step *step;

		*function = code->flags & CODE_RETURN ? function_at(witnesses, code) : NULL;
		if (!*function)
			continue;
		step = flow_step(&(*function)->flow, code->addr - witnesses->kernel->slide - 1);
		if (step && step->insn.op == OP_CALL && step->insn.imm == callee)
			return step;
	}
	return NULL;
}

bool insn_explains(const struct insn *insn, const struct site *site)
{
	/* The software source gives the size whenever it has found the instruction. */
	if ((site->kind & KC2C_KIND(KC2C_STORE) && !insn->writes) ||
	    (site->kind & KC2C_KIND(KC2C_INFERRED) && !site->size))
		return false;
	return insn->size && (insn->reads || !(site->kind & KC2C_KIND(KC2C_LOAD)) ||
			      site->kind & KC2C_KIND(KC2C_INFERRED));
}

static void follow_code(struct witnesses *witnesses, const struct site *site,
			struct witness *witness)
{
	const struct code *code = &witnesses->profile->codes.items[site->code];
	const struct function *function = function_at(witnesses, code);
	const u64 addr = code->addr - witnesses->kernel->slide;
	const struct step *step = function ? flow_step(&function->flow, addr) : NULL;
	struct value value;
	u32 frame = 0;

	if (!step || step->insn.addr != addr || !insn_explains(&step->insn, site))
		return;

	value = step->address;
	witness->followed = value.root;
	for (u32 depth = 0; value.root; depth++) {
		const u32 arg = value.root - ROOT_FIRST_ARG;

		gather(witnesses, function, value, witness);
		if (arg >= FLOW_NR_ARGS || depth == MAX_CALLERS)
			break;
		step = find_call(witnesses, site, &frame, &function);
		if (!step)
			break;
		value = (struct value){ step->args[arg].root,
					step->args[arg].offset + value.offset };
	}
}

static void add_mentions(const struct witnesses *witnesses, const struct code *code,
			 struct witness *witness)
{
	const char *name = profile_str(witnesses->profile, code->symbol);
	char *module __free = module_of_binary(witnesses->profile, code->binary);
	struct prototype prototype;

	if (!btf_types_function(witnesses->kernel->types, module, name, &prototype))
		return;
	for (u32 i = 0; i <= NR_ARG_REGISTERS; i++) {
		struct ctype *type = i < NR_ARG_REGISTERS ? prototype.args[i] : prototype.result;

		type = type ? ctype_plain(type) : NULL;
		if (type && type->kind == CTYPE_POINTER && ctype_is_record(type->target))
			*vec_push(&witness->mentions) = claim_of(witnesses, name,
								 (struct part){ type->target });
	}
}

static bool name_has(const struct profile *profile, u32 code, const char *const *words)
{
	const char *name = profile_str(profile, profile->codes.items[code].symbol);

	while (*words && !strstr(name, *words))
		words++;
	return *words;
}

static bool code_is_bulk(const struct profile *profile, u32 code)
{
	static const char *const words[] = { "memset",	 "memcpy",   "memmove",	   "copy_user",
					     "rep_movs", "rep_stos", "clear_page", NULL };

	return name_has(profile, code, words);
}

bool code_is_allocator(const struct profile *profile, u32 code)
{
	static const char *const words[] = { "kmem_cache_", "kmalloc",	"kfree", "kvfree", "slab_",
					     "_slab",	    "freelist", "sheaf", "_pcs",   NULL };

	return name_has(profile, code, words);
}

static void hear(struct witnesses *witnesses, const struct site *site, struct witness *witness)
{
	const struct profile *profile = witnesses->profile;
	const struct code *code = &profile->codes.items[site->code];
	char *module __free = module_of_binary(profile, code->binary);

	witness->allocator = code_is_allocator(profile, site->code);
	witness->bulk = code_is_bulk(profile, site->code);
	witness->undescribed = !btf_types_has_module(witnesses->kernel->types, module);
	if (witnesses->kernel->has_code)
		follow_code(witnesses, site, witness);

	add_mentions(witnesses, code, witness);
	for (u32 i = 0; i < MAX_CALLERS && (code = frame_of(profile, site, i)); i++)
		if (code->flags & CODE_RETURN)
			add_mentions(witnesses, code, witness);
}

const struct witness *witness_of(struct witnesses *witnesses, const struct site *site)
{
	static const struct witness silent;
	const u64 kind = (site->kind & (KC2C_KIND(KC2C_LOAD) | KC2C_KIND(KC2C_STORE))) << 1 |
			 !site->size;
	u32 *number;

	if (!witnesses->kernel->types ||
	    !kc2c_is_kernel(witnesses->profile->codes.items[site->code].addr))
		return &silent;

	number = map_slot(&witnesses->by_code, site->code, kind << 32 | site->stack);
	if (!*number) {
		struct witness *witness = xcalloc(1, sizeof(*witness));

		hear(witnesses, site, witness);
		*vec_push(&witnesses->all) = witness;
		*number = witnesses->all.len;
	}
	return witnesses->all.items[*number - 1];
}

void witnesses_free(struct witnesses *witnesses)
{
	vec_for_each(function, &witnesses->functions) {
		function_free(*function);
		free(*function);
	}
	vec_for_each(witness, &witnesses->all) {
		vec_free(&(*witness)->claims);
		vec_free(&(*witness)->touches);
		vec_free(&(*witness)->mentions);
		free(*witness);
	}
	vec_free(&witnesses->functions);
	vec_free(&witnesses->all);
	map_free(&witnesses->by_start);
	map_free(&witnesses->by_code);
}

static bool is_admitted(const struct claim *claim, u32 also)
{
	return (!claim->common || also & CLAIMS_COMMON) &&
	       (!claim->widened || also & CLAIMS_WIDENED);
}

const struct claim *witness_holder(const struct witness *witness, u32 also)
{
	const struct claim *largest = NULL;

	vec_for_each(claim, &witness->claims)
		if (is_admitted(claim, also) && holds(&claim->part, 0) &&
		    (!largest || claim->part.type->size > largest->part.type->size))
			largest = claim;

	/* A void pointer may be cast to one struct on one path, and to another elsewhere. */
	vec_for_each(claim, &witness->claims)
		if (largest && is_admitted(claim, also & ~CLAIMS_COMMON) &&
		    contradicts(&claim->part, &largest->part))
			return NULL;
	return largest;
}

bool witness_allows(const struct witness *witness, struct ctype *type, s64 offset)
{
	const struct part whole = { type, -offset };

	vec_for_each(claim, &witness->claims)
		if (contradicts(&whole, &claim->part))
			return false;
	return true;
}
