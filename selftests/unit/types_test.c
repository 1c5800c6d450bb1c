// SPDX-License-Identifier: GPL-2.0
/* Types and fields, on made-up samples of a small program that is built like a kernel. */
#include <kselftest_harness.h>

#include "symbols/maps.h"
#include "types/pretend.h"
#include "types/types.h"

static const struct object *object_of(u32 site)
{
	return object_at(&pretend.profile, site);
}

static const char *type_of(u32 site)
{
	return profile_str(&pretend.profile, object_of(site)->type_name);
}

static const struct field *field_of(u32 site)
{
	return &pretend.profile.fields.items[pretend.profile.sites.items[site].field];
}

static const char *path_of(u32 site)
{
	return profile_str(&pretend.profile, field_of(site)->path);
}

#define EXPECT_NAMED(site, type, path)             \
	do {                                       \
		EXPECT_STREQ(type, type_of(site)); \
		EXPECT_STREQ(path, path_of(site)); \
	} while (0)

FIXTURE(built){};

FIXTURE_VARIANT(built)
{
	const char *form;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(built, gcc) { "gcc" };
FIXTURE_VARIANT_ADD(built, dwarf4) { "gcc-dwarf4" };
FIXTURE_VARIANT_ADD(built, clang) { "clang" };
/* clang-format on */

FIXTURE_SETUP(built)
{
	pretend_start(variant->form);
}

FIXTURE_TEARDOWN(built)
{
}

static const struct expected_field {
	const char *mark;
	u32 at;
	const char *path;
	u32 offset;
	u32 size;
	u32 flags;
} sundry_fields[] = {
	{ "untyped", 0, "users", 0, 8 },
	{ "untyped_int", 24, "cells[1].x", 24, 4 },
	{ "untyped_int", 34, "cells[1].y[3..4]", 34, 4 },
	{ "untyped", 40, "whole", 40, 8 },
	{ "untyped_int", 40, "low", 40, 4 },
	{ "untyped_int", 44, "high", 44, 4 },
	{ "untyped", 48, "{queue.next|first_word}", 48, 8, FIELD_AMBIGUOUS },
	{ "link", 48, "queue.next", 48, 8 },
	{ "untyped_int", 64, "{ready|busy}", 64, 4, FIELD_AMBIGUOUS },
	{ "busy_bits", 64, "busy", 64, 1 },
	{ "lock", 68, "lock", 68, 4, FIELD_LOCK },
	{ "untyped", 72, "ref", 72, 8 },
	{ "lock", 72, "ref", 72, 8 },
	{ "untyped", 80, "name[0..7]", 80, 8 },
	{ "untyped", 96, "(padding)", 96, 8, FIELD_PADDING },
	{ "untyped", 128, "apart", 128, 8 },
};

/* The global's layout comes from DWARF, and the slab object's from BTF. */
TEST_F(built, both_formats_give_the_same_fields)
{
	const u32 object = slab_object("sundry_cache", 192, DEDICATED);
	u32 sites[ARRAY_SIZE(sundry_fields)][2];

	for (size_t i = 0; i < ARRAY_SIZE(sundry_fields); i++) {
		sites[i][0] = sample_global(sundry_fields[i].mark, "sundry", sundry_fields[i].at);
		sites[i][1] = sample(sundry_fields[i].mark, object, sundry_fields[i].at);
	}
	pretend_name();

	for (size_t i = 0; i < ARRAY_SIZE(sundry_fields); i++) {
		for (int form = 0; form < 2; form++) {
			const struct expected_field *expected = &sundry_fields[i];
			const u32 site = sites[i][form];

			EXPECT_NAMED(site, "struct sundry", expected->path);
			EXPECT_EQ(expected->offset, field_of(site)->offset);
			EXPECT_EQ(expected->size, field_of(site)->size);
			EXPECT_EQ(expected->flags, field_of(site)->flags);
			EXPECT_EQ(64, pretend.profile.types.items[object_of(site)->type].align);
		}
	}
	EXPECT_EQ(CONFIDENCE_CERTAIN, object_of(sites[0][0])->confidence);
	EXPECT_EQ(CONFIDENCE_LIKELY, object_of(sites[0][1])->confidence);
}

TEST_F(built, globals_without_members_keep_their_names)
{
	const u32 element = sample_global("untyped", "counters", 48);
	const u32 lock = sample_global("lock", "lone_lock", 0);
	const u32 nested = sample_global("untyped", "tallies", 24);
	const u32 anonymous = sample_global("untyped_int", "anonymous", 4);
	const u32 local = sample_global("untyped_int",
					strcmp(variant->form, "clang") ? "local_static.0" :
									 "_text.local_static",
					0);

	pretend_name();
	EXPECT_STREQ("counters[1][2]", path_of(element));
	EXPECT_STREQ("lone_lock", path_of(lock));
	EXPECT_EQ(FIELD_LOCK, field_of(lock)->flags);
	EXPECT_NAMED(nested, "struct tally[2]", "tallies[1].other");
	EXPECT_NAMED(anonymous, "typeof(anonymous)", "second");
	EXPECT_STREQ("int", type_of(local));
}

TEST_F(built, a_user_global_takes_its_members_from_its_program)
{
	struct profile *profile = &pretend.profile;
	const u64 start = 0x555555558000;
	const u32 site = sketch_site(profile, 1, 0x555555551000, start + 24);
	const struct naming_input input = { .options = &(struct naming_options){},
					    .snapshot = &(struct snapshot){},
					    .maps = maps_create() };

	*vec_push(&profile->binaries) = (struct binary){
		profile_add_str(profile, realpath(pretend.options.vmlinux, NULL)),
		profile->meta.kernel_build_id,
	};
	*vec_push(&profile->objects) = (struct object){
		.start = start,
		.size = 192,
		.symbol_addr = symbol_address("sundry") - SLIDE,
		.class = OBJECT_USER_GLOBAL,
		.name = profile_add_str(profile, "sundry"),
		.binary = 1,
	};
	profile->sites.items[site].object = 1;
	profile->sites.items[site].object_offset = 24;
	ASSERT_EQ(0, types_resolve(profile, &input));
	EXPECT_NAMED(site, "struct sundry", "cells[1].x");
	EXPECT_EQ(CONFIDENCE_CERTAIN, object_of(site)->confidence);
}

TEST_F(built, pointers_tell_the_objects_of_one_cache_apart)
{
	const u32 parameter = sample("parameter", kmalloc_object(256), 0);
	const u32 member = sample("member", kmalloc_object(256), 24);
	const u32 result = sample("result", kmalloc_object(256), 24);
	const u32 use = sample("use", kmalloc_object(256), 0);

	pretend_name();
	EXPECT_NAMED(parameter, "struct apple", "colour");
	EXPECT_NAMED(member, "struct quince", "weight");
	EXPECT_NAMED(result, "struct pear", "weight");
	EXPECT_NAMED(use, "struct apple", "colour");
	EXPECT_EQ(CONFIDENCE_LIKELY, object_of(member)->confidence);
	EXPECT_NE(NULL, strstr(profile_str(&pretend.profile, object_of(member)->evidence),
			       "by_member()"));
	EXPECT_EQ(8, pretend.profile.sites.items[member].size);
}

TEST_F(built, doubtful_evidence_gives_no_type)
{
	const u32 sites[] = {
		sample("untyped", kmalloc_object(256), 24),
		sample("either", kmalloc_object(256), 24),
		sample("maybe_head", kmalloc_object(256), 16),
		sample("link", kmalloc_object(16), 0),
		/* The struct would not lie within the object, as after a skid. */
		sample("member", kmalloc_object(256), 8),
		sample("member", kmalloc_object(128), 24),
		/* Only one struct has this size, which proves nothing. */
		sample("untyped", slab_object("widgets", 144, DEDICATED), 8),
	};
	const u32 lock = sample("lock", kmalloc_object(256), 8);

	pretend_name();
	for (size_t i = 0; i < ARRAY_SIZE(sites); i++)
		EXPECT_NAMED(sites[i], "", "");
	EXPECT_NAMED(lock, "", "");
	EXPECT_EQ(FIELD_UNTYPED | FIELD_LOCK, field_of(lock)->flags);
}

TEST_F(built, one_witness_names_the_other_accesses_to_its_object)
{
	const u32 apple = kmalloc_object(256);
	const u32 witness = sample("parameter", apple, 0), lock = sample("lock", apple, 8);
	const u32 plain = sample("untyped", apple, 16), freed = sample("free_pointer", apple, 128);

	pretend_name();
	EXPECT_NAMED(lock, "struct apple", "lock");
	EXPECT_NAMED(plain, "struct apple", "link.next");
	EXPECT_EQ(object_of(witness), object_of(lock));
	EXPECT_NAMED(freed, "", "(free pointer)");
}

TEST_F(built, reused_memory_lends_no_access_the_wrong_type)
{
	const u32 twice = kmalloc_object(256), stranger = kmalloc_object(256);
	const u32 apple = sample("parameter", twice, 0), quince = sample("member", twice, 24);
	const u32 lock = sample("lock", twice, 8), unknown = sample("untyped", twice, 16);
	const u32 pear = sample("result", stranger, 24), no_pear = sample("lock", stranger, 8);
	const u32 doubtful = sample("untyped", stranger, 0);

	pretend_name();
	EXPECT_NAMED(apple, "struct apple", "colour");
	EXPECT_NAMED(quince, "struct quince", "weight");
	EXPECT_NAMED(lock, "struct apple", "lock");
	EXPECT_NAMED(unknown, "", "");
	EXPECT_NAMED(pear, "struct pear", "weight");
	EXPECT_NAMED(no_pear, "", "");
	EXPECT_NAMED(doubtful, "", "");
}

TEST_F(built, a_stack_leads_from_a_lock_to_its_struct)
{
	struct profile *profile = &pretend.profile;
	const u32 site = sample("lock", kmalloc_object(256), 8);
	const u32 caller = sketch_code(profile, 0, marked_address("after_lock"), CODE_RETURN);

	*vec_push(&profile->stacks) = (struct stack){ profile->ids.len, 2 };
	*vec_push(&profile->ids) = profile->sites.items[site].code;
	*vec_push(&profile->ids) = caller;
	profile->sites.items[site].stack = 1;
	pretend_name();
	EXPECT_NAMED(site, "struct apple", "lock");
}

TEST_F(built, an_embedded_struct_leads_to_the_one_around_it)
{
	const u32 red = sample("embedded", slab_object("red_node_cache", 184, DEDICATED), 48);
	const u32 other = sample("untyped", slab_object("red_node_cache", 184, DEDICATED), 8);
	const u32 blue = sample("embedded", kmalloc_object(256), 48);
	const u32 alone = sample("embedded", kmalloc_object(1024), 520);

	pretend_name();
	EXPECT_NAMED(red, "struct red_node", "node.size");
	EXPECT_EQ(CONFIDENCE_CERTAIN, object_of(red)->confidence);
	EXPECT_NAMED(other, "struct red_node", "red[1]");
	EXPECT_NAMED(blue, "struct blue_node", "node.size");
	EXPECT_NAMED(alone, "struct node", "size");
	EXPECT_EQ(512, object_of(alone)->start % 1024);
	EXPECT_EQ(144, object_of(alone)->size);
}

TEST_F(built, a_container_on_one_path_needs_the_bounds_of_its_object)
{
	const u32 area = slab_object("vmalloc area", 8192, DEDICATED);
	const u32 confirmed = sample("maybe_red", kmalloc_object(192), 48);
	const u32 unbounded = sample("maybe_red", area, 1032);

	pretend.profile.objects.items[area].class = OBJECT_VMALLOC;
	pretend_name();
	EXPECT_NAMED(confirmed, "struct red_node", "node.size");
	EXPECT_NAMED(unbounded, "struct node", "size");
}

TEST_F(built, code_outweighs_the_name_of_a_cache)
{
	const u32 misnamed = sample("member", slab_object("pear", 232, DEDICATED), 24);
	const u32 merged = sample("parameter", slab_object("quince", 232, SHARED), 0);
	const u32 unknown = sample("untyped", slab_object("quince", 232, SHARED), 24);

	pretend_name();
	EXPECT_NAMED(misnamed, "struct quince", "weight");
	EXPECT_NAMED(merged, "struct apple", "colour");
	EXPECT_NAMED(unknown, "", "");
}

TEST_F(built, arrays_and_flexible_arrays)
{
	const u32 element = sample("element", kmalloc_object(512), 5 * 24 + 8);
	const u32 astray = sample("element", kmalloc_object(512), 5 * 24 + 16);
	const u32 word = sample("flexible", kmalloc_object(64), 32);

	pretend_name();
	EXPECT_NAMED(element, "struct seed", "husk");
	EXPECT_NAMED(astray, "", "");
	EXPECT_NAMED(word, "struct message", "words[3]");
}

TEST_F(built, a_shape_and_a_name_reveal_what_a_void_pointer_hides)
{
	const u32 site = sample("shape", kmalloc_object(64), 16);
	const u32 too_large = sample("shape", kmalloc_object(256), 16);

	pretend_name();
	EXPECT_NAMED(site, "struct gadget_state", "total");
	EXPECT_NAMED(too_large, "", "");
}

TEST(without_dwarf_a_global_has_its_name_or_the_type_that_code_gives_it)
{
	u32 plain, lock;

	pretend_start("btf-only");
	plain = sample_global("untyped", "sundry", 40);
	lock = sample_global("lock", "lone_lock", 0);
	pretend_name();
	EXPECT_NAMED(plain, "", "sundry");
	EXPECT_EQ(FIELD_UNTYPED, field_of(plain)->flags);
	EXPECT_EQ(40, field_of(plain)->offset);
	EXPECT_NAMED(lock, "struct spinlock", "lone_lock");
	EXPECT_EQ(CONFIDENCE_LIKELY, object_of(lock)->confidence);
}

TEST(without_btf_dwarf_gives_the_layout_of_a_known_type)
{
	u32 object, site;

	pretend_start("dwarf-only");
	object = kmalloc_object(256);
	pretend.profile.objects.items[object].type_name = profile_add_str(&pretend.profile,
									  "struct pear");
	site = sample("untyped", object, 24);
	pretend_name();
	EXPECT_NAMED(site, "struct pear", "weight");
}

/* So it is on other architectures, and under lockdown. */
TEST(without_code_prototypes_must_agree)
{
	u32 object, two, one, dedicated;

	pretend_start("gcc");
	pretend.profile.meta.arch = profile_add_str(&pretend.profile, "aarch64");
	object = kmalloc_object(256);
	two = sample("parameter", object, 0);
	sample("after_lock", object, 8);
	one = sample("parameter", kmalloc_object(256), 0);
	dedicated = sample("parameter", slab_object("fruit", 232, DEDICATED), 0);
	pretend_name();
	EXPECT_NAMED(two, "struct apple", "colour");
	EXPECT_NAMED(one, "", "");
	EXPECT_NAMED(dedicated, "struct apple", "colour");
	EXPECT_EQ(CONFIDENCE_LIKELY, object_of(dedicated)->confidence);
}

TEST(naming_again_changes_nothing)
{
	u32 site, objects;

	pretend_start("gcc");
	site = sample("member", kmalloc_object(256), 24);
	pretend_name();
	objects = pretend.profile.objects.len;
	pretend_name();
	EXPECT_NAMED(site, "struct quince", "weight");
	EXPECT_EQ(objects, pretend.profile.objects.len);
}

TEST(a_type_that_holds_itself_is_invalid)
{
	struct profile *profile = &pretend.profile;
	u32 site, row;

	pretend_start("gcc");
	site = sample_global("untyped", "sundry", 0);
	pretend_name();
	row = object_of(site)->type;
	profile->members.items[profile->types.items[row].first_member].type = row;
	EXPECT_FALSE(data_tables_valid(profile));
}

TEST_HARNESS_MAIN
