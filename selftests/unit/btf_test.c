// SPDX-License-Identifier: GPL-2.0
/* The reader of BTF, on files that libbpf wrote or can read. */
#include <kselftest_harness.h>

#include "lib/run.h"
#include "types/btf_types.h"

#define NR_MUTATIONS 20000

/* struct node { counter_t count; struct node *next; int rest[4]; }; void visit(struct node *) */
static struct btf *make_kernel(void)
{
	struct btf *btf = btf__new_empty();
	const int word = btf__add_int(btf, "int", 4, BTF_INT_SIGNED);
	const int counter = btf__add_typedef(btf, "counter_t", btf__add_const(btf, word));
	const int rest = btf__add_array(btf, word, word, 4);
	const int pointer = btf__add_ptr(btf, rest + 2);
	int visit;

	btf__add_struct(btf, "node", 32);
	btf__add_field(btf, "count", counter, 0, 0);
	btf__add_field(btf, "next", pointer, 64, 0);
	btf__add_field(btf, "rest", rest, 128, 0);
	visit = btf__add_func_proto(btf, 0);
	btf__add_func_param(btf, "node", pointer);
	btf__add_func(btf, "visit", BTF_FUNC_GLOBAL, visit);
	return btf;
}

static void save(const struct btf *btf, const char *path)
{
	u32 size;
	const void *data = btf__raw_data(btf, &size);
	FILE *file = fopen(path, "we");

	if (!file || fwrite(data, size, 1, file) != 1 || fclose(file))
		abort();
}

TEST(the_btf_of_this_kernel_reads_as_with_libbpf)
{
	struct btf *theirs = btf__parse_raw(KERNEL_BTF);
	struct btf_file ours;

	if (!theirs)
		SKIP(return, "this kernel has no BTF that libbpf can read");
	ASSERT_EQ(0, btf_file_open(&ours, KERNEL_BTF, NULL));
	ASSERT_EQ(btf__type_cnt(theirs), btf_file_end(&ours));
	for (u32 id = 0; id < btf_file_end(&ours); id++) {
		const struct btf_type *type = btf__type_by_id(theirs, id);

		ASSERT_EQ(0, memcmp(type, btf_file_type(&ours, id), sizeof(*type)));
		ASSERT_STREQ(btf__name_by_offset(theirs, type->name_off),
			     btf_file_name(&ours, type->name_off));
	}
	EXPECT_EQ(btf__find_by_name_kind(theirs, "task_struct", BTF_KIND_STRUCT),
		  btf_file_find(&ours, "task_struct", BTF_KIND_STRUCT, 0));
	EXPECT_EQ(0, btf_file_find(&ours, "task_struct", BTF_KIND_UNION, 0));
	btf_file_close(&ours);
	btf__free(theirs);
}

TEST(a_module_builds_on_the_types_and_names_of_the_kernel)
{
	struct btf *kernel = make_kernel(), *module = btf__new_empty_split(kernel);
	const struct cmembers *members;
	struct btf_types *types;
	struct btf_file file;

	btf__add_struct(module, "leaf", 32);
	btf__add_field(module, "node", btf__find_by_name(kernel, "node"), 0, 0);
	enter_scratch_dir();
	save(kernel, "vmlinux");
	save(module, "tree");

	ASSERT_EQ(0, btf_file_open(&file, "vmlinux", NULL));
	types = btf_types_open(&file, ".");
	ASSERT_NE(NULL, btf_types_type(types, "struct leaf"));
	members = ctype_members(btf_types_type(types, "struct leaf"));
	ASSERT_EQ(1, members->len);
	EXPECT_STREQ("node", members->items[0].name);
	EXPECT_EQ(btf_types_type(types, "struct node"), members->items[0].type);
	EXPECT_FALSE(btf_types_has_module(types, "bush"));
	btf_types_close(types);
	btf__free(module);
	btf__free(kernel);
}

/* Returns whether struct node was found whole. */
static bool use_all(struct btf_file *file)
{
	struct btf_types *types = btf_types_open(file, NULL);
	struct ctype *node = btf_types_type(types, "struct node");
	const bool whole = node && ctype_members(node)->len == 3;
	struct prototype prototype;
	struct ctypes structs = {};

	btf_types_function(types, "", "visit", &prototype);
	btf_types_structs(types, 0, UINT32_MAX, &structs);
	vec_for_each(type, &structs)
		btf_types_is_common(types, *type);
	vec_free(&structs);
	btf_types_close(types);
	return whole;
}

TEST(damaged_btf_is_refused_or_safe_to_use)
{
	struct btf *btf = make_kernel();
	u32 size, refused = 0, whole = 0;
	const u8 *data = btf__raw_data(btf, &size);
	u8 *damaged __free = xcalloc(size, 1);
	struct btf_file file;

	if (!size)
		abort();
	for (u32 len = 0; len < size; len++)
		EXPECT_EQ(-ENOEXEC, btf_file_copy(&file, data, len));

	srandom(1);
	for (int i = 0; i < NR_MUTATIONS; i++) {
		memcpy(damaged, data, size);
		for (int j = 0; j <= i % 3; j++)
			damaged[random() % size] = i % 2 ? random() : random() % 10;
		if (btf_file_copy(&file, damaged, size))
			refused++;
		else
			whole += use_all(&file);
	}
	EXPECT_LT(NR_MUTATIONS / 10, refused);
	EXPECT_LT(NR_MUTATIONS / 10, whole);
	btf__free(btf);
}

TEST_HARNESS_MAIN
