// SPDX-License-Identifier: GPL-2.0
#include "types/kernel.h"

#include "record/link.h"
#include "symbols/locate.h"
#include "symbols/running.h"
#include "symbols/section.h"
#include "types/kcore.h"

/* x86 gives some per-CPU variables a second name, through which they are only read. */
#define CONST_ALIAS "const_"

/* What has been found out about an address. */
struct known {
	const struct symbol *symbol; /* NULL if there is none */
	bool has_prototype;
	struct prototype prototype;
};

static void open_vmlinux(struct kernel *kernel, const struct profile *profile,
			 const struct naming_input *input)
{
	u64 text;

	vec_for_each(binary, &profile->binaries)
		if (!kernel->vmlinux && !strcmp(profile_str(profile, binary->path), BINARY_KERNEL))
			kernel->vmlinux = locate_binary(profile,
							vec_index(&profile->binaries, binary),
							input);

	if (kernel->vmlinux && profile->meta.kernel_text &&
	    image_find_symbol(kernel->vmlinux, "_text", &text))
		kernel->vmlinux_slide = profile->meta.kernel_text - text;
}

static void open_types(struct kernel *kernel)
{
	const Elf_Data *data;
	struct btf_file file;

	if (kernel->live) {
		kernel->btf_error = -btf_file_open(&file, KERNEL_BTF, NULL);
		if (!kernel->btf_error) {
			kernel->types = btf_types_open(&file, KERNEL_BTF_DIR);
			return;
		}
	}

	data = kernel->vmlinux ? section_data(image_elf(kernel->vmlinux), ".BTF") : NULL;
	if (data && !btf_file_copy(&file, data->d_buf, data->d_size))
		kernel->types = btf_types_open(&file, NULL);
}

/* Not those of modules, since another may have taken the place. */
static void index_reported(struct kernel *kernel)
{
	const struct snapshot *snapshot = kernel->snapshot;

	vec_for_each(reported, &snapshot->symbols)
		if (!reported->module[0])
			*map_slot(&kernel->reported_at, reported->start,
				  0) = vec_index(&snapshot->symbols, reported) + 1;
}

void kernel_open(struct kernel *kernel, const struct profile *profile,
		 const struct naming_input *input)
{
	*kernel = (struct kernel){ .live = input->live,
				   .link = input->link,
				   .snapshot = input->snapshot };
	open_vmlinux(kernel, profile, input);
	open_types(kernel);
	if (strcmp(profile_str(profile, profile->meta.arch), "x86_64") != 0)
		return;

	if (kernel->live) {
		kernel->kcore = kcore_open();
		kernel->kcore_error = kernel->kcore ? 0 : errno;
	}
	if (kernel->kcore && kernel->snapshot)
		index_reported(kernel);
	if (!kernel->kcore && kernel->vmlinux) {
		kernel->slide = kernel->vmlinux_slide;
		kernel->symtab = image_symtab(kernel->vmlinux);
	}
	kernel->has_code = kernel->kcore || kernel->vmlinux;
}

void kernel_close(struct kernel *kernel)
{
	store_free(&kernel->store);
	map_free(&kernel->reported_at);
	vec_free(&kernel->known);
	map_free(&kernel->known_at);
	btf_types_close(kernel->types);
	kcore_close(kernel->kcore);
}

size_t kernel_read(const struct kernel *kernel, u64 addr, void *buf, size_t len)
{
	if (kernel->kcore)
		return kcore_read(kernel->kcore, addr, buf, len);
	return kernel->has_code ? image_read(kernel->vmlinux, addr, buf, len) : 0;
}

static const char *keep_name(struct kernel *kernel, const char *name)
{
	return store_copy(&kernel->store, name, strlen(name) + 1);
}

static const struct symbol *ask_module(struct kernel *kernel, u64 addr)
{
	const u32 number = map_get(&kernel->reported_at, addr, 0);
	struct kc2c_symbol answer;
	struct symbol symbol;

	if (number)
		answer = kernel->snapshot->symbols.items[number - 1];
	else if (!link_lookup(kernel->link, addr, &answer))
		return NULL;
	symbol = (struct symbol){
		.start = answer.start,
		.size = answer.size,
		.name = keep_name(kernel, answer.name),
		.module = answer.module[0] ? keep_name(kernel, answer.module) : NULL,
	};
	return store_keep(&kernel->store, &symbol);
}

static const struct symbol *find_symbol(struct kernel *kernel, u64 addr)
{
	const struct symtab *symtab = kernel->symtab;

	if (kernel->kcore && kernel->link && kc2c_is_kernel(addr))
		return ask_module(kernel, addr);
	/* Per-CPU variables that are numbered from zero come first. */
	if (kernel->kcore)
		symtab = running_kallsyms(kc2c_is_kernel(addr) ? LISTING_WHOLE : LISTING_HEAD);
	return symtab ? symtab_find(symtab, addr) : NULL;
}

static const struct known *look_up(struct kernel *kernel, u64 addr)
{
	u32 *number = map_slot(&kernel->known_at, addr, 0);
	struct known known = {};

	if (*number)
		return kernel->known.items[*number - 1];

	known.symbol = find_symbol(kernel, addr);
	/* A clone such as f.isra.0 has other parameters than f, and no BTF of that name. */
	known.has_prototype = known.symbol && known.symbol->start == addr &&
			      btf_types_function(kernel->types, known.symbol->module ?: "",
						 known.symbol->name, &known.prototype);
	*vec_push(&kernel->known) = store_keep(&kernel->store, &known);
	*number = kernel->known.len;
	return kernel->known.items[*number - 1];
}

const struct symbol *kernel_symbol(struct kernel *kernel, u64 addr)
{
	return look_up(kernel, addr)->symbol;
}

const struct prototype *kernel_prototype(struct kernel *kernel, u64 addr)
{
	const struct known *known = addr ? look_up(kernel, addr) : NULL;

	return known && known->has_prototype ? &known->prototype : NULL;
}

struct ctype *kernel_variable(struct kernel *kernel, u64 addr, u64 *start)
{
	const struct symbol *symbol = kernel_symbol(kernel, addr);
	struct ctype *type;
	const char *name;

	if (!symbol)
		return NULL;
	name = symbol->name;
	if (!strncmp(name, CONST_ALIAS, strlen(CONST_ALIAS)))
		name += strlen(CONST_ALIAS);
	type = btf_types_variable(kernel->types, symbol->module ?: "", name);
	*start = symbol->start;
	return type && type->size <= symbol->size ? type : NULL;
}

char *module_of_binary(const struct profile *profile, u32 binary)
{
	const char *path = profile_str(profile, profile->binaries.items[binary].path);

	if (*path != '[' || !strcmp(path, BINARY_KERNEL))
		return xstrdup("");
	return xasprintf("%.*s", (int)strcspn(path + 1, "]"), path + 1);
}
