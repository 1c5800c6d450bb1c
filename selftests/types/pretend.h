/* SPDX-License-Identifier: GPL-2.0 */
/* Makes up profiles of pretend.c. Nothing is freed. */
#ifndef KC2C_SELFTESTS_PRETEND_H
#define KC2C_SELFTESTS_PRETEND_H

#include <err.h>

#include "record/naming.h"
#include "record/owners.h"
#include "symbols/image.h"
#include "symbols/sketch.h"

#define SLIDE 0x1e00000
#define HEAP 0xffff888000000000ULL
#define SHARED true
#define DEDICATED false

static struct {
	struct profile profile;
	struct naming_options options;
	struct image *image;
	u64 next_object;
} pretend;

static inline u64 symbol_address(const char *name)
{
	u64 addr;

	if (!image_find_symbol(pretend.image, name, &addr))
		errx(1, "%s has no %s", pretend.options.vmlinux, name);
	return addr + SLIDE;
}

/* @form is one of those in types.mk. */
static inline void pretend_start(const char *form)
{
	struct profile *profile = &pretend.profile;

	pretend.options.vmlinux = xasprintf("%s/selftests/types/vmlinux-%s",
					    getenv("KC2C_BUILD") ?: "build", form);
	pretend.image = image_open(pretend.options.vmlinux);
	if (!pretend.image)
		errx(1, "%s", failure());
	pretend.next_object = HEAP;
	profile_init(profile);
	profile->meta.flags = PROFILE_MEASURED;
	profile->meta.arch = profile_add_str(profile, "x86_64");
	profile->meta.kernel_text = symbol_address("_text");
	profile->meta.kernel_build_id = profile_add_str(profile, image_build_id(pretend.image));
}

static inline u64 marked_address(const char *mark)
{
	u64 addr = 0;

	image_read(pretend.image, symbol_address(xasprintf("at_%s", mark)) - SLIDE, &addr,
		   sizeof(addr));
	return addr + SLIDE;
}

static inline u32 slab_object(const char *cache, u32 size, bool merged)
{
	struct profile *profile = &pretend.profile;

	*vec_push(&profile->objects) = (struct object){
		.start = pretend.next_object += 4096,
		.size = size,
		.class = OBJECT_SLAB,
		.name = profile_add_str(profile, cache),
		.detail = profile_add_str(profile, merged ? MERGED_CACHE : ""),
		.align = 1U << __ffs(size),
		.node = KC2C_NO_NODE,
		.cpu = OBJECT_NO_CPU,
	};
	return profile->objects.len - 1;
}

static inline u32 kmalloc_object(u32 size)
{
	return slab_object(xasprintf("kmalloc-%u", size), size, DEDICATED);
}

/* Contended loads of @addr, by the instruction with this mark. */
static inline u32 sample_address(const char *mark, u64 addr)
{
	struct profile *profile = &pretend.profile;
	const u32 site = sketch_site(profile, 0, marked_address(mark), addr);

	profile->sites.items[site].count = 100;
	profile->lines.items[profile->lines.len - 1].base.samples[KC2C_CONTENDED] = 100;
	return site;
}

static inline u32 sample(const char *mark, u32 object, u32 offset)
{
	const u32 site = sample_address(mark, pretend.profile.objects.items[object].start + offset);

	pretend.profile.sites.items[site].object = object;
	pretend.profile.sites.items[site].object_offset = offset;
	return site;
}

static inline u32 sample_global(const char *mark, const char *name, u32 offset)
{
	return sample_address(mark, symbol_address(name) + offset);
}

static inline void pretend_name(void)
{
	const struct naming_input input = { .options = &pretend.options };

	if (profile_name(&pretend.profile, &input))
		errx(1, "%s", failure());
	if (!data_tables_valid(&pretend.profile))
		errx(1, "naming left the tables invalid");
}

#endif
