// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the files of kernel modules, for source lines. Where a module's sections
 * were loaded is not recorded, so an address is found by its symbol and offset.
 */
#include <libgen.h>

#include "symbols/kernel.h"
#include "symbols/running.h"

/* The file of @module, by a list whose lines start with paths from @directory. Or NULL. */
static char *listed_path(const char *directory, const char *list_name, const char *module)
{
	char *list __free = xasprintf("%s/%s", directory, list_name);
	FILE *file __fclose = fopen(list, "re");
	char name[KC2C_MODULE_LEN];
	char *line __free = NULL;
	size_t size = 0;

	/* A build tree lists "name.o" or "name.ko", depending on its version. */
	while (file && getline(&line, &size, file) > 0) {
		line[strcspn(line, ":\n")] = '\0';
		module_name_of(line, name);
		if (!strcmp(name, module) && strchr(line, '.'))
			return xasprintf("%s/%.*s.ko", directory, (int)(strrchr(line, '.') - line),
					 line);
	}
	return NULL;
}

static struct image *locate_module(struct resolver *resolver, const char *module,
				   const char *build_id)
{
	char *installed __free = place_path(&(struct place){ "/lib/modules/", "" },
					    resolver->profile);
	char *built __free = xasprintf("%s/build", installed);
	char *vmlinux __free = xstrdup(resolver->options->vmlinux ?: "");
	char *path __free = listed_path(*vmlinux ? dirname(vmlinux) : built, "modules.order",
					module);
	struct image *image = locate_file(resolver->maps, path, build_id);

	if (image)
		return image;
	free(path);
	path = listed_path(installed, "modules.dep", module);
	return locate_file(resolver->maps, path, build_id);
}

static void find_origins(struct resolver *resolver, u32 binary, struct image *image)
{
	const struct profile *profile = resolver->profile;

	vec_for_each(code, &profile->codes) {
		struct origin *origin = &resolver->origins[vec_index(&profile->codes, code)];
		u64 start;

		if (code->binary == binary && code->symbol &&
		    image_find_symbol(image, profile_str(profile, code->symbol), &start)) {
			origin->image = image;
			origin->addr = start + code->symbol_offset -
				       (code->addr - code_lookup_addr(code));
		}
	}
}

void resolve_modules(struct resolver *resolver)
{
	struct profile *profile = resolver->profile;
	struct map done = {};

	vec_for_each(code, &profile->codes) {
		struct binary *binary = &profile->binaries.items[code->binary];
		const char *path = profile_str(profile, binary->path);
		char module[KC2C_MODULE_LEN];
		struct image *image = NULL;

		if (!code_is_kernel(code) || !strcmp(path, BINARY_KERNEL) ||
		    (*map_slot(&done, code->binary, 0))++)
			continue;
		module_name_of(path, module);
		if (resolver->input->live) {
			char *build_id __free = running_module_build_id(module);

			binary->build_id = profile_add_str(profile, build_id);
		}
		if (binary->build_id && !resolver->options->no_source)
			image = locate_module(resolver, module,
					      profile_str(profile, binary->build_id));
		if (image)
			find_origins(resolver, code->binary, image);
	}
	map_free(&done);
}
