/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the files that were recorded, and no others. The images belong to @maps. */
#ifndef KC2C_SYMBOLS_LOCATE_H
#define KC2C_SYMBOLS_LOCATE_H

#include "record/naming.h"
#include "symbols/image.h"
#include "symbols/space.h"

struct image *locate_backing(struct maps *maps, struct backing *backing,
			     const struct profile *profile);

/* The vmlinux that @options name, which may be of any kernel. NULL after fail(). */
struct image *locate_named_kernel(struct maps *maps, const struct naming_options *options);

/* The file with @build_id: at @path, which may be NULL, or in the stores of debug files. */
struct image *locate_file(struct maps *maps, const char *path, const char *build_id);

/* A path with the kernel's release in it, or without one if @after is NULL. */
struct place {
	const char *before;
	const char *after;
};

/* The caller frees it. */
char *place_path(const struct place *place, const struct profile *profile);

/* A vmlinux in the usual places with the recorded build ID, or NULL. */
struct image *locate_kernel(struct maps *maps, const struct profile *profile);

/* That of row @binary of @profile, or NULL: a program, a library, or a vmlinux. */
struct image *locate_binary(const struct profile *profile, u32 binary,
			    const struct naming_input *input);

#endif
