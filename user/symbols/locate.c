// SPDX-License-Identifier: GPL-2.0
#include "symbols/locate.h"

#include <sys/stat.h>

#include "symbols/build_id.h"

static struct image *find_open(const struct maps *maps, const char *build_id)
{
	vec_for_each(image, &maps->images)
		if (build_id_matches(image_build_id(*image), build_id))
			return *image;
	return NULL;
}

/* Hands @image to @maps if it has @build_id, or if that is NULL. */
static struct image *adopt(struct maps *maps, struct image *image, const char *build_id)
{
	if (image && (!build_id || build_id_matches(image_build_id(image), build_id))) {
		*vec_push(&maps->images) = image;
		return image;
	}
	image_close(image);
	return NULL;
}

/* Frees @path. */
static struct image *try_path(struct maps *maps, char *path, const char *build_id)
{
	struct image *image = adopt(maps, image_open(path), build_id);

	free(path);
	return image;
}

/* Looks in perf's cache of binaries, then among the installed debug files. */
static struct image *find_by_build_id(struct maps *maps, const char *id)
{
	const char *home = getenv("HOME") ?: "";

	if (strlen(id) < 3)
		return NULL;
	return try_path(maps, xasprintf("%s/.debug/.build-id/%.2s/%s/elf", home, id, id + 2), id) ?:
		       try_path(maps,
				xasprintf("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2),
				id);
}

struct image *locate_file(struct maps *maps, const char *path, const char *build_id)
{
	struct image *image = find_open(maps, build_id);

	if (!image && path)
		image = adopt(maps, image_open(path), build_id);
	return image ?: find_by_build_id(maps, build_id);
}

/* For a file with no build ID. */
static bool is_unchanged(const struct backing *backing, const struct profile *profile)
{
	struct stat st;

	if (backing->fd >= 0 ? fstat(backing->fd, &st) : stat(backing->path, &st))
		return false;
	if (st.st_ino != backing->inode)
		return false;
	if (backing->mtime_ns)
		return backing->mtime_ns == st.st_mtim.tv_sec * NSEC_PER_SEC + st.st_mtim.tv_nsec;
	return st.st_mtime <= profile->meta.time;
}

struct image *locate_backing(struct maps *maps, struct backing *backing,
			     const struct profile *profile)
{
	const char *build_id;

	if (backing->opened)
		return backing->image;
	backing->opened = true;
	build_id = maps_build_id(maps, backing);
	if (!path_is_file(backing->path) || (!build_id && !is_unchanged(backing, profile)))
		return NULL;

	if (backing->fd >= 0)
		backing->image = adopt(maps, image_open_fd(backing->fd, backing->path), build_id);
	if (!backing->image && build_id)
		backing->image = locate_file(maps, backing->path, build_id);
	else if (backing->fd < 0)
		backing->image = adopt(maps, image_open(backing->path), NULL);
	return backing->image;
}

struct image *locate_named_kernel(struct maps *maps, const struct naming_options *options)
{
	struct image *image = image_open(options->vmlinux);
	struct image *open = image ? find_open(maps, image_build_id(image)) : NULL;

	if (!open)
		return adopt(maps, image, NULL);
	image_close(image);
	return open;
}

char *place_path(const struct place *place, const struct profile *profile)
{
	if (!place->after)
		return xstrdup(place->before);
	return xasprintf("%s%s%s", place->before,
			 profile_str(profile, profile->meta.kernel_release), place->after);
}

struct image *locate_kernel(struct maps *maps, const struct profile *profile)
{
	static const struct place places[] = {
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	const char *id = profile_str(profile, profile->meta.kernel_build_id);
	struct image *image = find_open(maps, id);

	if (!*id)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(places) && !image; i++)
		image = try_path(maps, place_path(&places[i], profile), id);
	return image ?: find_by_build_id(maps, id);
}

struct image *locate_binary(const struct profile *profile, u32 index,
			    const struct naming_input *input)
{
	const struct binary *binary = &profile->binaries.items[index];
	const struct naming_options *options = input->options;
	struct maps *maps = input->maps;
	const char *id = profile_str(profile, binary->build_id);
	const char *path = profile_str(profile, binary->path);

	if (!strcmp(path, BINARY_KERNEL)) {
		struct image *named = options && options->vmlinux ?
					      locate_named_kernel(maps, options) :
					      NULL;

		/* Without a recorded build ID, symbols_resolve() has compared the symbols. */
		if (named && (!*id || build_id_matches(image_build_id(named), id)))
			return named;
		return locate_kernel(maps, profile);
	}
	if (*id)
		return path_is_file(path) ? locate_file(maps, path, id) : NULL;
	vec_for_each(backing, &maps->backings)
		if (backing->image && !strcmp(backing->path, path))
			return backing->image;
	return NULL;
}
