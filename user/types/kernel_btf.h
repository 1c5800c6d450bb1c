/* SPDX-License-Identifier: GPL-2.0 */
/* The BTF of the running kernel, read once and kept until the process ends. */
#ifndef KC2C_TYPES_KERNEL_BTF_H
#define KC2C_TYPES_KERNEL_BTF_H

#include "types/btf_names.h"

#define KERNEL_BTF_DIR "/sys/kernel/btf"

/* NULL and errno if there is none, or libbpf cannot read it. */
struct btf *kernel_btf(void);

/* Its index by name, or NULL likewise. */
const struct btf_names *kernel_btf_names(void);

/* As btf__find_by_name_kind() on kernel_btf(), but indexed, and 0 for none. */
u32 kernel_btf_find(const char *name, u32 kind);

#endif
