// SPDX-License-Identifier: GPL-2.0
/* Kernel names from the module's symbols and from System.map, with no kernel involved. */
#include <ctype.h>
#include <kselftest_harness.h>

#include "lib/run.h"
#include "symbols/image.h"
#include "symbols/maps.h"
#include "symbols/sketch.h"
#include "symbols/symbols.h"

/* The seeded test below feeds the fuzzer's own checks. */
#include "fuzz/system_map.c" /* NOLINT(bugprone-suspicious-include) */

#define SLIDE 0x2e200000ULL
#define TEXT (0xffffffff81000000 + SLIDE)
#define DATA (0xffffffff82000000 + SLIDE)
#define MODULE 0xffffffffc0500000
#define CPU_AREA 0xffff888007a00000

static int resolve(struct profile *profile, struct naming_input *input)
{
	int err;

	input->maps = maps_create();
	err = symbols_resolve(profile, input);
	maps_destroy(input->maps);
	return err;
}

static const char *const map_lines[] = {
	"0000000000000000 D __per_cpu_start",
	"0000000000000000 D fixed_percpu_data",
	"00000000000001ea A kexec_control_code_size",
	"0000000000001000 D runqueues",
	"0000000000001e00 d qnodes",
	"0000000000002000 D __per_cpu_end",
	"0000000001000000 A phys_startup_64",
	"ffffffff81000000 T _stext",
	"ffffffff81000000 T _text",
	"ffffffff81000000 T startup_64",
	"ffffffff81000100 T fput",
	"ffffffff81000180 T vfs_read",
	"ffffffff81000300 T _raw_spin_lock",
	"ffffffff81000340 T _etext",
	"ffffffff82000000 D _sdata",
	"ffffffff82000000 D jiffies_64",
	"ffffffff82000000 D jiffies",
	"ffffffff82000008 d __key.3",
	"ffffffff82000008 d nr_threads",
	"ffffffff82000010 D untouched",
	"ffffffff82000020 D _edata",
	"ffffffff82001000 B far_away",
	"ffffffff82002000 B _end",
};

static char *map_text(const char *head, const char *line_end, bool reversed)
{
	char *text = xstrdup(head);

	for (size_t i = 0; i < ARRAY_SIZE(map_lines); i++) {
		char *before __free = text;

		text = xasprintf("%s%s%s", before,
				 map_lines[reversed ? ARRAY_SIZE(map_lines) - 1 - i : i], line_end);
	}
	return text;
}

/* The map with @old, which is as long as @new, replaced. */
static void write_map(const char *old, const char *new)
{
	char *text __free = map_text("", "\n", false);

	memcpy(strstr(text, old), new, strlen(old));
	write_text("System.map", text);
}

FIXTURE(kernel)
{
	struct profile profile;
	u32 jiffies, threads, padding, percpu, module;
};

/* A saved profile, of a kernel whose kallsyms had code alone. */
FIXTURE_SETUP(kernel)
{
	struct profile *profile = &self->profile;

	enter_scratch_dir();
	profile_init(profile);
	profile->meta.kernel_text = TEXT;
	self->jiffies = sketch_site(profile, 0, TEXT + 0x110, DATA + 4);
	self->threads = sketch_site(profile, 0, TEXT + 0x310, DATA + 8);
	self->padding = sketch_site(profile, 0, TEXT + 0x400, DATA + 0x28);
	self->module = sketch_site(profile, 0, MODULE + 4, MODULE + 0x1000);
	self->percpu = sketch_site(profile, 0, TEXT + 0x190, CPU_AREA + 0x1048);

	*vec_push(&profile->objects) = (struct object){
		.start = CPU_AREA + 0x1040,
		.symbol_addr = 0x1040,
		.class = OBJECT_PERCPU_STATIC,
		.cpu = 3,
	};
	profile->sites.items[self->percpu].object = 1;
	profile->sites.items[self->percpu].object_offset = 8;

	vec_push(&profile->binaries)->path = profile_add_str(profile, BINARY_KERNEL);
	*code_at(profile, self->percpu) = (struct code){
		.addr = TEXT + 0x190,
		.symbol = profile_add_str(profile, "vfs_read"),
		.symbol_offset = 0x10,
		.binary = 1,
	};
	write_map("", "");
}

FIXTURE_TEARDOWN(kernel)
{
	profile_free(&self->profile);
}

static int rename_from(struct profile *profile, const char *path)
{
	const struct naming_options options = { .system_map = path };

	return resolve(profile, &(struct naming_input){ .options = &options });
}

TEST_F(kernel, code_is_named_at_its_kaslr_offset)
{
	struct profile *profile = &self->profile;
	const u32 after_last_call = sketch_code(profile, 0, TEXT + 0x180, CODE_RETURN);

	ASSERT_EQ(0, rename_from(profile, "System.map"));
	EXPECT_STREQ("fput", function_at(profile, self->jiffies));
	EXPECT_EQ(0x10, code_at(profile, self->jiffies)->symbol_offset);
	EXPECT_STREQ("fput", profile_str(profile, profile->codes.items[after_last_call].symbol));
	EXPECT_EQ(0x80, profile->codes.items[after_last_call].symbol_offset);
	EXPECT_STREQ("", function_at(profile, self->padding));
	EXPECT_STREQ("", function_at(profile, self->module));
	EXPECT_EQ(0, profile->notes.len);
}

TEST_F(kernel, each_global_of_a_line_is_an_object)
{
	struct profile *profile = &self->profile;

	ASSERT_EQ(0, rename_from(profile, "System.map"));
	EXPECT_STREQ("jiffies", variable_at(profile, self->jiffies));
	EXPECT_EQ(DATA, object_at(profile, self->jiffies)->start);
	EXPECT_EQ(8, object_at(profile, self->jiffies)->size);
	EXPECT_EQ(4, profile->sites.items[self->jiffies].object_offset);
	EXPECT_STREQ("nr_threads", variable_at(profile, self->threads));
	EXPECT_STREQ("", variable_at(profile, self->padding));
	EXPECT_TRUE(object_named(profile, "untouched"));
	EXPECT_FALSE(object_named(profile, "far_away"));
}

TEST_F(kernel, per_cpu_variables_do_not_slide)
{
	struct profile *profile = &self->profile;

	ASSERT_EQ(0, rename_from(profile, "System.map"));
	EXPECT_STREQ("runqueues", variable_at(profile, self->percpu));
	EXPECT_EQ(CPU_AREA + 0x1000, object_at(profile, self->percpu)->start);
	EXPECT_EQ(3, object_at(profile, self->percpu)->cpu);
	EXPECT_EQ(0x48, profile->sites.items[self->percpu].object_offset);
}

/* On arm64 and on recent x86-64 kernels, per-CPU variables have addresses in the image. */
TEST_F(kernel, a_modules_per_cpu_variable_takes_no_name_from_the_image)
{
	struct profile *profile = &self->profile;

	write_text("System.map", "ffffffff81000000 T _text\n"
				 "ffffffff83000000 D __per_cpu_start\n"
				 "ffffffff83001000 D __per_cpu_end\n"
				 "ffffffff83001000 D follows\n"
				 "ffffffff83008000 B _end\n");
	code_at(profile, self->percpu)->symbol = 0;
	object_at(profile, self->percpu)->symbol_addr = 0xffffffff83001040 + SLIDE;
	ASSERT_EQ(0, rename_from(profile, "System.map"));
	EXPECT_STREQ("", variable_at(profile, self->percpu));
}

TEST_F(kernel, naming_twice_changes_nothing)
{
	struct profile *profile = &self->profile;

	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, rename_from(profile, "System.map"));
		/* Row 0, three globals and the per-CPU variable. */
		EXPECT_EQ(5, profile->objects.len);
		EXPECT_TRUE(code_tables_valid(profile));
	}
}

TEST_F(kernel, any_known_symbol_gives_the_offset)
{
	self->profile.meta.kernel_text = 0;
	ASSERT_EQ(0, rename_from(&self->profile, "System.map"));
	EXPECT_STREQ("jiffies", variable_at(&self->profile, self->jiffies));
	EXPECT_EQ(TEXT, self->profile.meta.kernel_text);
}

TEST_F(kernel, another_kernels_map_is_refused)
{
	write_map("180 T vfs_read", "170 T vfs_read");
	EXPECT_EQ(-ESTALE, rename_from(&self->profile, "System.map"));
	EXPECT_TRUE(strstr(failure(), "another kernel"));
	EXPECT_STREQ("", function_at(&self->profile, self->jiffies));

	/* Here some function does start at that address. */
	write_map("100 T fput\nffffffff81000180", "180 T fput\nffffffff81000100");
	EXPECT_EQ(-ESTALE, rename_from(&self->profile, "System.map"));
}

TEST_F(kernel, a_map_that_cannot_be_checked_is_called_that)
{
	code_at(&self->profile, self->percpu)->symbol = 0;
	ASSERT_EQ(0, rename_from(&self->profile, "System.map"));
	EXPECT_TRUE(has_note(&self->profile, "too little to check"));
}

TEST_F(kernel, a_map_that_cannot_be_checked_must_not_bear_another_release)
{
	code_at(&self->profile, self->percpu)->symbol = 0;
	self->profile.meta.kernel_release = profile_add_str(&self->profile, "6.1.0-9-amd64");
	ASSERT_EQ(0, link("System.map", "System.map-6.1.0-8-amd64"));
	ASSERT_EQ(0, link("System.map", "System.map-6.1.0-9-amd64"));
	EXPECT_EQ(-ESTALE, rename_from(&self->profile, "System.map-6.1.0-8-amd64"));
	EXPECT_EQ(0, rename_from(&self->profile, "System.map-6.1.0-9-amd64"));
}

TEST_F(kernel, bad_files_get_their_cause)
{
	static const char *const cases[][2] = {
		{ "ffffffffffffffff B The real System.map is in the linux-image-<version>-dbg package\n",
		  "stub" },
		{ "", "stub" },
		{ "0000000000000000 T _text\n0000000000000000 T fput\n", "kptr_restrict" },
		{ "c1000000 T _text\nc1000100 T fput\n", "64-bit" },
		{ "ffffffff81000000 T _text\n\nffffffff8100010g T fput\n", "line 3" },
		{ "ffffffff81000000 T _text\nffffffff81000100 T fp", "truncated" },
		{ "ffffffff81000000 T _text\nffffffff810", "truncated" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		write_text("bad", cases[i][0]);
		EXPECT_GT(0, rename_from(&self->profile, "bad"));
		EXPECT_TRUE(strstr(failure(), cases[i][1]))
		TH_LOG("%s", failure());
	}
	EXPECT_EQ(-EINVAL, rename_from(&self->profile, "/dev/zero"));
	EXPECT_EQ(-EISDIR, rename_from(&self->profile, "."));
	EXPECT_EQ(-ENOENT, rename_from(&self->profile, "absent"));
}

static bool same_names(const struct symtab *a, const struct symtab *b)
{
	vec_for_each(symbol, &a->symbols) {
		const struct symbol *x = symtab_find(a, symbol->start),
				    *y = symtab_find(b, symbol->start);

		if (!x != !y || (x && (x->size != y->size || strcmp(x->name, y->name) != 0)))
			return false;
	}
	return a->symbols.len == b->symbols.len;
}

TEST(a_map_reads_the_same_however_it_was_saved)
{
	char *texts[6] = {
		map_text("", "\n", false),
		map_text("", "\n", true),
		map_text("\xef\xbb\xbf", "\r\n", false),
		map_text("", "\r", false),
		map_text("# from nm\n                 U missing\n", " \t\n\n  ", false),
		strndup(map_text("", "\n", false), strlen(map_text("", "\n", false)) - 1),
	};
	struct symtab clean = {}, saved = {};

	for (char *line = texts[0]; *line; line = strchr(line, '\n') + 1)
		for (char *digit = line; *digit != ' '; digit++)
			*digit = toupper(*digit);

	ASSERT_EQ(0, listing_parse_kernel(map_text("", "\n", false), "clean", &clean));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		ASSERT_EQ(0, listing_parse_kernel(texts[i], "saved", &saved));
		EXPECT_TRUE(same_names(&clean, &saved))
		TH_LOG("form %zu", i);
		symtab_free(&saved);
	}
	EXPECT_STREQ("fixed_percpu_data", symtab_find(&clean, 0x200)->name);
	symtab_free(&clean);
}

TEST(kallsyms_has_modules_and_absolute_per_cpu_variables)
{
	struct symtab symtab = {};

	ASSERT_EQ(0, listing_parse_kernel(xstrdup("0000000000001000 A runqueues\n"
						  "0000000000002000 A __per_cpu_end\n"
						  "0000000000002040 a hits\t[a]\n"
						  "ffffffff82002000 B last\n"
						  "ffffffffc0502000 t other\t[b]\n"
						  "ffffffffc0500000 b __key.4\t[a]\n"
						  "ffffffffc0500000 b inode_cache\t[a]\n"),
					  "kallsyms", &symtab));
	EXPECT_STREQ("runqueues", symtab_find(&symtab, 0x1fff)->name);
	EXPECT_STREQ("hits", symtab_find(symtab.module_percpu, 0x2044)->name);
	EXPECT_STREQ("inode_cache", symtab_find(&symtab, MODULE + 8)->name);
	EXPECT_STREQ("a", symtab_find(&symtab, MODULE + 8)->module);
	EXPECT_EQ(NULL, symtab_find(&symtab, MODULE + 0x1008));
	EXPECT_EQ(NULL, symtab_find(&symtab, MODULE - 8));
	symtab_free(&symtab);
}

/* Enough functions lie between the variables that lines straddle the reads. */
TEST(the_rare_variables_of_kallsyms_are_read_without_the_rest)
{
	struct symtab symtab = {};
	FILE *file;

	enter_scratch_dir();
	file = fopen("kallsyms", "we");
	ASSERT_NE(NULL, file);
	for (u64 i = 0; i < 10000; i++)
		fprintf(file, "%016llx %c filler_%llu\n", TEXT + 16 * i, "tTdr"[i % 4], i);
	fputs("ffffffffb2000000 D first_of_cpu\n"
	      "ffffffffb2000000 D __per_cpu_start\n"
	      "ffffffffb2001000 d last_of_cpu\n"
	      "ffffffffb2001040 D __per_cpu_end\n"
	      "ffffffffb2002000 B jiffies\n"
	      "ffffffffb2003000 B _end\n"
	      "ffffffffb2001080 a hits\t[a]\n"
	      "ffffffffc0502000 t function\t[a]\n"
	      "ffffffffc0500000 b __key.4\t[a]\n"
	      "ffffffffc0500000 b inode_cache\t[a]\n",
	      file);
	fclose(file);

	ASSERT_EQ(0, listing_read_kernel("kallsyms", LISTING_RARE_VARIABLES, &symtab));
	EXPECT_EQ(6, symtab.symbols.len);
	EXPECT_STREQ("first_of_cpu", symtab_find(&symtab, 0xffffffffb2000fff)->name);
	EXPECT_EQ(0x40, symtab_find_name(&symtab, "last_of_cpu")->size);
	EXPECT_STREQ("hits", symtab_find(symtab.module_percpu, 0xffffffffb2001080)->name);
	EXPECT_STREQ("inode_cache", symtab_find(&symtab, MODULE)->name);
	symtab_free(&symtab);
}

TEST(damaged_maps_keep_the_properties)
{
	static const char alphabet[] = "0123456789abcdef \t\r\n[]_ATdx#";
	char *clean __free = map_text("", "\n", false);
	const size_t len = strlen(clean);
	unsigned int seed = 1;
	int accepted = 0;

	for (int round = 0; round < 3000; round++) {
		char *text = xstrdup(clean);
		struct symtab symtab = {};

		for (int edits = 1 + rand_r(&seed) % 4; edits; edits--)
			text[rand_r(&seed) % len] = alphabet[rand_r(&seed) % sizeof(alphabet)];
		LLVMFuzzerTestOneInput((const u8 *)text, len);
		accepted += !listing_parse_kernel(text, "damaged", &symtab);
		symtab_free(&symtab);
	}
	EXPECT_LT(300, accepted);
	EXPECT_GT(2700, accepted);
}

static void report_symbol(struct snapshot *snapshot, u64 start, u64 size, const char *name,
			  const char *module)
{
	struct kc2c_symbol *symbol = vec_push(&snapshot->symbols);

	*symbol = (struct kc2c_symbol){ .start = start, .size = size };
	snprintf(symbol->name, sizeof(symbol->name), "%s", name);
	snprintf(symbol->module, sizeof(symbol->module), "%s", module);
}

TEST(the_modules_symbols_name_what_is_certain)
{
	const struct naming_options options = { .system_map = "/dev/null" };
	struct snapshot snapshot = {};
	struct profile profile;
	u32 certain, reused;

	profile_init(&profile);
	certain = sketch_site(&profile, 0, MODULE + 4, MODULE + 0x1008);
	reused = sketch_site(&profile, 0, MODULE + 0x2010, MODULE + 0x3000);
	report_symbol(&snapshot, MODULE, 0x40, "bump", "first");
	report_symbol(&snapshot, MODULE + 0x1008, 8, "counter", "first");
	report_symbol(&snapshot, MODULE + 0x2000, 0x40, "gone", "second");
	report_symbol(&snapshot, MODULE + 0x2008, 0x40, "came", "third");

	/* A bad map must not cost a recording. */
	ASSERT_EQ(0, resolve(&profile, &(struct naming_input){ .options = &options,
							       .live = true,
							       .snapshot = &snapshot }));
	EXPECT_TRUE(has_note(&profile, "/dev/null is a stub"));
	EXPECT_STREQ("bump", function_at(&profile, certain));
	EXPECT_STREQ("[first]", binary_name(&profile, code_at(&profile, certain)->binary));
	EXPECT_STREQ("counter", variable_at(&profile, certain));
	EXPECT_STREQ("first", profile_str(&profile, object_at(&profile, certain)->detail));
	EXPECT_STREQ("", function_at(&profile, reused));
	vec_free(&snapshot.symbols);
	profile_free(&profile);
}

/* Without CONFIG_KALLSYMS_ALL the module finds symbols for code alone. */
TEST(a_kallsyms_with_no_data_leaves_globals_unnamed_and_says_why)
{
	const struct naming_options options = {};
	struct snapshot snapshot = {};
	struct profile profile;
	u32 site;

	profile_init(&profile);
	site = sketch_site(&profile, 0, MODULE + 4, MODULE + 0x1008);
	*vec_push(&profile.objects) = (struct object){
		.start = MODULE + 0x1000,
		.symbol_addr = MODULE + 0x1000,
		.class = OBJECT_GLOBAL,
	};
	profile.sites.items[site].object = 1;
	profile.sites.items[site].object_offset = 8;
	report_symbol(&snapshot, MODULE, 0x40, "bump", "first");

	ASSERT_EQ(0, resolve(&profile, &(struct naming_input){ .options = &options,
							       .live = true,
							       .snapshot = &snapshot }));
	EXPECT_STREQ("bump", function_at(&profile, site));
	EXPECT_STREQ("", variable_at(&profile, site));
	EXPECT_TRUE(has_note(&profile, "lacks CONFIG_KALLSYMS_ALL"));
	vec_free(&snapshot.symbols);
	profile_free(&profile);
}

FIXTURE(built)
{
	struct profile profile;
	struct naming_options options;
	u32 site;
};

static str_id build_id_of(struct profile *profile, const char *path)
{
	struct image *image = image_open(path);
	const str_id id = profile_add_str(profile, image_build_id(image));

	image_close(image);
	return id;
}

/* A saved profile, and the build tree of its kernel. */
FIXTURE_SETUP(built)
{
	struct profile *profile = &self->profile;
	struct image *image;
	u64 text, count;

	ASSERT_EQ(0, enter_copy_of_subjects());
	write_text("modules.order", "fs/other.o\nrelay.o\n");
	image = image_open("vmlinux");
	ASSERT_TRUE(image && image_find_symbol(image, "_text", &text) &&
		    image_find_symbol(image, "relay_count", &count));
	image_close(image);

	profile_init(profile);
	profile->meta.kernel_text = text + SLIDE;
	profile->meta.kernel_build_id = build_id_of(profile, "vmlinux");
	self->site = sketch_site(profile, 0, text + SLIDE, count + SLIDE);
	self->options = (struct naming_options){ .vmlinux = "vmlinux" };
}

FIXTURE_TEARDOWN(built)
{
	profile_free(&self->profile);
}

static const char *file_of(const struct profile *profile, const struct code *code)
{
	return basename(profile_str(profile, profile->sources.items[code->source].file));
}

TEST_F(built, vmlinux_gives_names_sizes_and_source_lines)
{
	struct profile *profile = &self->profile;

	ASSERT_EQ(0, resolve(profile, &(struct naming_input){ .options = &self->options }));
	EXPECT_STREQ("relay_call", function_at(profile, self->site));
	EXPECT_STREQ("relay.c", file_of(profile, code_at(profile, self->site)));
	EXPECT_STREQ("relay_count", variable_at(profile, self->site));
	EXPECT_EQ(sizeof(long), object_at(profile, self->site)->size);
}

TEST_F(built, a_module_beside_it_gives_source_lines)
{
	struct profile *profile = &self->profile;
	const u32 id = sketch_code(profile, 0, MODULE, 0);
	struct code *code = &profile->codes.items[id];

	code->symbol = profile_add_str(profile, "relay_inner");
	code->binary = profile->binaries.len;
	vec_push(&profile->binaries)->path = profile_add_str(profile, "[relay]");
	profile->binaries.items[code->binary].build_id = build_id_of(profile, "subject");
	ASSERT_EQ(0, resolve(profile, &(struct naming_input){ .options = &self->options }));
	EXPECT_EQ(0, code->source);

	profile->binaries.items[code->binary].build_id = build_id_of(profile, "relay.ko");
	ASSERT_EQ(0, resolve(profile, &(struct naming_input){ .options = &self->options }));
	EXPECT_STREQ("relay.c", file_of(profile, code));
	EXPECT_STREQ("relay_inner",
		     profile_str(profile, profile->sources.items[code->source].function));
}

TEST_F(built, another_builds_vmlinux_is_refused)
{
	self->profile.meta.kernel_build_id = build_id_of(&self->profile, "subject");
	EXPECT_EQ(-ESTALE,
		  resolve(&self->profile, &(struct naming_input){ .options = &self->options }));
	EXPECT_STREQ("", function_at(&self->profile, self->site));
}

TEST_HARNESS_MAIN
