// SPDX-License-Identifier: GPL-2.0
#include "layout/layout.h"

#include "analysis/place.h"
#include "util/stream.h"

#define MAX_SUGGESTIONS 5
#define MAX_PIECES 4096
#define RARE_WRITES 50 /* times fewer than those of the busiest field */
/* A profile is a file: its types may nest, and branch, far more than a compiler's. */
#define MAX_DEPTH 64
#define MAX_VISITS 4096

static bool is_record(const struct type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static const struct type *type_at(const struct layout *layout, u32 index)
{
	return &layout->analysis->profile->types.items[index];
}

static const struct member *members_of(const struct layout *layout, const struct type *type)
{
	return layout->analysis->profile->members.items + type->first_member;
}

/* A typedef shares the members of its struct; separate files each have a copy. */
static bool is_wanted(const struct layout *layout, const struct type *type)
{
	const struct type *wanted = layout->type;
	const char *name = profile_str(layout->analysis->profile, type->name);

	return is_record(type) && type->size == wanted->size &&
	       type->nr_members == wanted->nr_members &&
	       (type->first_member == wanted->first_member ||
		(type->name == wanted->name && !strchr(name, '{')));
}

struct search {
	const struct layout *layout;
	u32 visits;
};

/* Finds where, in @type, the instance starts that holds the byte at @offset. */
static bool locate(struct search *search, const struct type *type, u32 offset, u32 *start,
		   int depth)
{
	const struct layout *layout = search->layout;
	const struct type *element = type_at(layout, type->element);

	if (is_wanted(layout, type)) {
		*start = 0;
		return !depth || offset < type->size;
	}
	if (depth == MAX_DEPTH || ++search->visits > MAX_VISITS)
		return false;
	if (element->size && locate(search, element, offset % element->size, start, depth + 1)) {
		*start += offset - offset % element->size;
		return true;
	}

	for (u32 i = 0; i < type->nr_members; i++) {
		const struct member *member = &members_of(layout, type)[i];
		const struct type *inner = type_at(layout, member->type);
		const u32 at = member->bit_offset / 8;

		if (offset >= at &&
		    (offset - at < inner->size || (!inner->size && i + 1 == type->nr_members)) &&
		    locate(search, inner, offset - at, start, depth + 1)) {
			*start += at;
			return true;
		}
	}
	return false;
}

/* Whether @site accessed an instance, and where in its object that starts. */
static bool find_instance(const struct layout *layout, const struct site *site, u32 *start)
{
	const struct object *object = site_object(layout->analysis->profile, site);

	/* The allocator's accesses are to no instance. */
	if (site_field(layout->analysis->profile, site)->flags & FIELD_UNTYPED)
		return false;
	return object->type && locate(&(struct search){ layout }, type_at(layout, object->type),
				      site->object_offset, start, 0);
}

static const struct type *find_named(const struct profile *profile, const char *name)
{
	const struct type *found = NULL;

	vec_for_each(type, &profile->types) {
		const char *full = profile_str(profile, type->name), *tag = strchr(full, ' ');

		if (is_record(type) && !strcmp(full, name))
			return type;
		if (is_record(type) && !found && tag && !strcmp(tag + 1, name))
			found = type;
	}
	vec_for_each(object, &profile->objects) {
		const struct type *type = &profile->types.items[object->type];

		while (type->element)
			type = &profile->types.items[type->element];
		if (!found && is_record(type) &&
		    (!strcmp(profile_str(profile, object->name), name) ||
		     !strcmp(profile_str(profile, object->type_name), name)))
			found = type;
	}
	return found;
}

static int fail_unknown(const struct analysis *analysis, const char *name)
{
	const struct profile *profile = analysis->profile;
	char *list __free = NULL;
	u32 count = 0;
	size_t size;
	FILE *out = xmemstream(&list, &size);

	vec_for_each(hot, &analysis->types) {
		vec_for_each(object, &profile->objects) {
			if (count == MAX_SUGGESTIONS || object->type_name != hot->key ||
			    !is_record(&profile->types.items[object->type]))
				continue;
			fprintf(out, "%s%s", count++ ? ", " : "",
				profile_str(profile, object->type_name));
			break;
		}
	}
	fclose(out);
	if (!count)
		return fail(
			ENOENT,
			"the profile has no layout of '%s', nor of any contended struct: see the notes of its report",
			name);
	return fail(ENOENT, "the profile has no struct '%s'; its hottest are %s", name, list);
}

static void add_piece(struct layout *layout, const struct member *member, u32 base, u32 align)
{
	struct piece *last = layout->pieces.len ? &layout->pieces.items[layout->pieces.len - 1] :
						  NULL;
	const u32 size = type_at(layout, member->type)->size;
	const u32 offset = base + member->bit_offset / 8;
	const u32 end = member->bit_size ?
				base + DIV_ROUND_UP((u64)member->bit_offset + member->bit_size, 8) :
				offset + size;
	const u64 earliest = last ? ALIGN((u64)last->offset + last->size, align) : 0;

	if (member->bit_size && last && last->members->bit_size &&
	    last->members + last->nr_members == member) {
		last->nr_members++;
		last->size = end - last->offset;
		return;
	}
	*vec_push(&layout->pieces) = (struct piece){
		.members = member,
		.nr_members = 1,
		.base = base,
		.offset = offset,
		.size = end - offset,
		.align = align,
		.gap = offset > earliest ? offset - earliest : 0,
	};
}

static void add_pieces(struct layout *layout, const struct type *type, u32 base, u32 align,
		       int depth)
{
	for (u32 i = 0; i < type->nr_members && layout->pieces.len < MAX_PIECES; i++) {
		const struct member *member = &members_of(layout, type)[i];
		const struct type *inner = type_at(layout, member->type);
		const u32 offset = base + member->bit_offset / 8;
		const u32 declared = member->align ?: 1;
		/* A bitfield may start anywhere in its word. */
		const u32 own = member->bit_size && offset % declared ? 1 : declared;
		const u32 needed = i ? own : max(own, align);

		if (!member->name && inner->kind == TYPE_STRUCT && inner->nr_members &&
		    depth < MAX_DEPTH)
			add_pieces(layout, inner, offset, needed, depth + 1);
		else
			add_piece(layout, member, base, needed);
	}
}

/* The last piece that starts by @offset and has room; that is the widest in a union. */
static u32 piece_at(const struct layout *layout, u32 offset)
{
	u32 found = 0;

	vec_for_each(piece, &layout->pieces) {
		const u32 index = vec_index(&layout->pieces, piece);

		if (piece->offset <= offset && offset - piece->offset < piece->size)
			return index;
		if (piece->offset <= offset && (piece->size || index + 1 == layout->pieces.len))
			found = index;
	}
	return found;
}

static void add_heat(const struct layout *layout, struct heat *heat, const struct site *site)
{
	counts_add_site(&heat->counts, site, layout->analysis->options.display);
	if (site_writes(site))
		*vec_push(&heat->writes) = site;
	else
		*vec_push(&heat->reads) = site;
}

/* The path of an embedded instance starts with that of the struct around it. */
static char *path_within(const struct layout *layout, const struct piece *piece,
			 const struct site *site)
{
	const struct profile *profile = layout->analysis->profile;
	const char *path = profile_str(profile, site_field(profile, site)->path);
	const char *name = profile_str(profile, piece->members->name);
	const size_t len = strlen(name);

	if (is_wanted(layout, type_at(layout, site_object(profile, site)->type)))
		return xstrdup(path);
	for (const char *at = path; len && (at = strstr(at, name)); at++)
		if (at > path && at[-1] == '.' && strchr(".[", at[len]))
			return xstrdup(at);
	return len ? xstrdup(name) : xstrdup(path);
}

/* Where the field of @site starts, in an instance that starts at @start of its object. */
static u32 offset_within(const struct layout *layout, const struct site *site, u32 start)
{
	const struct field *field = site_field(layout->analysis->profile, site);

	if (!site->field || field->offset > site->object_offset || field->offset < start)
		return site->object_offset - start;
	return field->offset - start;
}

struct hit {
	const struct site *site;
	u32 start; /* of the instance, in the object */
	u32 offset;
};

static int by_offset(const void *a, const void *b)
{
	const struct hit *x = a, *y = b;

	if (x->offset != y->offset)
		return kc2c_cmp(x->offset, y->offset);
	return kc2c_cmp(y->site->count, x->site->count) ?: kc2c_cmp(x->site, y->site);
}

static void add_hit(struct layout *layout, const struct hit *hit)
{
	const u32 into = hit->site->object_offset - hit->start - hit->offset;
	const u32 width = into + site_width(layout->analysis->profile, hit->site);
	struct spot *spot = layout->spots.len ? &layout->spots.items[layout->spots.len - 1] : NULL;

	if (!spot || spot->extent.offset != hit->offset) {
		spot = vec_push(&layout->spots);
		spot->piece = piece_at(layout, hit->offset);
		spot->extent.offset = hit->offset;
		spot->path = path_within(layout, &layout->pieces.items[spot->piece], hit->site);
	}
	spot->extent.size = max(spot->extent.size, width);
	add_heat(layout, &spot->heat, hit->site);
	layout->most_writes = max(layout->most_writes, spot->heat.counts.writes);
	add_heat(layout, &layout->pieces.items[spot->piece].heat, hit->site);
	counts_add_site(&layout->counts, hit->site, layout->analysis->options.display);
}

static void take_placement(struct layout *layout, const struct hit *hottest)
{
	const struct object *object = site_object(layout->analysis->profile, hottest->site);
	const u32 line_size = layout->analysis->line_size;

	layout->inferred = object->confidence != CONFIDENCE_CERTAIN;
	layout->align = min(object->align ?: line_size, line_size);
	layout->shift = (object->start + hottest->start) % layout->align;
}

static void add_spots(struct layout *layout)
{
	const enum display display = layout->analysis->options.display;
	const struct hit *hottest = NULL;
	struct map instances = {};
	VEC(struct hit) hits = {};
	u32 start;

	vec_for_each(site, &layout->analysis->profile->sites)
		if (find_instance(layout, site, &start))
			*vec_push(&hits) = (struct hit){ site, start,
							 offset_within(layout, site, start) };
	vec_sort(&hits, by_offset);

	vec_for_each(hit, &hits) {
		add_hit(layout, hit);
		map_slot(&instances, hit->site->object, hit->start);
		if (!hottest ||
		    site_contended(hit->site, display) > site_contended(hottest->site, display))
			hottest = hit;
	}
	if (hottest)
		take_placement(layout, hottest);
	layout->nr_instances = instances.len;
	map_free(&instances);
	vec_free(&hits);
}

static int spot_cmp(const void *offset, const void *spot)
{
	return kc2c_cmp(*(const u32 *)offset, ((const struct spot *)spot)->extent.offset);
}

static u32 spot_at(const struct layout *layout, u32 offset)
{
	const struct spot *spot = bsearch(&offset, layout->spots.items, layout->spots.len,
					  sizeof(*spot), spot_cmp);

	return vec_index(&layout->spots, spot);
}

static void add_pair(struct layout *layout, const struct pair *pair, struct map *numbers)
{
	u32 victim_start, writer_start, victim, writer, *number;

	if (!find_instance(layout, pair->victim, &victim_start))
		return;
	layout->split[pair->kind] += pair->count;
	if (pair->kind != SHARING_FALSE && pair->kind != SHARING_LOCK)
		return;
	if (!(pair->flags & PAIR_SAME_OBJECT) ||
	    !find_instance(layout, pair->writer, &writer_start) || writer_start != victim_start) {
		layout->from_outside += pair->count;
		return;
	}

	writer = spot_at(layout, offset_within(layout, pair->writer, writer_start));
	victim = spot_at(layout, offset_within(layout, pair->victim, victim_start));
	number = map_slot(numbers, writer, victim);
	if (!*number) {
		*vec_push(&layout->clashes) = (struct clash){ writer, victim, .kind = pair->kind };
		*number = layout->clashes.len;
	}
	layout->clashes.items[*number - 1].count += pair->count;
}

static int hottest_first(const void *a, const void *b)
{
	const struct clash *x = a, *y = b;

	if (x->count != y->count)
		return kc2c_cmp(y->count, x->count);
	return kc2c_cmp(x->writer, y->writer) ?: kc2c_cmp(x->victim, y->victim);
}

/* The analysis knows an instance by the type of the object that holds it. */
static void add_clashes(struct layout *layout)
{
	const struct profile *profile = layout->analysis->profile;
	struct map holders = {}, numbers = {};
	u32 start;

	vec_for_each(site, &profile->sites) {
		const str_id holder = site_object(profile, site)->type_name;
		struct finding finding;

		if (map_get(&holders, holder, 0) || !find_instance(layout, site, &start))
			continue;
		*map_slot(&holders, holder, 0) = true;
		finding_of_type_name(&finding, layout->analysis, holder);
		vec_for_each(pair, &finding.pairs)
			add_pair(layout, pair, &numbers);
		finding_free(&finding);
	}
	vec_sort(&layout->clashes, hottest_first);
	map_free(&holders);
	map_free(&numbers);
}

int layout_init(struct layout *layout, const struct analysis *analysis, const char *name)
{
	*layout = (struct layout){
		.analysis = analysis,
		.type = find_named(analysis->profile, name),
		.align = analysis->line_size,
	};
	if (!layout->type)
		return fail_unknown(analysis, name);

	add_pieces(layout, layout->type, 0, 1, 0);
	if (layout->pieces.len >= MAX_PIECES)
		return fail(E2BIG, "'%s' has %d members or more, which is too many", name,
			    MAX_PIECES);
	if (layout->pieces.len) {
		add_spots(layout);
		add_clashes(layout);
	}
	return 0;
}

static void heat_free(struct heat *heat)
{
	vec_free(&heat->reads);
	vec_free(&heat->writes);
}

void layout_free(struct layout *layout)
{
	vec_for_each(piece, &layout->pieces)
		heat_free(&piece->heat);
	vec_for_each(spot, &layout->spots) {
		heat_free(&spot->heat);
		free(spot->path);
	}
	vec_free(&layout->pieces);
	vec_free(&layout->spots);
	vec_free(&layout->clashes);
}

bool heat_is_written(const struct layout *layout, const struct heat *heat)
{
	return heat->counts.writes > layout->most_writes / RARE_WRITES;
}

char *piece_name(const struct layout *layout, const struct piece *piece)
{
	const struct profile *profile = layout->analysis->profile;
	const struct member *member = piece->members;
	const struct type *type = type_at(layout, member->type);
	const char *keyword = type->kind == TYPE_UNION ? "union" : "struct";

	if (member->name)
		return xasprintf("%s%s", profile_str(profile, member->name),
				 piece->nr_members > 1 ? ", ..." : "");
	for (; !member->name && type->nr_members; type = type_at(layout, member->type))
		member = members_of(layout, type);
	return xasprintf("%s { %s, ... }", keyword, profile_str(profile, member->name));
}

struct tallies heat_functions(const struct layout *layout, const struct heat *heat, bool writers)
{
	const struct group group = {
		.sites = writers ? heat->writes.items : heat->reads.items,
		.nr_sites = writers ? heat->writes.len : heat->reads.len,
	};

	return group_tally(layout->analysis, &group, TALLY_FUNCTION);
}
