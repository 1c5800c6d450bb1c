// SPDX-License-Identifier: GPL-2.0
/*
 * What the handlers touch depends on the version, the compiler and the patches
 * made at boot, so it is read from the running code. The kernel's build sees to
 * it that such early code lies in two sections, which bound the walk.
 */
#include "soft/hazards.h"

#include "soft/passage.h"
#include "soft/scope.h"
#include "symbols/running.h"

enum landmark {
	DEBUG_ENTRY,
	NMI_ENTRY,
	ENTRY_START,
	ENTRY_END,
	NOINSTR_START,
	NOINSTR_END,
	CPU_OFFSETS,
	NR_LANDMARKS
};

static const char *const landmark_names[NR_LANDMARKS] = {
	[DEBUG_ENTRY] = "asm_exc_debug",	  [NMI_ENTRY] = "asm_exc_nmi",
	[ENTRY_START] = "__entry_text_start",	  [ENTRY_END] = "__entry_text_end",
	[NOINSTR_START] = "__noinstr_text_start", [NOINSTR_END] = "__noinstr_text_end",
	[CPU_OFFSETS] = "__per_cpu_offset",
};

struct walk {
	struct memory kernel;
	u64 landmarks[NR_LANDMARKS];
	VEC(u64) cpu_offsets;
	VEC(u64) pending; /* targets of jumps and calls */
	struct map seen; /* instructions */
	struct map lines;
};

static bool find_landmarks(struct walk *walk)
{
	const struct symtab *kallsyms = running_kallsyms(LISTING_WHOLE);

	for (u32 i = 0; i < NR_LANDMARKS; i++) {
		const struct symbol *symbol =
			kallsyms ? symtab_find_name(kallsyms, landmark_names[i]) : NULL;

		if (!symbol)
			return false;
		walk->landmarks[i] = symbol->start;
	}
	return true;
}

/* A thread takes its watchpoints to any CPU, even one that comes online later. */
static bool read_cpu_offsets(struct walk *walk)
{
	struct cpus possible;

	if (cpus_read("/sys/devices/system/cpu/possible", &possible))
		return false;
	cpus_for_each(cpu, &possible)
		if (!memory_read(&walk->kernel, walk->landmarks[CPU_OFFSETS] + cpu * sizeof(u64),
				 vec_push(&walk->cpu_offsets), sizeof(u64)))
			return false;
	return true;
}

static bool is_early_code(const struct walk *walk, u64 ip)
{
	const u64 *at = walk->landmarks;

	return (ip >= at[ENTRY_START] && ip < at[ENTRY_END]) ||
	       (ip >= at[NOINSTR_START] && ip < at[NOINSTR_END]);
}

static void add_operand(struct walk *walk, const struct insn *insn)
{
	if (!insn->size || insn->base != NO_REG)
		return;
	if (!insn->per_cpu)
		*map_slot(&walk->lines, line_of(insn->disp), 0) = true;
	else
		vec_for_each(offset, &walk->cpu_offsets)
			*map_slot(&walk->lines, line_of(*offset + insn->disp), 0) = true;
}

/* Goes on until the flow ends, or joins a known one. False if the code cannot be read. */
static bool follow(struct walk *walk, u64 ip)
{
	while (is_early_code(walk, ip) && !(*map_slot(&walk->seen, ip, 0))++) {
		u8 bytes[X86_MAX_LENGTH];
		struct insn insn;

		if (!memory_read(&walk->kernel, ip, bytes, sizeof(bytes)))
			return false;
		if (!x86_decode(bytes, sizeof(bytes), ip, &insn))
			break;
		add_operand(walk, &insn);
		if (insn_branches(&insn) || insn.op == OP_JUMP)
			*vec_push(&walk->pending) = insn.imm;
		if (insn_ends_flow(&insn))
			break;
		ip += insn.length;
	}
	return true;
}

void hazards_find(struct hazards *hazards, struct kcore *kcore)
{
	struct walk walk = { .kernel.kcore = kcore };
	bool whole = kcore && find_landmarks(&walk) && read_cpu_offsets(&walk);

	*vec_push(&walk.pending) = walk.landmarks[DEBUG_ENTRY];
	*vec_push(&walk.pending) = walk.landmarks[NMI_ENTRY];
	while (whole && walk.pending.len)
		whole = follow(&walk, walk.pending.items[--walk.pending.len]);

	if (whole)
		hazards->lines = walk.lines;
	else
		map_free(&walk.lines);
	map_free(&walk.seen);
	vec_free(&walk.pending);
	vec_free(&walk.cpu_offsets);
}

void hazards_free(struct hazards *hazards)
{
	map_free(&hazards->lines);
}

bool hazards_cover(const struct hazards *hazards, u64 addr)
{
	return kc2c_is_kernel(addr) &&
	       (!hazards_known(hazards) || map_get(&hazards->lines, line_of(addr), 0));
}
