/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The types, code and symbols of the kernel that was profiled: from the running
 * kernel if it is that one, and from its vmlinux if that is at hand.
 */
#ifndef KC2C_TYPES_KERNEL_H
#define KC2C_TYPES_KERNEL_H

#include "record/naming.h"
#include "symbols/symtab.h"
#include "types/btf_types.h"
#include "types/store.h"

/* Each of the pointers may be NULL. */
struct kernel {
	bool live;
	struct btf_types *types;
	int btf_error; /* of the running kernel's */
	struct image *vmlinux;
	u64 vmlinux_slide; /* from the file's addresses to the profile's */

	/* Code and symbols have the addresses of wherever they are read from. */
	struct kcore *kcore;
	int kcore_error;
	bool has_code;
	u64 slide;
	const struct symtab *symtab;
	/* The module answers for one address in microseconds, where kallsyms takes 100 ms. */
	struct link *link;
	const struct snapshot *snapshot; /* has the answers that it gave unasked */
	struct map reported_at;
	VEC(const struct known *) known;
	struct map known_at;
	struct store store;
};

void kernel_open(struct kernel *kernel, const struct profile *profile,
		 const struct naming_input *input);
void kernel_close(struct kernel *kernel);

/* These take a profile's address less the slide. */
size_t kernel_read(const struct kernel *kernel, u64 addr, void *buf, size_t len);
const struct symbol *kernel_symbol(struct kernel *kernel, u64 addr);
const struct prototype *kernel_prototype(struct kernel *kernel, u64 addr);
/* The type of the per-CPU variable that holds @addr, if BTF has it, and where it starts. */
struct ctype *kernel_variable(struct kernel *kernel, u64 addr, u64 *start);

/* The module that @binary is, for btf_types.h. The caller frees it. */
char *module_of_binary(const struct profile *profile, u32 binary);

#endif
