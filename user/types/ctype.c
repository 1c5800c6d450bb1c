// SPDX-License-Identifier: GPL-2.0
#include "types/ctype.h"

/* The locks of Linux, of POSIX and of C11; C++ wraps those of POSIX. In order. */
static const char *const lock_names[] = {
	"arch_rwlock_t",       "arch_spinlock_t",     "mtx_t",		 "pthread_mutex_t",
	"pthread_rwlock_t",    "pthread_spinlock_t",  "raw_spinlock_t",	 "rwlock_t",
	"seqlock_t",	       "spinlock_t",	      "struct mutex",	 "struct qrwlock",
	"struct qspinlock",    "struct raw_spinlock", "struct rt_mutex", "struct rt_mutex_base",
	"struct rw_semaphore", "struct semaphore",    "struct spinlock",
};

static int by_name(const void *name, const void *entry)
{
	return strcmp(name, *(const char *const *)entry);
}

void ctype_pool_free(struct ctype_pool *pool)
{
	vec_for_each(type, &pool->types) {
		vec_free(&(*type)->members);
		free((*type)->fits);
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
	struct ctype *type = add(pool, ref, (struct ctype){ name, tag, kind, size });

	type->is_lock = bsearch(name, lock_names, ARRAY_SIZE(lock_names), sizeof(*lock_names),
				by_name);
	return type;
}

struct ctype *ctype_new_typedef(struct ctype_pool *pool, u64 ref, const char *name,
				struct ctype *target)
{
	struct ctype *type = ctype_new(pool, ref, CTYPE_TYPEDEF, NULL, name, target->size);

	type->target = target;
	type->is_lock |= target->is_lock;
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

static void trim_members(struct cmembers *members)
{
	if (members->len)
		members->items = xreallocarray(members->items, members->len,
					       sizeof(*members->items));
	members->capacity = members->len;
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

/* The members of a union overlap, and C++ may lay out those of a class in another order. */
static void index_members(struct cmembers *members)
{
	u32 reach = 0, floor = UINT32_MAX;

	vec_for_each(member, members) {
		reach = clamp_t(u64, (u64)member->first_byte + member->nr_bytes, reach, UINT32_MAX);
		member->reach = reach;
	}
	for (u32 i = members->len; i--;) {
		floor = min(floor, members->items[i].first_byte);
		members->items[i].floor = floor;
	}
}

const struct cmembers *ctype_members(struct ctype *type)
{
	type = ctype_plain(type);
	if (!type->loaded && ctype_is_record(type)) {
		type->loaded = true;
		type->pool->load_members(type->pool, type);
		trim_members(&type->members);
		measure_members(type);
		index_members(&type->members);
	}
	return &type->members;
}

struct cmembers ctype_members_at(struct ctype *type, u64 offset, u32 len)
{
	const struct cmembers *members = ctype_members(type);
	u32 first = 0, end = members->len;

	while (first < end) {
		const u32 middle = (first + end) / 2;

		if (members->items[middle].reach <= offset)
			first = middle + 1;
		else
			end = middle;
	}
	while (end < members->len && members->items[end].floor < offset + len)
		end++;
	return (struct cmembers){ end ? members->items + first : NULL, end - first };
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
	struct cmembers members;

	if (!offset && ctype_same(outer, inner))
		return true;
	if (depth > CTYPE_MAX_DEPTH)
		return false;

	outer = ctype_plain(outer);
	if (outer->kind == CTYPE_ARRAY)
		return outer->target->size &&
		       embeds(outer->target, offset % outer->target->size, inner, depth + 1);

	members = ctype_members_at(outer, offset, 1);
	vec_for_each(member, &members)
		if (cmember_holds(member, offset) &&
		    embeds(member->type, offset - member->bit_offset / 8, inner, depth + 1))
			return true;
	return false;
}

bool ctype_embeds(struct ctype *outer, s64 offset, struct ctype *inner)
{
	return offset >= 0 && embeds(outer, offset, inner, 0);
}
