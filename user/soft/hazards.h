/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel lines on which a watchpoint would bring the machine down.
 *
 * The handler of a trap runs some way before it turns the watchpoints off. If it
 * touches the watched word meanwhile, it traps again, on the same stack and
 * without end. So does an NMI that comes just then. The kernel refuses some such
 * addresses (within_cpu_entry()), but not the stack canary, nor what the
 * mitigations for speculation keep.
 */
#ifndef KC2C_SOFT_HAZARDS_H
#define KC2C_SOFT_HAZARDS_H

#include "types/kcore.h"
#include "util/map.h"

/* All zeroes covers the whole kernel. */
struct hazards {
	struct map lines;
};

/* Leaves them as they are without @kcore, or without the addresses of kallsyms. */
void hazards_find(struct hazards *hazards, struct kcore *kcore);
void hazards_free(struct hazards *hazards);

static inline bool hazards_known(const struct hazards *hazards)
{
	return hazards->lines.len;
}

/* Whether the line of @addr must not be watched. */
bool hazards_cover(const struct hazards *hazards, u64 addr);

#endif
