/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds BTF types by name. libbpf compares every name on each search, which
 * takes a millisecond in a kernel's BTF, and stops at the first of equal names.
 */
#ifndef KC2C_TYPES_BTF_NAMES_H
#define KC2C_TYPES_BTF_NAMES_H

#include <bpf/btf.h>

#include "util/base.h"

struct btf_names {
	const struct btf *btf;
	u32 first_id; /* of split BTF, only its own types are indexed */
	u32 bits;
	u32 *heads;
	u32 *next;
};

void btf_names_init(struct btf_names *names, const struct btf *btf);
void btf_names_free(struct btf_names *names);

/* The next type after @id (0 at first) with this name and kind, or 0. */
u32 btf_names_next(const struct btf_names *names, const char *name, u32 kind, u32 id);

#endif
