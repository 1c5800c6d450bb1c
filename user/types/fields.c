// SPDX-License-Identifier: GPL-2.0
/* Gives each site the field of its object that it touched. */
#include "types/namer.h"

#define MAX_PARTS 16

struct field_namer {
	struct namer *namer;
	struct map rows; /* of the profile's fields */
	struct map known; /* the same, by what was asked */
};

static u32 add_field(struct field_namer *fields, const struct found_field *found)
{
	struct profile *profile = fields->namer->profile;
	const struct field field = {
		.path = profile_add_str(profile, found->path),
		.offset = found->offset,
		.size = found->size,
		.flags = found->flags,
	};
	u32 *row = map_slot(&fields->rows, (u64)field.path << 32 | field.flags,
			    (u64)field.offset << 32 | field.size);

	if (!*row) {
		*row = profile->fields.len;
		*vec_push(&profile->fields) = field;
	}
	return *row;
}

static void find_member(struct namer *namer, const struct site *site, struct found_field *found)
{
	const struct object *object = object_of(namer, site);
	const char *name = object_is_variable(object) ? profile_str(namer->profile, object->name) :
							NULL;
	struct access access = { site->object_offset, site->size, namer->masks[site->code] };
	struct ctype *type = namer_type(namer, site->object);
	struct part parts[MAX_PARTS];

	field_find(type, name, &access, found);
	if (!found->had_choice || !site_is_on_contended_line(namer, site))
		return;

	access.parts = parts;
	vec_for_each(claim, &witness_of(&namer->witnesses, site)->claims)
		if (access.nr_parts < MAX_PARTS)
			parts[access.nr_parts++] = (struct part){
				claim->part.type,
				claim->part.offset + site->object_offset,
			};
	field_find(type, name, &access, found);
}

/* With no layout, the code may still show that it takes a lock there. */
static bool find_untyped(struct namer *namer, const struct site *site, struct found_field *found)
{
	const struct object *object = object_of(namer, site);
	const struct claim *claim = NULL;
	bool lock = false;

	if (site_may_hold_structs(namer, site) && site_is_on_contended_line(namer, site))
		claim = witness_holder(witness_of(&namer->witnesses, site), CLAIMS_COMMON);
	if (claim) {
		const struct access access = { -claim->part.offset, site->size };

		field_find(claim->part.type, "", &access, found);
		lock = found->flags & FIELD_LOCK;
	}

	*found = (struct found_field){
		.offset = site->object_offset,
		.size = site->size,
		.flags = FIELD_UNTYPED | (lock ? FIELD_LOCK : 0),
	};
	if (object_is_variable(object))
		snprintf(found->path, sizeof(found->path), "%s",
			 profile_str(namer->profile, object->name));
	return lock || *found->path;
}

static bool is_free_pointer(struct namer *namer, const struct site *site)
{
	return object_of(namer, site)->class == OBJECT_SLAB && site->size == sizeof(void *) &&
	       code_is_allocator(namer->profile, site->code) &&
	       !witness_holder(witness_of(&namer->witnesses, site), CLAIMS_COMMON);
}

static u32 field_of(struct field_namer *fields, const struct site *site)
{
	struct namer *namer = fields->namer;
	struct ctype *type = namer_type(namer, site->object);
	struct found_field found;

	if (is_free_pointer(namer, site))
		found = (struct found_field){ "(free pointer)", site->object_offset, site->size,
					      FIELD_UNTYPED };
	else if (type && (site->object_offset < type->size || ctype_is_flexible(type)))
		find_member(namer, site, &found);
	else if (!find_untyped(namer, site, &found))
		return 0;
	return add_field(fields, &found);
}

void name_fields(struct namer *namer)
{
	struct field_namer fields = { .namer = namer };

	vec_for_each(site, &namer->profile->sites) {
		const struct object *object = object_of(namer, site);
		const u64 what = (u64)object->type << 32 | object->name;
		const u64 who = (u64)site->code << 32 | site->stack;
		const u64 where = (u64)site->object_offset << 32 | site->size << 1 |
				  site_is_on_contended_line(namer, site);
		u32 *row;

		if (site->field && !namer_type(namer, site->object))
			continue;
		/* A thousand instances of a type are touched in a few ways. */
		row = map_slot(&fields.known, kc2c_hash(kc2c_hash(0, what), where), who);
		if (!*row)
			*row = field_of(&fields, site) + 1;
		site->field = *row - 1;
	}
	map_free(&fields.rows);
	map_free(&fields.known);
}
