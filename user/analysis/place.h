/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a site touched and who touched it, by name: the same for every instance
 * of a type. The caller frees each "char *".
 */
#ifndef KC2C_ANALYSIS_PLACE_H
#define KC2C_ANALYSIS_PLACE_H

#include "profile/profile.h"

static inline const struct object *site_object(const struct profile *profile,
					       const struct site *site)
{
	return &profile->objects.items[site->object];
}

static inline const struct field *site_field(const struct profile *profile, const struct site *site)
{
	return &profile->fields.items[site->field];
}

static inline const struct code *site_code(const struct profile *profile, const struct site *site)
{
	return &profile->codes.items[site->code];
}

/* Equal for objects that add up in the view by type. */
u64 site_type_key(const struct profile *profile, const struct site *site);

/* In its object, or in its line if no object is known. */
static inline u32 place_offset(const struct profile *profile, const struct site *site)
{
	if (site_field(profile, site)->path || site_object(profile, site)->size)
		return site->object_offset;
	return site_offset(profile, site);
}

/* Orders by type, offset and field. */
int place_cmp(const struct profile *profile, const struct site *a, const struct site *b);
/* Equal where place_cmp() finds no difference. */
u64 place_hash(const struct profile *profile, const struct site *site);

/* Bytes accessed, as far as the sample or a scalar field tells; else 0. */
u32 site_width(const struct profile *profile, const struct site *site);

/* Whether it has a type, or is a global with a name. */
bool site_is_named(const struct profile *profile, const struct site *site);

const char *object_class_key(const struct object *object);

/* "jiffies_64", "kmalloc-512", or words for its class. */
const char *site_object_name(const struct profile *profile, const struct site *site);

/* "struct file", or else as site_object_name(). */
const char *site_type_name(const struct profile *profile, const struct site *site);

/* "struct file (/dev/zero)". Without @instance, only what all instances have in common. */
char *site_object_label(const struct profile *profile, const struct site *site, bool instance);

/* "f_count", "table+0x8" inside a field with no known parts, or "+0x40". */
char *place_name(const struct profile *profile, const struct site *site);

/* The same, after the name of its object: "file.f_count". */
char *place_full_name(const struct profile *profile, const struct site *site);

/* The path of a binary; "" for 0. */
static inline const char *binary_path(const struct profile *profile, u32 binary)
{
	return profile_str(profile, profile->binaries.items[binary].path);
}

/* Equal for instructions of one function. */
static inline u64 code_function_key(const struct profile *profile, u32 code)
{
	const struct code *row = &profile->codes.items[code];

	return row->symbol ? (u64)row->symbol << 32 | row->binary : code;
}

/* Its function, or else its address. */
char *code_name(const struct profile *profile, u32 code);

/* Its innermost source line outside the headers of a library, else its outermost. */
u32 code_source(const struct profile *profile, const struct code *code);

/* "file.c:12", or NULL. */
char *source_position(const struct profile *profile, u32 source, bool full_path);

#define FRAME_POINTER_FLAG "-fno-omit-frame-pointer"

/* How many frames of its stack lie at or below the function of @site. */
u32 stack_first_caller(const struct profile *profile, const struct site *site);

/* The code of the first caller that is outside locking code, or 0. */
u32 site_caller(const struct profile *profile, const struct site *site);

#endif
