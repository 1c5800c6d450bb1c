/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a profile that says what was accessed. */
#ifndef KC2C_PROFILE_DATA_H
#define KC2C_PROFILE_DATA_H

#include "profile/strings.h"

struct profile;

enum object_class {
	OBJECT_UNKNOWN,
	OBJECT_KERNEL, /* kernel memory of which no more is known */
	OBJECT_GLOBAL, /* in the kernel image or a module */
	OBJECT_PERCPU_STATIC,
	OBJECT_PERCPU_DYNAMIC,
	OBJECT_SLAB,
	OBJECT_CGROUP, /* a controller's state, or a part of it */
	OBJECT_NODE, /* pglist_data, zones and their parts */
	OBJECT_PAGE_STRUCT,
	OBJECT_STACK,
	OBJECT_VMALLOC,
	OBJECT_PAGE_TABLE,
	OBJECT_USER_PAGE, /* anonymous or file memory */
	OBJECT_USER_GLOBAL,
	NR_OBJECT_CLASSES
};

enum confidence {
	CONFIDENCE_NONE,
	CONFIDENCE_LIKELY, /* inferred from evidence */
	CONFIDENCE_CERTAIN,
};

#define OBJECT_NO_CPU 0xffffU

/* One instance. A line may hold several, side by side or one after another. */
struct object {
	u64 start; /* virtual */
	u64 size; /* 0 if unknown */
	u64 symbol_addr; /* of a global or static per-CPU variable, as kallsyms has it */
	u32 class;
	str_id name; /* "jiffies_64", "kmalloc-512", "mem_cgroup_per_node" */
	str_id detail; /* cgroup path, file, task or module; "" if none */
	str_id type_name; /* "struct file"; "" if unknown */
	u32 type; /* its layout, or 0 */
	u32 confidence; /* in the type */
	str_id evidence; /* for the type, in words */
	u32 align; /* instances start at multiples of this; 0 if unknown */
	u32 binary; /* that holds a global */
	u16 node; /* that it describes, or KC2C_NO_NODE */
	u16 cpu; /* whose copy it is, or OBJECT_NO_CPU */
};

enum field_flags {
	FIELD_LOCK = 1 << 0, /* a lock, or a part of one */
	/* No layout is known: the offset and the size (or 0) are those of the access. */
	FIELD_UNTYPED = 1 << 1,
	/* Several members of a union, or several bitfields, fit: the path has "{a|b}". */
	FIELD_AMBIGUOUS = 1 << 2,
	FIELD_PADDING = 1 << 3, /* no member lies there */
};

/* The member of an object that an access touched. */
struct field {
	str_id path; /* "f_path.dentry", or the name of a global with no members */
	u32 offset; /* in the object */
	u32 size;
	u32 flags;
};

enum type_kind {
	TYPE_SCALAR,
	TYPE_STRUCT,
	TYPE_UNION,
	TYPE_ARRAY,
};

/* A layout, from BTF or DWARF. A type refers only to types of a lower index. */
struct type {
	str_id name; /* as C spells it */
	u32 kind;
	u32 size;
	u32 align;
	u32 first_member;
	u32 nr_members;
	u32 element; /* of an array */
};

struct member {
	str_id name;
	u32 type;
	u32 bit_offset;
	u32 bit_size; /* 0 unless a bitfield */
	u32 align; /* as declared, or as the hole before it shows, or its type's */
};

/* Whether every index in these tables, as read from a file, can be followed. */
bool data_tables_valid(const struct profile *profile);

#endif
