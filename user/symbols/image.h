/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file, with its separate debug file if it has one. Every address here
 * is the file's own, as nm prints it.
 */
#ifndef KC2C_SYMBOLS_IMAGE_H
#define KC2C_SYMBOLS_IMAGE_H

#include <elfutils/libdw.h>

#include "record/naming.h"

struct image;

/*
 * The very file that was recorded as row @binary of @profile, or NULL: a
 * program, a library, or for BINARY_KERNEL a vmlinux. Opened once for each
 * struct maps, so this is cheap after symbols_resolve().
 */
struct image *image_of_binary(const struct profile *profile, u32 binary,
			      const struct naming_input *input);

/* Any ELF file. NULL after fail(). */
struct image *image_open(const char *path);

/* Releases the result of either. Takes NULL. */
void image_put(struct image *image);

/* NULL if there is no debug information. Its addresses need no bias. */
Dwarf *image_dwarf(struct image *image);

/* Finds a symbol by its name in the symbol table. Takes linear time. */
bool image_find_symbol(struct image *image, const char *name, u64 *addr);

/* Copies up to @len bytes of the file's contents at @addr, and returns how many. */
size_t image_read(struct image *image, u64 addr, void *buf, size_t len);

#endif
