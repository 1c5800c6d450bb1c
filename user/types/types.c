// SPDX-License-Identifier: GPL-2.0
#include "types/types.h"

static bool is_variable(const struct object *object)
{
	return object->class == OBJECT_GLOBAL || object->class == OBJECT_PERCPU_STATIC ||
	       object->class == OBJECT_USER_GLOBAL;
}

int types_resolve(struct profile *profile, const struct naming_input *input)
{
	struct map fields = {};

	vec_for_each(site, &profile->sites) {
		const struct object *object = &profile->objects.items[site->object];
		u32 *index;

		if (!is_variable(object) || !object->name)
			continue;

		index = map_slot(&fields, object->name, (u64)site->object_offset << 32 | site->size);
		if (!*index) {
			*index = profile->fields.len;
			*vec_push(&profile->fields) = (struct field){
				.path = object->name,
				.offset = site->object_offset,
				.size = site->size,
				.flags = FIELD_UNTYPED,
			};
		}
		site->field = *index;
	}
	map_free(&fields);
	return 0;
}
