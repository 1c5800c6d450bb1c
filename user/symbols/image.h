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
struct symtab;

/*
 * The very file that was recorded as row @binary of @profile, or NULL: a
 * program, a library, or for BINARY_KERNEL a vmlinux. Opened once for each
 * struct maps, so this is cheap after symbols_resolve().
 */
struct image *image_of_binary(const struct profile *profile, u32 binary,
			      const struct naming_input *input);

/* Any ELF file. NULL after fail(). */
struct image *image_open(const char *path);
/* The same through a copy of @fd. @path says where to look for debug files. */
struct image *image_open_fd(int fd, const char *path);

/* Each takes NULL. Whoever opened an image or got it puts it. */
struct image *image_get(struct image *image);
void image_put(struct image *image);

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
/* Steps from *@section, NULL at first. Returns the next one's name, or NULL at the end. */
const char *image_next_section(const struct image *image, Elf_Scn **section, GElf_Shdr *header);
/* The unwind tables, or NULL. */
Dwarf_CFI *image_cfi(struct image *image);

/* The caller frees these. The second gives NULL if the file has no build ID. */
char *build_id_format(const u8 *id, size_t len);
char *build_id_of_fd(int fd);
/* @recorded may be padded with zeroes, as older versions of perf leave it. */
bool build_id_matches(const char *id, const char *recorded);

#endif
