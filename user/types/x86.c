// SPDX-License-Identifier: GPL-2.0
/*
 * An instruction is a head, which says what it does, and up to two numbers: a
 * displacement and an immediate. Zydis takes a thousand instructions to decode
 * one, but a kernel has few distinct heads, so a cache keeps what each means.
 */
#include "types/x86.h"

#define CACHE_BITS 12
#define MAX_HEAD 7

enum form_flags {
	DISP_RELATIVE = 1 << 0,
	IMM_RELATIVE = 1 << 1,
	IMM_SIGNED = 1 << 2,
	IMM_NEGATED = 1 << 3,
	IMM_32_BITS = 1 << 4,
	IMM_SETS_BITS = 1 << 5, /* or tests, or flips */
	IMM_KEEPS_BITS = 1 << 6,
	DISP_USED = 1 << 7, /* that of a nop is padding */
};

/* What a head means. The numbers in @insn are still as they were encoded. */
struct x86_form {
	u64 key;
	struct insn insn;
	u8 flags;
	u8 head_len; /* 0 unless nothing but the two numbers follows the head */
	u8 disp_len;
	u8 imm_len;
};

#ifdef __x86_64__

#include <Zydis/Zydis.h>

static u8 reg_of(ZydisRegister reg)
{
	reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
	return reg >= ZYDIS_REGISTER_RAX && reg <= ZYDIS_REGISTER_R15 ? reg - ZYDIS_REGISTER_RAX :
									NO_REG;
}

static u8 whole_reg(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size == 64 ?
		       reg_of(operand->reg.value) :
		       NO_REG;
}

static void read_memory_operand(const ZydisDecodedOperand *operand, struct x86_form *form)
{
	struct insn *insn = &form->insn;

	insn->base = reg_of(operand->mem.base);
	insn->index = reg_of(operand->mem.index);
	insn->scale = operand->mem.scale;
	insn->disp = operand->mem.disp.value;
	form->flags |= DISP_USED;
	insn->per_cpu = operand->mem.segment == ZYDIS_REGISTER_GS;
	insn->per_thread = operand->mem.segment == ZYDIS_REGISTER_FS;
	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		form->flags |= DISP_RELATIVE;
	if (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
		return;

	insn->size = operand->size / 8;
	insn->reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
	insn->writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

static void read_immediate(const ZydisDecodedOperand *operand, struct x86_form *form)
{
	form->insn.imm = operand->imm.value.s;
	form->flags |= operand->imm.is_relative ? IMM_RELATIVE : 0;
}

static void read_operands(const ZydisDecodedInstruction *decoded,
			  const ZydisDecodedOperand *operands, struct x86_form *form)
{
	struct insn *insn = &form->insn;

	for (u32 i = 0; i < decoded->operand_count; i++) {
		const ZydisDecodedOperand *operand = &operands[i];

		/* Hidden memory operands are those of the stack and of string moves. */
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
		    decoded->mnemonic != ZYDIS_MNEMONIC_NOP)
			read_memory_operand(operand, form);
		else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
			 decoded->meta.category == ZYDIS_CATEGORY_STRINGOP)
			*(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ?
				  &insn->string_writes :
				  &insn->string_reads) = true;
		else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
			 operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
			 reg_of(operand->reg.value) != NO_REG)
			insn->clobbers |= 1U << reg_of(operand->reg.value);
		else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
			read_immediate(operand, form);
	}
}

static u8 classify_move(const ZydisDecodedOperand *operands, struct x86_form *form)
{
	struct insn *insn = &form->insn;

	if (operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && insn->clobbers &&
	    operands[0].size >= 32) {
		insn->dst = reg_of(operands[0].reg.value);
		if (operands[0].size == 32)
			form->flags |= IMM_32_BITS;
		return OP_CONST;
	}
	if (insn->dst != NO_REG)
		return insn->src != NO_REG ? OP_MOVE : insn->reads ? OP_LOAD : OP_OTHER;
	return insn->src != NO_REG && insn->writes ? OP_STORE : OP_OTHER;
}

static u8 classify_sum(bool subtracts, const ZydisDecodedOperand *operands, struct x86_form *form)
{
	const struct insn *insn = &form->insn;

	if (insn->dst == NO_REG)
		return OP_OTHER;
	if (operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		form->flags |= subtracts ? IMM_NEGATED : 0;
		return OP_ADD_CONST;
	}
	return subtracts ? OP_OTHER : insn->reads ? OP_ADD_LOAD : OP_ADD;
}

static u8 classify_by_category(const ZydisDecodedInstruction *decoded, const struct insn *insn)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return OP_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return OP_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return OP_JUMP;
	case ZYDIS_CATEGORY_RET:
		return OP_RETURN;
	case ZYDIS_CATEGORY_CMOV:
		return insn->dst != NO_REG && insn->src != NO_REG ? OP_SELECT : OP_OTHER;
	default:
		return OP_OTHER;
	}
}

static u8 classify(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
		   struct x86_form *form)
{
	struct insn *insn = &form->insn;

	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		return classify_move(operands, form);
	case ZYDIS_MNEMONIC_LEA:
		return insn->dst != NO_REG ? OP_ADDRESS : OP_OTHER;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		return classify_sum(decoded->mnemonic == ZYDIS_MNEMONIC_SUB, operands, form);
	case ZYDIS_MNEMONIC_XOR:
		if (!insn->clobbers || insn->size || operands[0].size < 32 ||
		    operands[1].type != ZYDIS_OPERAND_TYPE_REGISTER ||
		    operands[0].reg.value != operands[1].reg.value)
			return OP_OTHER;
		insn->dst = reg_of(operands[0].reg.value);
		return OP_CONST;
	case ZYDIS_MNEMONIC_PUSH:
		insn->src = insn->dst;
		return OP_PUSH;
	case ZYDIS_MNEMONIC_POP:
		return OP_POP;
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_INT3:
		return OP_TRAP;
	default:
		return classify_by_category(decoded, insn);
	}
}

static u8 mask_flags(ZydisMnemonic mnemonic)
{
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_TEST:
	case ZYDIS_MNEMONIC_OR:
	case ZYDIS_MNEMONIC_XOR:
		return IMM_SETS_BITS;
	case ZYDIS_MNEMONIC_AND:
		return IMM_KEEPS_BITS;
	default:
		return 0;
	}
}

/* The encodings of vector instructions scale their numbers, or give them other meanings. */
static void measure_parts(const ZydisDecodedInstruction *decoded, struct x86_form *form)
{
	if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY || decoded->raw.imm[1].size)
		return;
	form->disp_len = decoded->raw.disp.size / 8;
	form->imm_len = decoded->raw.imm[0].size / 8;
	form->head_len = decoded->length - form->disp_len - form->imm_len;
	form->flags |= decoded->raw.imm[0].is_signed ? IMM_SIGNED : 0;
}

static bool decode_form(const u8 *code, size_t len, struct x86_form *form)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	struct insn *insn = &form->insn;
	ZydisDecodedInstruction decoded;
	ZydisDecoderContext context;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, code, len, &decoded)) ||
	    ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &decoded, operands,
						   decoded.operand_count)))
		return false;

	*form = (struct x86_form){};
	*insn = (struct insn){
		.length = decoded.length,
		.dst = decoded.operand_count_visible > 0 ? whole_reg(&operands[0]) : NO_REG,
		.src = decoded.operand_count_visible > 1 ? whole_reg(&operands[1]) : NO_REG,
		.base = NO_REG,
		.index = NO_REG,
	};
	read_operands(&decoded, operands, form);
	if (insn->size && decoded.operand_count_visible == 2 &&
	    operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		form->flags |= mask_flags(decoded.mnemonic);
	insn->locked = decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
		       (decoded.mnemonic == ZYDIS_MNEMONIC_XCHG && insn->size);
	insn->pauses = decoded.mnemonic == ZYDIS_MNEMONIC_PAUSE;
	insn->op = classify(&decoded, operands, form);
	measure_parts(&decoded, form);
	return true;
}

#else

/* Builds for other machines do without Zydis. */
static bool decode_form(const u8 *code, size_t len, struct x86_form *form)
{
	return false;
}

#endif

/* Turns the numbers of @insn from what is encoded into what they mean at @addr. */
static void place(struct insn *insn, u8 flags, u64 addr)
{
	const u64 next = addr + insn->length;

	insn->addr = addr;
	if (flags & DISP_RELATIVE)
		insn->disp += next;
	if (flags & IMM_RELATIVE)
		insn->imm += next;
	if (flags & IMM_NEGATED)
		insn->imm = -insn->imm;
	if (flags & IMM_32_BITS)
		insn->imm = (u32)insn->imm;
	if (flags & (IMM_SETS_BITS | IMM_KEEPS_BITS))
		insn->mask = (flags & IMM_SETS_BITS ? insn->imm : ~insn->imm) &
			     (insn->size < 8 ? (1ULL << insn->size * 8) - 1 : ~0ULL);
}

bool x86_decode(const u8 *code, size_t len, u64 addr, struct insn *insn)
{
	struct x86_form form;

	if (!decode_form(code, len, &form))
		return false;
	*insn = form.insn;
	place(insn, form.flags, addr);
	return true;
}

/* Reads eight bytes, and keeps the first @len. */
static u64 number_at(const u8 *code, u32 len, bool is_signed)
{
	const u32 spare = 64 - len * 8;
	u64 word;

	memcpy(&word, code, sizeof(word));
	return is_signed ? (u64)((s64)(word << spare) >> spare) : word << spare >> spare;
}

static u64 key_of(const u8 *code, u32 head_len)
{
	return number_at(code, head_len, false) << 8 | head_len;
}

static struct x86_form *slot_of(const struct x86_cache *cache, u64 key)
{
	return &cache->forms[kc2c_hash(0, key) >> (64 - CACHE_BITS)];
}

/* No head is the start of another, so the first that matches is the one. */
static const struct x86_form *find_form(const struct x86_cache *cache, const u8 *code)
{
	for (u32 head_len = 1; head_len <= MAX_HEAD; head_len++) {
		const u64 key = key_of(code, head_len);

		if (slot_of(cache, key)->key == key)
			return slot_of(cache, key);
	}
	return NULL;
}

bool x86_decode_cached(struct x86_cache *cache, const u8 *code, size_t len, u64 addr,
		       struct insn *insn)
{
	const struct x86_form *form;
	struct x86_form fresh;

	if (!cache->forms)
		cache->forms = xcalloc(1 << CACHE_BITS, sizeof(*cache->forms));
	form = find_form(cache, code);
	if (!form) {
		if (!decode_form(code, len, &fresh))
			return false;
		if (fresh.head_len && fresh.head_len <= MAX_HEAD) {
			fresh.key = key_of(code, fresh.head_len);
			*slot_of(cache, fresh.key) = fresh;
		}
		form = &fresh;
	}

	*insn = form->insn;
	code += form->head_len;
	if (form->disp_len && form->flags & DISP_USED)
		insn->disp = number_at(code, form->disp_len, true);
	if (form->imm_len)
		insn->imm = number_at(code + form->disp_len, form->imm_len,
				      form->flags & IMM_SIGNED);
	place(insn, form->flags, addr);
	return insn->length <= len;
}

void x86_cache_free(struct x86_cache *cache)
{
	free(cache->forms);
}
