// SPDX-License-Identifier: GPL-2.0
#include "symbols/frames.h"

#include <dwarf.h>

#include "symbols/section.h"

/* DWARF's register numbers, from the System V ABI. */
#define DWARF_RBP 6
#define DWARF_RSP 7
#define NR_PROBES 512

static bool is_saved(Dwarf_Frame *frame, int reg)
{
	Dwarf_Op buffer[3], *ops;
	size_t len;

	return !dwarf_frame_register(frame, reg, buffer, &ops, &len) && len;
}

enum frame_kind frame_at(struct image *image, u64 addr)
{
	Dwarf_CFI *cfi = image_cfi(image);
	Dwarf_Frame *frame __free = NULL;
	GElf_Ehdr header;
	Dwarf_Op *cfa;
	size_t len;

	if (!cfi || !gelf_getehdr(image_elf(image), &header) || header.e_machine != EM_X86_64 ||
	    dwarf_cfi_addrframe(cfi, addr, &frame) || dwarf_frame_cfa(frame, &cfa, &len) ||
	    len != 1 || cfa->atom != DW_OP_bregx ||
	    !is_saved(frame, dwarf_frame_info(frame, NULL, NULL, NULL)))
		return FRAME_UNKNOWN;
	if (cfa->number != DWARF_RSP)
		return cfa->number == DWARF_RBP ? FRAME_LINKED : FRAME_UNKNOWN;

	/* The stack holds only the return address, and perhaps the push that starts a prologue. */
	return cfa->number2 <= (is_saved(frame, DWARF_RBP) ? 16 : 8) ? FRAME_NONE : FRAME_UNLINKED;
}

bool image_omits_frame_pointers(struct image *image)
{
	u32 votes[FRAME_UNLINKED + 1] = {};
	GElf_Shdr text;

	if (!section_find(image_elf(image), ".text", &text))
		return false;
	for (u64 i = 0; i < NR_PROBES; i++)
		votes[frame_at(image, text.sh_addr + i * text.sh_size / NR_PROBES)]++;
	return votes[FRAME_UNLINKED] > votes[FRAME_LINKED];
}
