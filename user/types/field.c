// SPDX-License-Identifier: GPL-2.0
/*
 * Unions and bitfields let several members hold one byte. A search visits them
 * all, scores each by how well it explains the access, and keeps the best.
 */
#include "types/field.h"

#include "profile/data.h"

#define MAX_LEAVES 3 /* that an ambiguous path spells out */
#define MAX_VISITS 4096

/* Scores add up. A type that the code names outweighs any likeness of size. */
#define SCORE_START 2
#define SCORE_SIZE 4
#define SCORE_PART 8
#define SCORE_PRIVATE (-1) /* the "__name" by which a union makes "name" writable */
#define SCORE_PADDING (-8)

struct leaf {
	struct found_field field;
	struct ctype *type;
	int score;
	bool in_array;
};

struct search {
	const struct access *access;
	bool wants_path;
	char path[FIELD_PATH_LEN];
	u32 visits;
	u32 nr_leaves;
	u32 nr_best;
	u32 common_len; /* of the paths of the best */
	struct leaf best[MAX_LEAVES];
	bool pointers_differ;
	bool all_locks;
};

/* Where the walk has got to. */
struct place {
	struct ctype *type;
	u64 offset;
	u32 path_len;
	int score;
	int depth;
	bool named; /* the path so far is one that C could write */
	bool in_array;
};

static void add_leaf(struct search *search, const struct place *place, u32 size, u32 flags)
{
	const struct access *access = search->access;
	int score = flags & FIELD_PADDING ? SCORE_PADDING : place->score;
	struct leaf *leaf;

	/* To test or set a few bits, a compiler narrows an access to any member. */
	if (place->offset == access->offset && !(flags & FIELD_PADDING))
		score += SCORE_START + (size == access->size && !access->mask ? SCORE_SIZE : 0);
	search->nr_leaves++;
	if (search->nr_best && score < search->best[0].score)
		return;
	if (!search->nr_best || score > search->best[0].score) {
		search->nr_best = 0;
		search->pointers_differ = false;
		search->all_locks = true;
		search->common_len = place->path_len;
	} else if (!ctype_same(place->type, search->best[0].type) &&
		   strcmp(place->type->name, search->best[0].type->name)) {
		search->pointers_differ = true;
	}
	while (search->nr_best && search->common_len &&
	       (search->common_len > place->path_len ||
		search->path[search->common_len - 1] != '.' ||
		strncmp(search->path, search->best[0].field.path, search->common_len) != 0))
		search->common_len--;
	search->all_locks &= !!(flags & FIELD_LOCK);
	if (search->nr_best++ >= MAX_LEAVES)
		return;

	leaf = &search->best[search->nr_best - 1];
	leaf->type = place->type;
	leaf->score = score;
	leaf->in_array = place->in_array;
	leaf->field.offset = place->offset;
	leaf->field.size = size;
	leaf->field.flags = flags;
	memcpy(leaf->field.path, search->path, place->path_len);
	leaf->field.path[place->path_len] = '\0';
}

#define extend_path(search, place, ...)                                                    \
	do {                                                                               \
		if ((search)->wants_path)                                                  \
			(place)->path_len =                                                \
				min_t(u32, FIELD_PATH_LEN - 1,                             \
				      (place)->path_len +                                  \
					      snprintf((search)->path + (place)->path_len, \
						       FIELD_PATH_LEN - (place)->path_len, \
						       __VA_ARGS__));                      \
	} while (0)

static bool holds_lock(struct ctype *type, int depth)
{
	if (ctype_is_lock(type))
		return true;
	vec_for_each(member, ctype_members(type))
		if (depth < CTYPE_MAX_DEPTH && holds_lock(member->type, depth + 1))
			return true;
	return false;
}

/*
 * A struct around one scalar, such as atomic_t, whose member's name says
 * nothing. A word that overlays a lock is one too: it is updated as a whole.
 */
static bool is_wrapper(struct ctype *type)
{
	for (int depth = 0; depth < CTYPE_MAX_DEPTH && ctype_is_record(type); depth++) {
		const struct cmembers *members = ctype_members(type);

		if (depth && ctype_plain(type)->kind == CTYPE_UNION && type->size <= sizeof(u64))
			return holds_lock(type, 0);
		if (members->len != 1 || members->items[0].type->size != type->size)
			return false;
		type = members->items[0].type;
	}
	return ctype_plain(type)->kind != CTYPE_ARRAY;
}

static void visit(struct search *search, struct place place);

static void visit_array(struct search *search, struct place place)
{
	const struct access *access = search->access;
	struct ctype *array = ctype_plain(place.type);
	u32 stride = array->target->size;
	u64 index = (access->offset - place.offset) / stride;
	u64 count = DIV_ROUND_UP(access->size, stride);

	if (array->size)
		count = min(count, array->size / stride - index);
	place.type = array->target;
	place.offset += index * stride;
	place.named = true;
	place.in_array = true;

	if (count > 1 && place.offset == access->offset) {
		extend_path(search, &place, "[%llu..%llu]", index, index + count - 1);
		/* Any access fits a buffer, so that is no reason to prefer one. */
		place.score -= SCORE_START;
		add_leaf(search, &place, count * stride, 0);
	} else {
		extend_path(search, &place, "[%llu]", index);
		visit(search, place);
	}
}

/* The bits of the access that a bitfield holds, within the first eight bytes. */
static bool touches_bitfield(const struct access *access, u64 first_bit, u32 bits)
{
	u64 start = access->offset * 8, end = start + clamp_t(u32, access->size, 1, 8) * 8;
	u64 from = max(start, first_bit), to = min(end, first_bit + bits);

	if (from >= to)
		return false;
	return !access->mask || access->mask >> (from - start) << (64 - (to - from));
}

static void visit_record(struct search *search, const struct place *place)
{
	const struct access *access = search->access;
	const u64 offset = access->offset - place->offset;
	const struct cmembers *members = ctype_members(place->type);
	bool found = false;

	vec_for_each(member, members) {
		const u64 first_bit = place->offset * 8 + member->bit_offset;
		struct place inner;

		if (member->bit_size ? !touches_bitfield(access, first_bit, member->bit_size) :
				       !cmember_holds(member, offset))
			continue;

		inner = *place;
		found = true;
		inner.type = member->type;
		inner.offset = first_bit / 8;
		inner.named = *member->name;
		if (inner.named)
			extend_path(search, &inner, "%s%s", inner.path_len ? "." : "",
				    member->name);
		if (search->wants_path && ctype_plain(place->type)->kind == CTYPE_UNION &&
		    !strncmp(member->name, "__", 2))
			inner.score += SCORE_PRIVATE;
		if (!member->bit_size) {
			visit(search, inner);
			continue;
		}
		/* A compiler reaches a bitfield with an access of any width. */
		inner.offset = access->offset;
		add_leaf(search, &inner, access->size ?: 1, 0);
	}

	if (!found) {
		struct place hole = *place;

		hole.offset = access->offset;
		extend_path(search, &hole, "%s(padding)", hole.path_len ? "." : "");
		add_leaf(search, &hole, access->size, FIELD_PADDING);
	}
}

static void visit(struct search *search, struct place place)
{
	const struct access *access = search->access;
	struct ctype *plain = ctype_plain(place.type);
	bool covered = access->offset == place.offset && access->size >= plain->size && plain->size;

	if (++place.depth > CTYPE_MAX_DEPTH || ++search->visits > MAX_VISITS)
		return;
	for (u32 i = 0; i < access->nr_parts; i++)
		if (access->parts[i].offset == place.offset &&
		    ctype_same(access->parts[i].type, plain)) {
			place.score += SCORE_PART;
			break;
		}

	if (search->wants_path && place.named && ctype_is_lock(place.type))
		add_leaf(search, &place, plain->size, FIELD_LOCK);
	else if (plain->kind == CTYPE_ARRAY && plain->target->size)
		visit_array(search, place);
	else if (ctype_is_record(plain) &&
		 !(search->wants_path && place.named && (covered || is_wrapper(plain))))
		visit_record(search, &place);
	else
		add_leaf(search, &place, plain->size, 0);
}

/* Past the end of @type there is nothing to find. */
static bool run(struct search *search, struct place place)
{
	if (search->access->offset < place.type->size || ctype_is_flexible(place.type))
		visit(search, place);
	return search->nr_best;
}

static bool run_on(struct search *search, struct ctype *type)
{
	return run(search, (struct place){ .type = type });
}

/* "a.b" and "a.c" make "a.{b|c}". */
static void join_paths(const struct search *search, struct found_field *field)
{
	const u32 shown = min_t(u32, search->nr_best, MAX_LEAVES);
	const char *first = search->best[0].field.path;
	FILE *out = fmemopen(field->path, sizeof(field->path) - 1, "w");
	const u32 common = search->common_len;

	if (!out)
		return;
	fprintf(out, "%.*s{", (int)common, first);
	for (u32 i = 0; i < shown; i++)
		fprintf(out, "%s%s", i ? "|" : "", search->best[i].field.path + common);
	fputs(search->nr_best > shown ? "|...}" : "}", out);
	fclose(out);
	field->path[sizeof(field->path) - 1] = '\0';
}

void field_find(struct ctype *type, const char *variable, const struct access *access,
		struct found_field *field)
{
	struct search search = { .access = access, .wants_path = true };
	struct place place = { .type = type };

	if (variable && (!ctype_is_record(type) || ctype_is_lock(type) || is_wrapper(type))) {
		place.named = true;
		extend_path(&search, &place, "%s", variable);
	}
	if (!run(&search, place)) {
		*field = (struct found_field){ "(padding)", access->offset, access->size,
					       FIELD_PADDING };
		return;
	}

	*field = search.best[0].field;
	field->had_choice = search.nr_leaves > 1;
	if (search.nr_best == 1)
		return;

	/* The widest, so that no two accesses to one member seem to miss each other. */
	for (u32 i = 1; i < min_t(u32, search.nr_best, MAX_LEAVES); i++)
		if (search.best[i].field.size > field->size)
			*field = search.best[i].field;
	field->had_choice = true;
	if (!(field->flags & FIELD_PADDING)) {
		field->flags = FIELD_AMBIGUOUS | (search.all_locks ? FIELD_LOCK : 0);
		join_paths(&search, field);
	}
}

enum fit field_fit(struct ctype *type, u64 offset, u32 size)
{
	const struct access access = { .offset = offset, .size = size };
	struct search search = { .access = &access };
	const struct leaf *leaf = &search.best[0];

	if (!run_on(&search, type) || leaf->field.flags & FIELD_PADDING)
		return FIT_NONE;
	if (leaf->score == SCORE_START + SCORE_SIZE || (!size && leaf->score == SCORE_START))
		return FIT_EXACT;
	/* Code tests the low bits of a pointer, where flags are kept, but no others. */
	if (search.nr_best == 1 && ctype_plain(leaf->type)->kind == CTYPE_POINTER &&
	    (offset != leaf->field.offset || (size > 1 && size < leaf->field.size)))
		return FIT_NONE;
	return FIT_LOOSE;
}

struct ctype *field_pointer(struct ctype *type, u64 offset)
{
	const struct access access = { .offset = offset, .size = sizeof(void *) };
	struct search search = { .access = &access };
	struct ctype *found;

	if (!run_on(&search, type) || search.pointers_differ ||
	    search.best[0].score != SCORE_START + SCORE_SIZE)
		return NULL;
	found = ctype_plain(search.best[0].type);
	return found->kind == CTYPE_POINTER ? found : NULL;
}

bool field_in_array(struct ctype *type, u64 offset)
{
	const struct access access = { .offset = offset };
	struct search search = { .access = &access };

	return run_on(&search, type) && search.best[0].in_array;
}
