/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A C type, whether BTF or DWARF described it. Types are made on demand and
 * their members on first use, so that only a sliver of a kernel's is ever read.
 */
#ifndef KC2C_TYPES_CTYPE_H
#define KC2C_TYPES_CTYPE_H

#include "util/map.h"
#include "util/vec.h"

/* No real type nests this deep; a corrupt one may nest without end. */
#define CTYPE_MAX_DEPTH 48

enum ctype_kind {
	CTYPE_OPAQUE, /* void, a function, a struct that is only declared */
	CTYPE_SCALAR,
	CTYPE_POINTER,
	CTYPE_ARRAY,
	CTYPE_STRUCT,
	CTYPE_UNION,
	CTYPE_TYPEDEF,
};

struct cmember {
	const char *name; /* "" for an anonymous struct or union, or a base class */
	struct ctype *type;
	u32 bit_offset;
	u32 bit_size; /* 0 unless a bitfield */
	u32 align; /* as declared, or 0 */
	/* The bytes that it holds, set by ctype_members(). A flexible array holds all the rest. */
	u32 first_byte;
	u32 nr_bytes;
	u32 reach; /* the highest end of this member and those before it */
	u32 floor; /* the lowest start of this member and those after it */
};

struct cmembers {
	struct cmember *items;
	u32 len;
	u32 capacity;
};

struct ctype {
	char *name; /* as C spells it */
	const char *tag; /* "file" of struct file; "" if there is none */
	enum ctype_kind kind;
	u32 size;
	u32 align; /* as declared, or 0 */
	struct ctype *target; /* of a pointer, an array or a typedef */
	bool is_lock;
	u32 row; /* in the profile, once exported */

	u8 *fits; /* by offset: what field_fit() remembers, or NULL */

	/* For ctype_members(). */
	struct ctype_pool *pool;
	u64 ref;
	bool loaded;
	struct cmembers members;
};

/* Owns the types of one BTF or DWARF file, each known by a @ref of the file's. */
struct ctype_pool {
	void (*load_members)(struct ctype_pool *pool, struct ctype *record);
	VEC(struct ctype *) types;
	struct map by_ref;
};

void ctype_pool_free(struct ctype_pool *pool);
struct ctype *ctype_find(const struct ctype_pool *pool, u64 ref);

/* @tag must outlive the pool. @keyword is "struct", "enum" and so on, or NULL. */
struct ctype *ctype_new(struct ctype_pool *pool, u64 ref, enum ctype_kind kind, const char *keyword,
			const char *tag, u32 size);
struct ctype *ctype_new_typedef(struct ctype_pool *pool, u64 ref, const char *name,
				struct ctype *target);
struct ctype *ctype_new_pointer(struct ctype_pool *pool, u64 ref, struct ctype *target, u32 size);
struct ctype *ctype_new_array(struct ctype_pool *pool, u64 ref, struct ctype *element, u64 count);

/* Without its typedefs. Each function below looks through them. */
static inline struct ctype *ctype_plain(struct ctype *type)
{
	while (type->kind == CTYPE_TYPEDEF)
		type = type->target;
	return type;
}

static inline bool ctype_is_record(struct ctype *type)
{
	type = ctype_plain(type);
	return type->kind == CTYPE_STRUCT || type->kind == CTYPE_UNION;
}

const struct cmembers *ctype_members(struct ctype *type);
/* A run of the members that has all those with any of the @len bytes at @offset. */
struct cmembers ctype_members_at(struct ctype *type, u64 offset, u32 len);
bool ctype_same(struct ctype *a, struct ctype *b);

/* Whether an instance may run on past its size, in a flexible array. */
bool ctype_is_flexible(struct ctype *type);

static inline bool cmember_holds(const struct cmember *member, u64 offset)
{
	return offset - member->first_byte < member->nr_bytes;
}

/* Whether @inner is @outer, or a part of it at any depth, at just that offset. */
bool ctype_embeds(struct ctype *outer, s64 offset, struct ctype *inner);

#endif
