// SPDX-License-Identifier: GPL-2.0
#include "types/ctype.h"

void ctype_pool_free(struct ctype_pool *pool)
{
	vec_for_each(type, &pool->types) {
		vec_free(&(*type)->members);
		free((*type)->name);
		free(*type);
	}
	vec_free(&pool->types);
	map_free(&pool->by_ref);
}

struct ctype *ctype_find(const struct ctype_pool *pool, u64 ref)
{
	u32 number = map_get(&pool->by_ref, ref, 0);

	return number ? pool->types.items[number - 1] : NULL;
}

static struct ctype *add(struct ctype_pool *pool, u64 ref, struct ctype value)
{
	struct ctype *type = xcalloc(1, sizeof(*type));

	*type = value;
	type->tag = type->tag ?: "";
	type->pool = pool;
	type->ref = ref;
	*vec_push(&pool->types) = type;
	*map_slot(&pool->by_ref, ref, 0) = pool->types.len;
	return type;
}

struct ctype *ctype_new(struct ctype_pool *pool, u64 ref, enum ctype_kind kind, const char *keyword,
			const char *tag, u32 size)
{
	char *name = keyword ? xasprintf("%s %s", keyword, *tag ? tag : "{...}") : xstrdup(tag);

	return add(pool, ref, (struct ctype){ name, tag, kind, size });
}

struct ctype *ctype_new_typedef(struct ctype_pool *pool, u64 ref, const char *name,
				struct ctype *target)
{
	struct ctype *type = ctype_new(pool, ref, CTYPE_TYPEDEF, NULL, name, target->size);

	type->target = target;
	return type;
}

struct ctype *ctype_new_pointer(struct ctype_pool *pool, u64 ref, struct ctype *target, u32 size)
{
	char *name = xasprintf(target->kind == CTYPE_POINTER ? "%s*" : "%s *", target->name);

	return add(pool, ref, (struct ctype){ name, NULL, CTYPE_POINTER, size, .target = target });
}

struct ctype *ctype_new_array(struct ctype_pool *pool, u64 ref, struct ctype *element, u64 count)
{
	const struct ctype *base = element;
	u64 size;
	char *name;
	int len;

	/* The outermost dimension is written first. */
	while (base->kind == CTYPE_ARRAY)
		base = base->target;
	len = strlen(base->name);
	if (__builtin_mul_overflow(count, element->size, &size) || size > UINT32_MAX)
		size = 0;
	name = xasprintf("%.*s[%.0llu]%s", len, element->name, count, element->name + len);
	return add(pool, ref, (struct ctype){ name, NULL, CTYPE_ARRAY, size, .target = element });
}

struct ctype *ctype_plain(struct ctype *type)
{
	while (type->kind == CTYPE_TYPEDEF)
		type = type->target;
	return type;
}

bool ctype_is_record(struct ctype *type)
{
	type = ctype_plain(type);
	return type->kind == CTYPE_STRUCT || type->kind == CTYPE_UNION;
}

static void measure_members(struct ctype *record)
{
	struct cmember *last = NULL;

	vec_for_each(member, &record->members) {
		member->first_byte = member->bit_offset / 8;
		member->nr_bytes = member->bit_size ?
					   DIV_ROUND_UP(member->bit_offset % 8 + member->bit_size,
							8) :
					   member->type->size;
		last = member;
	}
	/* Elsewhere than last, an empty array only marks a place. */
	if (last && ctype_is_flexible(last->type))
		last->nr_bytes = UINT32_MAX;
}

const struct cmembers *ctype_members(struct ctype *type)
{
	type = ctype_plain(type);
	if (!type->loaded && ctype_is_record(type)) {
		type->loaded = true;
		type->pool->load_members(type->pool, type);
		measure_members(type);
	}
	return &type->members;
}

/* The locks of Linux, of POSIX and of C11; C++ wraps those of POSIX. */
static const char *const lock_names[] = {
	"arch_rwlock_t",       "arch_spinlock_t",     "mtx_t",		 "pthread_mutex_t",
	"pthread_rwlock_t",    "pthread_spinlock_t",  "raw_spinlock_t",	 "rwlock_t",
	"seqlock_t",	       "spinlock_t",	      "struct mutex",	 "struct qrwlock",
	"struct qspinlock",    "struct raw_spinlock", "struct rt_mutex", "struct rt_mutex_base",
	"struct rw_semaphore", "struct semaphore",    "struct spinlock",
};

bool ctype_is_lock(struct ctype *type)
{
	for (;; type = type->target) {
		for (size_t i = 0; i < ARRAY_SIZE(lock_names); i++)
			if (!strcmp(type->name, lock_names[i]))
				return true;
		if (type->kind != CTYPE_TYPEDEF)
			return false;
	}
}

/* Modules and compilation units each have their own copies of a type. */
bool ctype_same(struct ctype *a, struct ctype *b)
{
	a = ctype_plain(a);
	b = ctype_plain(b);
	return a == b || (*a->tag && a->size == b->size && !strcmp(a->name, b->name));
}

bool ctype_is_flexible(struct ctype *type)
{
	for (int depth = 0; depth < CTYPE_MAX_DEPTH; depth++) {
		const struct cmembers *members = ctype_members(type);

		type = ctype_plain(type);
		if (!members->len)
			return type->kind == CTYPE_ARRAY && !type->size;
		type = members->items[members->len - 1].type;
	}
	return false;
}

static bool embeds(struct ctype *outer, u64 offset, struct ctype *inner, int depth)
{
	const struct cmembers *members = ctype_members(outer);

	if (!offset && ctype_same(outer, inner))
		return true;
	if (depth > CTYPE_MAX_DEPTH)
		return false;

	outer = ctype_plain(outer);
	if (outer->kind == CTYPE_ARRAY)
		return outer->target->size &&
		       embeds(outer->target, offset % outer->target->size, inner, depth + 1);

	vec_for_each(member, members)
		if (cmember_holds(member, offset) &&
		    embeds(member->type, offset - member->bit_offset / 8, inner, depth + 1))
			return true;
	return false;
}

bool ctype_embeds(struct ctype *outer, s64 offset, struct ctype *inner)
{
	return offset >= 0 && embeds(outer, offset, inner, 0);
}
