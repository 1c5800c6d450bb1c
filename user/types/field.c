// SPDX-License-Identifier: GPL-2.0
/*
 * Unions and bitfields let several members hold one byte. A search visits them
 * all, scores each by how well it explains the access, and keeps the best.
 */
#include "types/field.h"

#include "profile/data.h"

#define MAX_LEAVES 3 /* that an ambiguous path spells out */
#define MAX_VISITS 4096
#define MAX_REMEMBERED_SIZE 32768 /* of a type whose fits are remembered */

/* Scores add up. A type that the code names outweighs any likeness of size. */
#define SCORE_START 2
#define SCORE_SIZE 4
#define SCORE_PART 8
#define SCORE_PRIVATE (-1) /* the "__name" by which a union makes "name" writable */
#define SCORE_PADDING (-8)

struct leaf {
	struct ctype *type;
	u64 offset;
	u32 size;
	u32 flags;
	int score;
	bool in_array;
};

struct paths {
	char walked[FIELD_PATH_LEN];
	char best[MAX_LEAVES][FIELD_PATH_LEN];
	u32 common_len; /* of the best */
};

struct search {
	const struct access *access;
	struct paths *paths; /* NULL if none are wanted */
	u32 visits;
	u32 nr_leaves;
	u32 nr_best;
	struct leaf *best; /* the first MAX_LEAVES */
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

/* @place is the next of the best. */
static void keep_path(struct paths *paths, const struct place *place, u32 nr_best)
{
	if (!nr_best)
		paths->common_len = place->path_len;
	while (nr_best && paths->common_len &&
	       (paths->common_len > place->path_len ||
		paths->walked[paths->common_len - 1] != '.' ||
		strncmp(paths->walked, paths->best[0], paths->common_len) != 0))
		paths->common_len--;
	if (nr_best < MAX_LEAVES)
		*(char *)mempcpy(paths->best[nr_best], paths->walked, place->path_len) = '\0';
}

static void add_leaf(struct search *search, const struct place *place, u32 size, u32 flags)
{
	const struct access *access = search->access;
	int score = flags & FIELD_PADDING ? SCORE_PADDING : place->score;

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
	} else if (!ctype_same(place->type, search->best[0].type) &&
		   strcmp(place->type->name, search->best[0].type->name)) {
		search->pointers_differ = true;
	}
	if (search->paths)
		keep_path(search->paths, place, search->nr_best);
	search->all_locks &= !!(flags & FIELD_LOCK);
	if (search->nr_best < MAX_LEAVES)
		search->best[search->nr_best] = (struct leaf){
			place->type, place->offset, size, flags, score, place->in_array,
		};
	search->nr_best++;
}

static void extend_path(const struct search *search, struct place *place, const char *text)
{
	if (search->paths) {
		const size_t len = strnlen(text, FIELD_PATH_LEN - 1 - place->path_len);

		memcpy(search->paths->walked + place->path_len, text, len);
		place->path_len += len;
	}
}

static void enter_member(const struct search *search, struct place *place, const char *name)
{
	if (place->path_len)
		extend_path(search, place, ".");
	extend_path(search, place, name);
}

static void enter_elements(const struct search *search, struct place *place, u64 first, u64 last)
{
	char text[48];

	if (!search->paths)
		return;
	if (first == last)
		snprintf(text, sizeof(text), "[%llu]", first);
	else
		snprintf(text, sizeof(text), "[%llu..%llu]", first, last);
	extend_path(search, place, text);
}

static bool holds_lock(struct ctype *type, int depth)
{
	if (type->is_lock)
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
		enter_elements(search, &place, index, index + count - 1);
		/* Any access fits a buffer, so that is no reason to prefer one. */
		place.score -= SCORE_START;
		add_leaf(search, &place, count * stride, 0);
	} else {
		enter_elements(search, &place, index, index);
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
	const struct cmembers members = ctype_members_at(place->type, offset, sizeof(access->mask));
	bool found = false;

	vec_for_each(member, &members) {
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
			enter_member(search, &inner, member->name);
		if (search->paths && ctype_plain(place->type)->kind == CTYPE_UNION &&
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
		enter_member(search, &hole, "(padding)");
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

	if (search->paths && place.named && place.type->is_lock)
		add_leaf(search, &place, plain->size, FIELD_LOCK);
	else if (plain->kind == CTYPE_ARRAY && plain->target->size)
		visit_array(search, place);
	else if (ctype_is_record(plain) &&
		 !(search->paths && place.named && (covered || is_wrapper(plain))))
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
	const char *first = search->paths->best[0];
	FILE *out = fmemopen(field->path, sizeof(field->path) - 1, "w");
	const u32 common = search->paths->common_len;

	if (!out)
		return;
	fprintf(out, "%.*s{", (int)common, first);
	for (u32 i = 0; i < shown; i++)
		fprintf(out, "%s%s", i ? "|" : "", search->paths->best[i] + common);
	fputs(search->nr_best > shown ? "|...}" : "}", out);
	fclose(out);
	field->path[sizeof(field->path) - 1] = '\0';
}

void field_find(struct ctype *type, const char *variable, const struct access *access,
		struct found_field *field)
{
	struct leaf best[MAX_LEAVES];
	const struct leaf *widest = best;
	struct paths paths;
	struct search search = { .access = access, .paths = &paths, .best = best };
	struct place place = { .type = type };

	if (variable && (!ctype_is_record(type) || type->is_lock || is_wrapper(type))) {
		place.named = true;
		extend_path(&search, &place, variable);
	}
	if (!run(&search, place)) {
		*field = (struct found_field){ "(padding)", access->offset, access->size,
					       FIELD_PADDING };
		return;
	}

	/* So that no two accesses to one member seem to miss each other. */
	for (u32 i = 1; i < min_t(u32, search.nr_best, MAX_LEAVES); i++)
		if (best[i].size > widest->size)
			widest = &best[i];
	field->offset = widest->offset;
	field->size = widest->size;
	field->flags = widest->flags;
	field->had_choice = search.nr_leaves > 1;
	memcpy(field->path, paths.best[widest - best], strlen(paths.best[widest - best]) + 1);

	if (search.nr_best > 1 && !(field->flags & FIELD_PADDING)) {
		field->flags = FIELD_AMBIGUOUS | (search.all_locks ? FIELD_LOCK : 0);
		join_paths(&search, field);
	}
}

static enum fit find_fit(struct ctype *type, u64 offset, u32 size)
{
	const struct access access = { .offset = offset, .size = size };
	struct leaf best[MAX_LEAVES];
	struct search search = { .access = &access, .best = best };

	if (!run_on(&search, type) || best->flags & FIELD_PADDING)
		return FIT_NONE;
	if (best->score == SCORE_START + SCORE_SIZE || (!size && best->score == SCORE_START))
		return FIT_EXACT;
	/* Code tests the low bits of a pointer, where flags are kept, but no others. */
	if (search.nr_best == 1 && ctype_plain(best->type)->kind == CTYPE_POINTER &&
	    (offset != best->offset || (size > 1 && size < best->size)))
		return FIT_NONE;
	return FIT_LOOSE;
}

/* A byte for each offset holds two bits for each usual size: the fit plus 1, or 0. */
enum fit field_fit(struct ctype *type, u64 offset, u32 size)
{
	u32 shift;

	if (offset >= type->size || type->size > MAX_REMEMBERED_SIZE ||
	    (size != 1 && size != 2 && size != 4 && size != 8))
		return find_fit(type, offset, size);

	shift = 2 * __ffs(size);
	if (!type->fits)
		type->fits = xcalloc(type->size, 1);
	if (!(type->fits[offset] >> shift & 3))
		type->fits[offset] |= (find_fit(type, offset, size) + 1) << shift;
	return (type->fits[offset] >> shift & 3) - 1;
}

struct ctype *field_pointer(struct ctype *type, u64 offset)
{
	const struct access access = { .offset = offset, .size = sizeof(void *) };
	struct leaf best[MAX_LEAVES];
	struct search search = { .access = &access, .best = best };
	struct ctype *found;

	if (!run_on(&search, type) || search.pointers_differ ||
	    best->score != SCORE_START + SCORE_SIZE)
		return NULL;
	found = ctype_plain(best->type);
	return found->kind == CTYPE_POINTER ? found : NULL;
}

bool field_in_array(struct ctype *type, u64 offset)
{
	const struct access access = { .offset = offset };
	struct leaf best[MAX_LEAVES];
	struct search search = { .access = &access, .best = best };

	return run_on(&search, type) && best->in_array;
}
