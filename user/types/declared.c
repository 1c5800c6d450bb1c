// SPDX-License-Identifier: GPL-2.0
/* Types that need no guessing, because a declaration gives them. */
#include "symbols/locate.h"
#include "types/dwarf_variables.h"
#include "types/namer.h"

/* Source files that are searched for a struct, if BTF lacks it. */
#define MAX_UNITS 8
#define COLD_SHARE 100

static bool wants_declaration(const struct object *object, u32 binary)
{
	return object_is_variable(object) && object->binary == binary &&
	       (!object->type || object->confidence != CONFIDENCE_CERTAIN);
}

static u64 file_address(const struct object *object, u64 slide)
{
	return object->symbol_addr - slide_at(object->symbol_addr, slide);
}

static void type_variables(struct namer *namer, u32 binary, Dwarf *dwarf, u64 slide)
{
	struct profile *profile = namer->profile;
	VEC(struct dwarf_variable) variables = {};
	struct map numbers = {};

	vec_for_each(object, &profile->objects) {
		const u64 addr = file_address(object, slide);

		if (!wants_declaration(object, binary) || map_get(&numbers, addr, 0))
			continue;
		*vec_push(&variables) = (struct dwarf_variable){ addr, object->size };
		*map_slot(&numbers, addr, 0) = variables.len;
	}
	dwarf_find_variables(dwarf, variables.items, variables.len);

	vec_for_each(object, &profile->objects) {
		const u32 number = map_get(&numbers, file_address(object, slide), 0);
		struct conclusion conclusion;

		if (!wants_declaration(object, binary) || !number || number > variables.len ||
		    !variables.items[number - 1].found)
			continue;
		conclude(&conclusion,
			 dwarf_type_of(&namer->dwarf, &variables.items[number - 1].die),
			 CONFIDENCE_CERTAIN, "declared so in DWARF");
		namer_set_type(namer, vec_index(&profile->objects, object), &conclusion);
		object->align = max(profile->types.items[object->type].align,
				    dwarf_alignment_of(&variables.items[number - 1].die));
	}
	vec_free(&variables);
	map_free(&numbers);
}

static bool is_worth_reading(const struct profile *profile, struct image *image, u64 contended)
{
	return contended > profile->stats.contended / COLD_SHARE || !image_dwarf_is_costly(image);
}

static void type_binary(struct namer *namer, u32 binary, u64 contended,
			const struct naming_input *input)
{
	const struct profile *profile = namer->profile;
	const char *path = profile_str(profile, profile->binaries.items[binary].path);
	struct image *image;

	if (!strcmp(path, BINARY_KERNEL)) {
		if (namer->kernel.vmlinux && image_dwarf(namer->kernel.vmlinux))
			type_variables(namer, binary, image_dwarf(namer->kernel.vmlinux),
				       namer->kernel.vmlinux_slide);
		return;
	}

	/* A saved profile already has all that the programs of its machine could tell. */
	image = *path != '[' && input->snapshot ? locate_binary(profile, binary, input) : NULL;
	if (image && is_worth_reading(profile, image, contended) && image_dwarf(image))
		type_variables(namer, binary, image_dwarf(image), 0);
}

static void type_from_dwarf(struct namer *namer, const struct naming_input *input)
{
	const struct profile *profile = namer->profile;
	bool *wanted __free = xcalloc(profile->binaries.len, sizeof(*wanted));
	u64 *contended __free = xcalloc(profile->binaries.len, sizeof(*contended));

	vec_for_each(site, &profile->sites) {
		const struct object *object = object_of(namer, site);

		wanted[object->binary] |= wants_declaration(object, object->binary);
		contended[object->binary] += site->kind & KC2C_KIND_CONTENDED ? site->count : 0;
	}
	for (u32 binary = 1; binary < profile->binaries.len; binary++)
		if (wanted[binary])
			type_binary(namer, binary, contended[binary], input);
}

static void type_from_btf(struct namer *namer, const struct object *object)
{
	const struct profile *profile = namer->profile;
	struct conclusion conclusion = {};
	struct ctype *type;

	if (object->type_name) {
		type = btf_types_type(namer->kernel.types, profile_str(profile, object->type_name));
		conclude(&conclusion, type, object->confidence, "%s",
			 profile_str(profile, object->evidence));
	} else if (object_is_variable(object) && object->class != OBJECT_USER_GLOBAL) {
		char *module __free = module_of_binary(profile, object->binary);

		type = btf_types_variable(namer->kernel.types, module,
					  profile_str(profile, object->name));
		/* Most kernels have BTF for per-CPU variables alone; another may share a name. */
		if (type && type->size && type->size <= object->size &&
		    object->class == OBJECT_PERCPU_STATIC)
			conclude(&conclusion, type, CONFIDENCE_CERTAIN, "declared so in BTF");
	}
	if (conclusion.type)
		namer_set_type(namer, vec_index(&profile->objects, object), &conclusion);
}

/* Without BTF: a file whose code touches a struct is likely to define it. */
static void find_layouts_in_dwarf(struct namer *namer, Dwarf *dwarf)
{
	const struct profile *profile = namer->profile;
	struct map tries = {}, examples = {};

	vec_for_each(site, &profile->sites) {
		const struct object *object = object_of(namer, site);
		const char *tag = strchr(profile_str(profile, object->type_name), ' ');
		const u64 addr = profile->codes.items[site->code].addr -
				 namer->kernel.vmlinux_slide;
		struct conclusion conclusion;
		struct ctype *type;

		if (object->type || !tag)
			continue;
		type = namer_type(namer, map_get(&examples, object->type_name, 0));
		if (!type && !(*map_slot(&tries, object->type_name, site->code))++ &&
		    (*map_slot(&tries, object->type_name, 0))++ < MAX_UNITS)
			type = dwarf_struct_near(&namer->dwarf, dwarf, addr, tag + 1);
		if (!type)
			continue;
		conclude(&conclusion, type, object->confidence, "%s",
			 profile_str(profile, object->evidence));
		namer_set_type(namer, site->object, &conclusion);
		*map_slot(&examples, object->type_name, 0) = site->object;
	}
	map_free(&tries);
	map_free(&examples);
}

void type_declared(struct namer *namer, const struct naming_input *input)
{
	struct image *vmlinux = namer->kernel.vmlinux;

	if (namer->kernel.types) {
		vec_for_each(object, &namer->profile->objects)
			if (!object->type)
				type_from_btf(namer, object);
	} else if (vmlinux && image_dwarf(vmlinux)) {
		find_layouts_in_dwarf(namer, image_dwarf(vmlinux));
	}
	type_from_dwarf(namer, input);
}
