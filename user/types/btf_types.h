/* SPDX-License-Identifier: GPL-2.0 */
/* The types, prototypes and variables that BTF gives for a kernel and its modules. */
#ifndef KC2C_TYPES_BTF_TYPES_H
#define KC2C_TYPES_BTF_TYPES_H

#include "types/btf_file.h"
#include "types/ctype.h"
#include "types/x86.h"

/* Members are NULL where nothing is passed. */
struct prototype {
	struct ctype *result;
	struct ctype *args[NR_ARG_REGISTERS]; /* by register */
};

struct ctypes {
	struct ctype **items;
	u32 len;
	u32 capacity;
};

struct btf_types;

/* Takes over @kernel. Each file of @module_dir, if any, but "vmlinux" is a module's BTF. */
struct btf_types *btf_types_open(const struct btf_file *kernel, const char *module_dir);
void btf_types_close(struct btf_types *types);

/*
 * A name that several definitions share finds nothing. @module is "" for the
 * kernel itself.
 */
bool btf_types_function(struct btf_types *types, const char *module, const char *name,
			struct prototype *prototype);
struct ctype *btf_types_variable(struct btf_types *types, const char *module, const char *name);
/* @name is "struct page" or "pg_data_t", in the kernel or any module. */
struct ctype *btf_types_type(struct btf_types *types, const char *name);

/* Adds the named structs of the kernel and every module whose size lies in a range. */
void btf_types_structs(struct btf_types *types, u32 min_size, u32 max_size, struct ctypes *found);

/* Whether @type is a building block of many structs, as struct list_head is. */
bool btf_types_is_common(struct btf_types *types, struct ctype *type);

bool btf_types_has_module(struct btf_types *types, const char *module);

#endif
