// SPDX-License-Identifier: GPL-2.0
#include "types/namer.h"

#include <stdarg.h>

#include "types/export.h"

void conclude(struct conclusion *conclusion, struct ctype *type, enum confidence confidence,
	      const char *evidence, ...)
{
	va_list args;

	conclusion->type = type;
	conclusion->confidence = confidence;
	va_start(args, evidence);
	vsnprintf(conclusion->evidence, sizeof(conclusion->evidence), evidence, args);
	va_end(args);
}

void namer_set_type(struct namer *namer, u32 index, const struct conclusion *conclusion)
{
	struct profile *profile = namer->profile;
	struct object *object = &profile->objects.items[index];
	struct ctype *plain = ctype_plain(conclusion->type);
	/* One name for all instances, whichever typedef led to each. */
	struct ctype *type = ctype_is_record(plain) && *plain->tag ? plain : conclusion->type;

	object->type = export_type(profile, type);
	object->type_name = profile->types.items[object->type].name;
	if (object_is_variable(object) && strchr(type->name, '{')) {
		char *name __free = xasprintf("typeof(%s)", profile_str(profile, object->name));

		object->type_name = profile_add_str(profile, name);
	}
	object->confidence = conclusion->confidence;
	object->evidence = profile_add_str(profile, conclusion->evidence);
	/* A variable lies wherever the linker finds room, unless it was told to start a line. */
	if (object_is_variable(object) && object->start % profile->meta.line_size)
		object->align = profile->types.items[object->type].align;

	if (namer->types.len <= index)
		vec_grow(&namer->types, index + 1 - namer->types.len);
	namer->types.items[index] = conclusion->type;
}

struct ctype *namer_type(const struct namer *namer, u32 object)
{
	return object < namer->types.len ? namer->types.items[object] : NULL;
}

bool site_may_hold_structs(const struct namer *namer, const struct site *site)
{
	const struct object *object = object_of(namer, site);

	if (!kc2c_is_kernel(site->addr) || !site->object)
		return false;
	return object_is_variable(object) || object->class == OBJECT_SLAB ||
	       object->class == OBJECT_KERNEL || object->class == OBJECT_STACK ||
	       object->class == OBJECT_VMALLOC || object->class == OBJECT_PERCPU_DYNAMIC;
}
