// SPDX-License-Identifier: GPL-2.0
#include "types/kernel.h"

#include <bpf/libbpf.h>

#include "symbols/image.h"
#include "symbols/running.h"
#include "types/kcore.h"
#include "types/kernel_btf.h"
#include "types/section.h"

static void open_vmlinux(struct kernel *kernel, const struct profile *profile,
			 const struct naming_input *input)
{
	u64 text;

	vec_for_each(binary, &profile->binaries)
		if (!kernel->vmlinux && !strcmp(profile_str(profile, binary->path), BINARY_KERNEL))
			kernel->vmlinux = image_of_binary(profile,
							  vec_index(&profile->binaries, binary),
							  input);

	if (kernel->vmlinux && profile->meta.kernel_text &&
	    image_find_symbol(kernel->vmlinux, "_text", &text))
		kernel->vmlinux_slide = profile->meta.kernel_text - text;
}

static void open_types(struct kernel *kernel)
{
	const Elf_Data *data;

	if (kernel->live && kernel_btf()) {
		kernel->types = btf_types_open(kernel_btf_names(), KERNEL_BTF_DIR);
		return;
	}

	data = kernel->vmlinux ? section_data(image_elf(kernel->vmlinux), ".BTF") : NULL;
	libbpf_set_print(NULL);
	kernel->file_btf = data ? btf__new(data->d_buf, data->d_size) : NULL;
	if (kernel->file_btf) {
		btf_names_init(&kernel->file_names, kernel->file_btf);
		kernel->types = btf_types_open(&kernel->file_names, NULL);
	}
}

void kernel_open(struct kernel *kernel, const struct profile *profile,
		 const struct naming_input *input)
{
	*kernel = (struct kernel){ .live = input->live };
	open_vmlinux(kernel, profile, input);
	open_types(kernel);
	if (strcmp(profile_str(profile, profile->meta.arch), "x86_64") != 0)
		return;

	if (kernel->live) {
		kernel->kcore = kcore_open();
		kernel->kcore_error = kernel->kcore ? 0 : errno;
	}
	if (!kernel->kcore && kernel->vmlinux) {
		kernel->slide = kernel->vmlinux_slide;
		kernel->symtab = image_symtab(kernel->vmlinux);
	}
	kernel->has_code = kernel->kcore || kernel->vmlinux;
}

void kernel_close(struct kernel *kernel)
{
	btf_types_close(kernel->types);
	btf_names_free(&kernel->file_names);
	btf__free(kernel->file_btf);
	kcore_close(kernel->kcore);
	image_put(kernel->vmlinux);
}

size_t kernel_read(const struct kernel *kernel, u64 addr, void *buf, size_t len)
{
	if (kernel->kcore)
		return kcore_read(kernel->kcore, addr, buf, len);
	return kernel->has_code ? image_read(kernel->vmlinux, addr, buf, len) : 0;
}

const struct symbol *kernel_symbol(struct kernel *kernel, u64 addr)
{
	if (!kernel->symtab && kernel->kcore)
		kernel->symtab = running_kallsyms();
	return kernel->symtab ? symtab_find(kernel->symtab, addr) : NULL;
}

/* A clone such as f.isra.0 has other parameters than f, and no BTF of that name. */
bool kernel_prototype(struct kernel *kernel, u64 addr, struct prototype *prototype)
{
	const struct symbol *symbol = kernel_symbol(kernel, addr);

	return symbol && symbol->start == addr &&
	       btf_types_function(kernel->types, symbol->module ?: "", symbol->name, prototype);
}

struct ctype *kernel_variable(struct kernel *kernel, u64 addr, u64 *start)
{
	const struct symbol *symbol = kernel_symbol(kernel, addr);
	struct ctype *type;

	if (!symbol)
		return NULL;
	type = btf_types_variable(kernel->types, symbol->module ?: "", symbol->name);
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
