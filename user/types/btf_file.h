/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One file of BTF, used where it lies and indexed by name. libbpf would hold two
 * copies of a kernel's 5 MB while it loads, and compare every name on each search.
 * Only its accessors of a type are used, which are inline.
 */
#ifndef KC2C_TYPES_BTF_FILE_H
#define KC2C_TYPES_BTF_FILE_H

#include <bpf/btf.h>

#include "util/vec.h"

#define KERNEL_BTF_DIR "/sys/kernel/btf"
#define KERNEL_BTF KERNEL_BTF_DIR "/vmlinux"

/* All zeroes is closed. */
struct btf_file {
	void *data;
	size_t size;
	const char *strings;
	u32 strings_len;
	VEC(u32) offsets; /* of its types, in @data */

	/* A module's file goes on with the ids and the string offsets of the kernel's. */
	const struct btf_file *base;
	u32 first_id;
	u32 first_string;

	u32 bits;
	u32 *heads; /* ids, by the hash of their names */
	u32 *next;
};

/* Each returns a negative errno and leaves @file closed, or 0. @base may be NULL. */
int btf_file_open(struct btf_file *file, const char *path, const struct btf_file *base);
int btf_file_copy(struct btf_file *file, const void *data, size_t size);
void btf_file_close(struct btf_file *file);

/* What btf_file_open() would say of the running kernel's. */
int kernel_btf_check(void);

static inline u32 btf_file_end(const struct btf_file *file)
{
	return file->first_id + file->offsets.len;
}

/* These give void and "" for what does not exist. */
const struct btf_type *btf_file_type(const struct btf_file *file, u32 id);
const char *btf_file_name(const struct btf_file *file, u32 offset);

/* Looks through typedefs and qualifiers. 0 for void, and for what does not exist. */
u32 btf_file_resolve(const struct btf_file *file, u32 id);

/* The next of its own types after @id (0 at first) with this name and kind, or 0. */
u32 btf_file_find(const struct btf_file *file, const char *name, u32 kind, u32 id);

#endif
