// SPDX-License-Identifier: GPL-2.0
#include "types/witness.h"

#define MAX_CALLERS 4
/* The interrupt may come some instructions late, in another function. */
#define MAX_SKIPPED_FRAMES 2
/* Constant addresses share one root; those this far apart share no object. */
#define MAX_DISTANCE 65536

/* The codes that have a say on one access: its own, and those of some callers. */
struct trail {
	u32 len;
	u32 codes[1 + MAX_CALLERS];
	/* The accessed address as each has it, if the first could be followed. */
	struct operand addresses[1 + MAX_CALLERS];
};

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
	return (struct claim){ part, function, btf_types_is_common(witnesses->types, part.type) };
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

static void gather(const struct witnesses *witnesses, struct operand address,
		   struct witness *witness)
{
	const struct pointee *pointee = &address.pointer->pointee;
	const char *name = address.pointer->function->name;
	struct claim source = {};

	if (pointee->source.type && ctype_is_record(pointee->source.type)) {
		struct part part = { pointee->source.type,
				     pointee->source.offset - address.offset };

		if (pointee->indexed)
			witness->indexed = claim_of(witnesses, name, part);
		else
			*vec_push(&witness->claims) = source = claim_of(witnesses, name, part);
	}

	vec_for_each(use, &pointee->uses) {
		const struct part part = { use->type, use->offset - address.offset };
		struct claim claim;

		if (llabs(part.offset) >= MAX_DISTANCE || !use_is_credible(&source, &part))
			continue;
		claim = claim_of(witnesses, name, part);
		claim.widened = (use->offset < 0 && address.pointer->root != ROOT_ZERO) ||
				(source.part.type && part.type->size > source.part.type->size);
		*vec_push(&witness->claims) = claim;
	}

	vec_for_each(reach, &address.pointer->reaches)
		if (llabs(reach->offset - address.offset) < MAX_DISTANCE)
			*vec_push(&witness->touches) =
				(struct touch){ reach->offset - address.offset, reach->size };
}

/* A code of the kernel, or 0. */
static u32 frame_of(const struct profile *profile, const struct site *site, u32 index)
{
	const struct stack *stack = &profile->stacks.items[site->stack];
	const u32 code = index < stack->len ? profile->ids.items[stack->first + index] : 0;

	return kc2c_is_kernel(profile->codes.items[code].addr) ? code : 0;
}

/* The code that @callee returns to, from *@frame on, or 0. A tail call leaves none. */
static u32 find_caller(struct operands *operands, const struct site *site, u64 callee, u32 *frame)
{
	const u32 last = *frame ?: MAX_SKIPPED_FRAMES;
	u32 code;

	while (*frame <= last && (code = frame_of(operands->profile, site, (*frame)++))) {
		const struct call *call = operands_call(operands, code);

		if (call && call->callee == callee)
			return code;
	}
	return 0;
}

/* An address that came as an argument leads on to the caller. */
static void follow_address(struct operands *operands, const struct site *site, struct trail *trail)
{
	for (u32 frame = 0; trail->len <= MAX_CALLERS; trail->len++) {
		const struct operand *inner = &trail->addresses[trail->len - 1];
		const u32 arg = inner->pointer->root - ROOT_FIRST_ARG;
		const struct operand *outer;
		u32 caller;

		if (arg >= NR_ARG_REGISTERS)
			return;
		caller = find_caller(operands, site, inner->pointer->function->start, &frame);
		outer = caller ? &operands_call(operands, caller)->args[arg] : NULL;
		if (!outer || !outer->pointer)
			return;
		trail->codes[trail->len] = caller;
		trail->addresses[trail->len] = (struct operand){ outer->pointer,
								 outer->offset + inner->offset };
	}
}

static void find_trail(struct operands *operands, const struct site *site, struct trail *trail)
{
	const struct profile *profile = operands->profile;
	u32 code;

	trail->len = 1;
	trail->codes[0] = site->code;
	trail->addresses[0] = operands_address(operands, site);
	if (trail->addresses[0].pointer) {
		follow_address(operands, site, trail);
		return;
	}
	for (u32 i = 0; i < MAX_CALLERS && (code = frame_of(profile, site, i)); i++)
		if (profile->codes.items[code].flags & CODE_RETURN)
			trail->codes[trail->len++] = code;
}

static void add_mentions(const struct witnesses *witnesses, const struct code *code,
			 struct witness *witness)
{
	const struct profile *profile = witnesses->operands->profile;
	const char *name = profile_str(profile, code->symbol);
	char *module __free = module_of_binary(profile, code->binary);
	struct prototype prototype;

	if (!btf_types_function(witnesses->types, module, name, &prototype))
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

static const struct witness *hear(struct witnesses *witnesses, const struct trail *trail)
{
	const struct profile *profile = witnesses->operands->profile;
	char *module __free = module_of_binary(profile,
					       profile->codes.items[trail->codes[0]].binary);
	struct witness *draft = &witnesses->draft;
	struct witness witness = {
		.undescribed = !btf_types_has_module(witnesses->types, module),
		.allocator = code_is_allocator(profile, trail->codes[0]),
		.bulk = code_is_bulk(profile, trail->codes[0]),
	};

	draft->claims.len = 0;
	draft->touches.len = 0;
	draft->mentions.len = 0;
	draft->indexed = (struct claim){};
	for (u32 i = 0; i < trail->len; i++)
		if (trail->addresses[0].pointer)
			gather(witnesses, trail->addresses[i], draft);
		else
			add_mentions(witnesses, &profile->codes.items[trail->codes[i]], draft);

	witness.indexed = draft->indexed;
	store_keep_vec(&witnesses->store, &witness.claims, &draft->claims);
	store_keep_vec(&witnesses->store, &witness.touches, &draft->touches);
	store_keep_vec(&witnesses->store, &witness.mentions, &draft->mentions);
	return store_keep(&witnesses->store, &witness);
}

static u32 find_witness(struct witnesses *witnesses, const struct site *site)
{
	struct trail trail;
	u64 callers = 0;
	u32 *number;

	find_trail(witnesses->operands, site, &trail);
	for (u32 i = 1; i < trail.len; i++)
		callers = kc2c_hash(callers, trail.codes[i]);

	number = map_slot(&witnesses->by_trail, (u64)site->code << 1 | !trail.addresses[0].pointer,
			  callers);
	if (!*number) {
		*vec_push(&witnesses->all) = hear(witnesses, &trail);
		*number = witnesses->all.len;
	}
	return *number;
}

const struct witness *witness_of(struct witnesses *witnesses, const struct site *site)
{
	static const struct witness silent;
	const struct profile *profile = witnesses->operands->profile;
	u32 *number = &witnesses->of_site[vec_index(&profile->sites, site)];

	if (!*number && witnesses->types && kc2c_is_kernel(profile->codes.items[site->code].addr))
		*number = find_witness(witnesses, site);
	return *number ? witnesses->all.items[*number - 1] : &silent;
}

void witnesses_init(struct witnesses *witnesses, struct operands *operands)
{
	*witnesses = (struct witnesses){
		.operands = operands,
		.types = operands->kernel->types,
		.of_site = xcalloc(operands->profile->sites.len, sizeof(*witnesses->of_site)),
	};
}

void witnesses_free(struct witnesses *witnesses)
{
	free(witnesses->of_site);
	vec_free(&witnesses->all);
	map_free(&witnesses->by_trail);
	vec_free(&witnesses->draft.claims);
	vec_free(&witnesses->draft.touches);
	vec_free(&witnesses->draft.mentions);
	store_free(&witnesses->store);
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
