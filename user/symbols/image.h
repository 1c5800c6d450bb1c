/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file, with its separate debug file if it has one. Every address here
 * is the file's own, as nm prints it.
 */
#ifndef KC2C_SYMBOLS_IMAGE_H
#define KC2C_SYMBOLS_IMAGE_H

#include <elfutils/libdw.h>

#include "util/base.h"

struct image;
struct symtab;

/* Any ELF file. NULL after fail(). */
struct image *image_open(const char *path);
/* The same through a copy of @fd. @path says where to look for debug files. */
struct image *image_open_fd(int fd, const char *path);
/* Takes NULL. */
void image_close(struct image *image);

/* In hex; "" if it has none. */
const char *image_build_id(const struct image *image);

/* NULL if there is no debug information. Its addresses need no bias. */
Dwarf *image_dwarf(struct image *image);
/* Whether image_dwarf() would first unpack so much that it takes longer than all other naming. */
bool image_dwarf_is_costly(struct image *image);

/* Empty if the file was stripped of everything. */
const struct symtab *image_symtab(struct image *image);

/* Finds a symbol by its name in the symbol table. Takes linear time. */
bool image_find_symbol(struct image *image, const char *name, u64 *addr);

/* Copies up to @len bytes of the file's contents at @addr, and returns how many. */
size_t image_read(struct image *image, u64 addr, void *buf, size_t len);

/* Whether @addr is in a segment that is loaded. */
bool image_holds(const struct image *image, u64 addr);
/* The address of the start of an executable mapping of @len bytes from @offset. */
bool image_mapped_at(const struct image *image, u64 offset, u64 len, u64 *addr);

Elf *image_elf(const struct image *image);
/* The unwind tables, or NULL. */
Dwarf_CFI *image_cfi(struct image *image);

#endif
