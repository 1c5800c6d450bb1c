// SPDX-License-Identifier: GPL-2.0
#include "profile/profile.h"

static bool object_valid(const struct profile *profile, const struct object *object)
{
	return object->class < NR_OBJECT_CLASSES && object->confidence <= CONFIDENCE_CERTAIN &&
	       profile_has_str(profile, object->name) && profile_has_str(profile, object->detail) &&
	       profile_has_str(profile, object->type_name) &&
	       profile_has_str(profile, object->evidence) && object->type < profile->types.len &&
	       object->binary < profile->binaries.len;
}

/* Types refer only to earlier ones, so no walk through them can loop. */
static bool type_valid(const struct profile *profile, u32 index)
{
	const struct type *type = &profile->types.items[index];

	if (!profile_has_str(profile, type->name) || type->kind > TYPE_ARRAY ||
	    (type->element && type->element >= index) ||
	    !range_valid(type->first_member, type->nr_members, profile->members.len))
		return false;

	for (u32 i = 0; i < type->nr_members; i++)
		if (profile->members.items[type->first_member + i].type >= index)
			return false;
	return true;
}

bool data_tables_valid(const struct profile *profile)
{
	vec_for_each(object, &profile->objects)
		if (!object_valid(profile, object))
			return false;
	vec_for_each(field, &profile->fields)
		if (!profile_has_str(profile, field->path))
			return false;
	vec_for_each(member, &profile->members)
		if (!profile_has_str(profile, member->name) || member->type >= profile->types.len)
			return false;
	for (u32 i = 0; i < profile->types.len; i++)
		if (!type_valid(profile, i))
			return false;
	return true;
}
