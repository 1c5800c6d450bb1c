// SPDX-License-Identifier: GPL-2.0
/* Gives each site the field of its object that it touched. */
#include "types/namer.h"

#define MAX_PARTS 16
#define ANSWER_BITS 13
/* In place of a row: the answer depends on the callers too. */
#define NEEDS_WITNESS UINT32_MAX

struct answer {
	u64 question; /* hashed */
	u32 row;
};

struct field_namer {
	struct namer *namer;
	struct map rows; /* of the profile's fields */
	struct answer *answers; /* the latest for each hash */
};

static u32 add_field(struct field_namer *fields, const char *path, struct field field)
{
	struct profile *profile = fields->namer->profile;
	u32 *row;

	field.path = profile_add_str(profile, path);
	row = map_slot(&fields->rows, (u64)field.path << 32 | field.flags,
		       (u64)field.offset << 32 | field.size);
	if (!*row) {
		*row = profile->fields.len;
		*vec_push(&profile->fields) = field;
	}
	return *row;
}

/* Returns false if it takes a witness to choose among members. */
static bool find_member(struct namer *namer, const struct site *site, const struct witness *witness,
			struct found_field *found)
{
	const struct object *object = object_of(namer, site);
	const struct memory_use *use = operands_use(&namer->operands, site);
	struct part parts[MAX_PARTS];
	struct access access = { site->object_offset, site->size, use ? use->mask : 0, parts };

	for (u32 i = 0; witness && i < min_t(u32, witness->claims.len, MAX_PARTS); i++) {
		parts[i] = witness->claims.items[i].part;
		parts[i].offset += site->object_offset;
		access.nr_parts++;
	}
	field_find(namer_type(namer, site->object),
		   object_is_variable(object) ? profile_str(namer->profile, object->name) : NULL,
		   &access, found);
	return witness || !found->had_choice;
}

/* With no layout, the code may still show that it takes a lock there. */
static bool takes_lock(const struct site *site, const struct witness *witness)
{
	const struct claim *claim = witness_holder(witness, CLAIMS_COMMON);
	struct found_field found;

	if (!claim)
		return false;
	field_find(claim->part.type, "", &(struct access){ -claim->part.offset, site->size },
		   &found);
	return found.flags & FIELD_LOCK;
}

static u32 add_untyped(struct field_namer *fields, const struct site *site, const char *path,
		       bool lock)
{
	if (!lock && !*path)
		return 0;
	return add_field(fields, path,
			 (struct field){ 0, site->object_offset, site->size,
					 FIELD_UNTYPED | (lock ? FIELD_LOCK : 0) });
}

/* Code is costly to read, so @witness is NULL until this has returned NEEDS_WITNESS. */
static u32 field_of(struct field_namer *fields, const struct site *site,
		    const struct witness *witness)
{
	struct namer *namer = fields->namer;
	const struct object *object = object_of(namer, site);
	const bool contended = site_is_on_contended_line(namer, site);
	struct ctype *type = namer_type(namer, site->object);
	struct found_field found;
	bool may_lock;

	if (object->class == OBJECT_SLAB && site->size == sizeof(void *) &&
	    code_is_allocator(namer->profile, site->code)) {
		if (!witness)
			return NEEDS_WITNESS;
		if (!witness_holder(witness, CLAIMS_COMMON))
			return add_untyped(fields, site, "(free pointer)", false);
	}

	if (type && (site->object_offset < type->size || ctype_is_flexible(type))) {
		if (!find_member(namer, site, contended ? witness : NULL, &found) && contended)
			return NEEDS_WITNESS;
		return add_field(fields, found.path,
				 (struct field){ 0, found.offset, found.size, found.flags });
	}

	may_lock = contended && site_may_hold_structs(namer, site);
	if (may_lock && !witness)
		return NEEDS_WITNESS;
	return add_untyped(fields, site,
			   object_is_variable(object) ? profile_str(namer->profile, object->name) :
							"",
			   may_lock && takes_lock(site, witness));
}

/* A thousand instances of a type are touched in a few ways. */
static u32 recall_field(struct field_namer *fields, const struct site *site,
			const struct witness *witness)
{
	const struct object *object = object_of(fields->namer, site);
	const u64 what = (u64)object->type << 32 | object->name;
	const u64 where = (u64)site->object_offset << 32 | site->size << 1 |
			  site_is_on_contended_line(fields->namer, site);
	const u64 who = kc2c_hash(kc2c_hash(0, (uintptr_t)witness), site->code);
	const u64 question = kc2c_hash(kc2c_hash(who, what), where) | 1;
	struct answer *answer = &fields->answers[question >> (64 - ANSWER_BITS)];

	if (answer->question != question)
		*answer = (struct answer){ question, field_of(fields, site, witness) };
	return answer->row;
}

void name_fields(struct namer *namer)
{
	struct answer *answers __free = xcalloc(1 << ANSWER_BITS, sizeof(*answers));
	struct field_namer fields = { .namer = namer, .answers = answers };

	vec_for_each(site, &namer->profile->sites) {
		if (site->field && !namer_type(namer, site->object))
			continue;
		site->field = recall_field(&fields, site, NULL);
		if (site->field == NEEDS_WITNESS)
			site->field = recall_field(&fields, site,
						   witness_of(&namer->witnesses, site));
	}
	map_free(&fields.rows);
}
