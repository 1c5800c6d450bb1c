// SPDX-License-Identifier: GPL-2.0
#include "types/x86.h"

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

static void read_memory_operand(const ZydisDecodedOperand *operand, struct insn *insn)
{
	insn->base = reg_of(operand->mem.base);
	insn->index = reg_of(operand->mem.index);
	insn->scale = operand->mem.scale;
	insn->disp = operand->mem.disp.value;
	insn->per_cpu = operand->mem.segment == ZYDIS_REGISTER_GS;
	insn->per_thread = operand->mem.segment == ZYDIS_REGISTER_FS;
	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		insn->disp += insn->addr + insn->length;
	if (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
		return;

	insn->size = operand->size / 8;
	insn->reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
	insn->writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

static void read_operands(const ZydisDecodedInstruction *decoded,
			  const ZydisDecodedOperand *operands, struct insn *insn)
{
	for (u32 i = 0; i < decoded->operand_count; i++) {
		const ZydisDecodedOperand *operand = &operands[i];

		/* Hidden memory operands are those of the stack and of string moves. */
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
		    decoded->mnemonic != ZYDIS_MNEMONIC_NOP)
			read_memory_operand(operand, insn);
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
			insn->imm = operand->imm.value.s +
				    (operand->imm.is_relative ? insn->addr + insn->length : 0);
	}
}

static u8 classify_move(const ZydisDecodedOperand *operands, struct insn *insn)
{
	if (operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && insn->clobbers &&
	    operands[0].size >= 32) {
		insn->dst = reg_of(operands[0].reg.value);
		if (operands[0].size == 32)
			insn->imm = (u32)insn->imm;
		return OP_CONST;
	}
	if (insn->dst != NO_REG)
		return insn->src != NO_REG ? OP_MOVE : insn->reads ? OP_LOAD : OP_OTHER;
	return insn->src != NO_REG && insn->writes ? OP_STORE : OP_OTHER;
}

static u8 classify_sum(bool subtracts, const ZydisDecodedOperand *operands, struct insn *insn)
{
	if (insn->dst == NO_REG)
		return OP_OTHER;
	if (operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		insn->imm = subtracts ? -insn->imm : insn->imm;
		return OP_ADD_CONST;
	}
	return subtracts ? OP_OTHER : insn->reads ? OP_ADD_LOAD : OP_ADD;
}

static u8 classify_by_category(const ZydisDecodedInstruction *decoded, struct insn *insn)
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
		   struct insn *insn)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		return classify_move(operands, insn);
	case ZYDIS_MNEMONIC_LEA:
		return insn->dst != NO_REG ? OP_ADDRESS : OP_OTHER;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		return classify_sum(decoded->mnemonic == ZYDIS_MNEMONIC_SUB, operands, insn);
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

static u64 mask_of(ZydisMnemonic mnemonic, const struct insn *insn)
{
	const u64 all = insn->size < 8 ? (1ULL << insn->size * 8) - 1 : ~0ULL;

	switch (mnemonic) {
	case ZYDIS_MNEMONIC_TEST:
	case ZYDIS_MNEMONIC_OR:
	case ZYDIS_MNEMONIC_XOR:
		return insn->imm & all;
	case ZYDIS_MNEMONIC_AND:
		return ~insn->imm & all;
	default:
		return 0;
	}
}

bool x86_decode(const u8 *code, size_t len, u64 addr, struct insn *insn)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	ZydisDecoderContext context;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, code, len, &decoded)) ||
	    ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &decoded, operands,
						   decoded.operand_count)))
		return false;

	*insn = (struct insn){
		.addr = addr,
		.length = decoded.length,
		.dst = decoded.operand_count_visible > 0 ? whole_reg(&operands[0]) : NO_REG,
		.src = decoded.operand_count_visible > 1 ? whole_reg(&operands[1]) : NO_REG,
		.base = NO_REG,
		.index = NO_REG,
	};
	read_operands(&decoded, operands, insn);
	if (insn->size && decoded.operand_count_visible == 2 &&
	    operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		insn->mask = mask_of(decoded.mnemonic, insn);
	insn->locked = decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
		       (decoded.mnemonic == ZYDIS_MNEMONIC_XCHG && insn->size);
	insn->pauses = decoded.mnemonic == ZYDIS_MNEMONIC_PAUSE;
	insn->op = classify(&decoded, operands, insn);
	return true;
}

#else

/* Builds for other machines do without Zydis. */
bool x86_decode(const u8 *code, size_t len, u64 addr, struct insn *insn)
{
	return false;
}

#endif
