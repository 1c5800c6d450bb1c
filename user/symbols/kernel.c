// SPDX-License-Identifier: GPL-2.0
#include "symbols/kernel.h"

#include "symbols/globals.h"

struct kernel_table {
	struct resolver *resolver;
	const struct symtab *symtab;
	u64 slide;
	enum kernel_scope scope;
	/* Of vmlinux's per-CPU variables; NULL if the table does not say. */
	const struct symbol *percpu_start, *percpu_end;
	u32 vmlinux; /* its binary, once it has been added */
};

void module_name_of(const char *path, char name[KC2C_MODULE_LEN])
{
	const char *base = path[0] == '[' ? path + 1 : basename(path);

	snprintf(name, KC2C_MODULE_LEN, "%.*s", (int)strcspn(base, ".]"), base);
	for (char *dash = strchr(name, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
}

/* False for vmlinux. */
static bool mapped_module(const struct maps *maps, const struct mapping *mapping,
			  char name[KC2C_MODULE_LEN])
{
	const char *path = backing_of(maps, mapping)->path;

	module_name_of(path, name);
	return strncmp(path, PERF_KERNEL_PATH, strlen(PERF_KERNEL_PATH)) != 0;
}

static bool module_is_where_it_was(const struct kernel_table *table, const char *module)
{
	const struct maps *maps = table->resolver->maps;
	const struct process *kernel = maps_process(maps, KERNEL_PID);
	char name[KC2C_MODULE_LEN];

	if (!kernel || table->slide)
		return false;
	vec_for_each(mapping, &kernel->mappings) {
		const struct symbol *first = symtab_find(table->symtab, mapping->start);

		if (first && first->start == mapping->start && first->module &&
		    !strcmp(first->module, module) && mapped_module(maps, mapping, name) &&
		    !strcmp(name, module))
			return true;
	}
	return false;
}

static bool in_scope(const struct kernel_table *table, const struct symbol *symbol)
{
	if (!symbol)
		return false;
	return !symbol->module || table->scope == SCOPE_ALL || table->scope == SCOPE_PERCPU ||
	       (table->scope == SCOPE_MAPPED_MODULES &&
		module_is_where_it_was(table, symbol->module));
}

static u32 add_kernel_binary(struct profile *profile, const char *module)
{
	char path[KC2C_MODULE_LEN + 2];

	if (!module)
		return add_binary(profile, BINARY_KERNEL,
				  profile_str(profile, profile->meta.kernel_build_id));
	snprintf(path, sizeof(path), "[%s]", module);

	/* It may have been given its build ID since. */
	vec_for_each(binary, &profile->binaries)
		if (!strcmp(profile_str(profile, binary->path), path))
			return vec_index(&profile->binaries, binary);
	return add_binary(profile, path, NULL);
}

static u32 binary_of(struct kernel_table *table, const struct symbol *symbol)
{
	if (symbol->module)
		return add_kernel_binary(table->resolver->profile, symbol->module);
	if (!table->vmlinux)
		table->vmlinux = add_kernel_binary(table->resolver->profile, NULL);
	return table->vmlinux;
}

static void name_kernel_code(struct kernel_table *table, struct code *code)
{
	struct profile *profile = table->resolver->profile;
	const u64 addr = code_lookup_addr(code) - table->slide;
	const struct symbol *symbol = symtab_find(table->symtab, addr);

	if (in_scope(table, symbol) && name_code(profile, code, symbol, addr))
		code->binary = binary_of(table, symbol);
}

static const struct symtab *percpu_symtab(const struct kernel_table *table, u64 addr)
{
	if (!table->percpu_start || !table->percpu_end || addr < table->percpu_start->start)
		return NULL;
	return addr < table->percpu_end->start ? table->symtab : table->symtab->module_percpu;
}

static void name_kernel_data(struct kernel_table *table, struct globals *globals, struct site *site)
{
	struct profile *profile = table->resolver->profile;
	const struct object *object = &profile->objects.items[site->object];
	struct global_hit hit = {
		.symtab = table->symtab,
		.addr = site->addr,
		.pattern = { .class = OBJECT_GLOBAL, .node = KC2C_NO_NODE, .cpu = OBJECT_NO_CPU },
	};

	if (object->class == OBJECT_GLOBAL || object->class == OBJECT_PERCPU_STATIC) {
		hit.addr = object->symbol_addr + site->object_offset;
		hit.pattern.class = object->class;
		hit.pattern.node = object->node;
		hit.pattern.cpu = object->cpu;
	} else if (object->class > OBJECT_KERNEL || !kc2c_is_kernel(site->addr)) {
		return;
	}
	hit.slide = slide_at(hit.addr, table->slide);
	hit.addr -= hit.slide;

	if (object->class == OBJECT_PERCPU_STATIC)
		hit.symtab = percpu_symtab(table, hit.addr);
	else if (table->scope == SCOPE_PERCPU)
		return;
	hit.symbol = find_variable(hit.symtab, hit.addr);
	if (!in_scope(table, hit.symbol))
		return;
	hit.pattern.binary = binary_of(table, hit.symbol);
	hit.pattern.detail = profile_add_str(profile, hit.symbol->module);
	globals_place(globals, site, &hit);
}

void kernel_apply(struct resolver *resolver, const struct symtab *symtab, u64 slide,
		  enum kernel_scope scope)
{
	struct kernel_table table = { resolver, symtab, slide, scope };
	struct profile *profile = resolver->profile;
	struct globals globals;

	if (!symtab)
		return;
	table.percpu_start = symtab_find_name(symtab, "__per_cpu_start");
	table.percpu_end = symtab_find_name(symtab, "__per_cpu_end");

	vec_for_each(code, &profile->codes)
		if (code_is_kernel(code) && scope != SCOPE_PERCPU)
			name_kernel_code(&table, code);

	globals_begin(&globals, profile);
	vec_for_each(site, &profile->sites)
		name_kernel_data(&table, &globals, site);
	globals_end(&globals);
}

void kernel_fill_gaps(struct resolver *resolver)
{
	struct profile *profile = resolver->profile;
	char name[KC2C_MODULE_LEN];

	vec_for_each(code, &profile->codes) {
		const struct mapping *mapping;
		bool is_module;

		if (!code_is_kernel(code) || code->binary)
			continue;
		mapping = maps_find(resolver->maps, KERNEL_PID, "", code->addr, MAP_CODE);
		is_module = mapping && mapped_module(resolver->maps, mapping, name);
		code->binary = add_kernel_binary(profile, is_module ? name : NULL);
	}
}
