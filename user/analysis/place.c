// SPDX-License-Identifier: GPL-2.0
#include "analysis/place.h"

#include "util/stream.h"

static const struct {
	const char *key;
	const char *words;
} classes[NR_OBJECT_CLASSES] = {
	[OBJECT_UNKNOWN] = { "unknown", "user memory" },
	[OBJECT_KERNEL] = { "kernel", "kernel memory" },
	[OBJECT_GLOBAL] = { "global", "kernel global" },
	[OBJECT_PERCPU_STATIC] = { "percpu_static", "static per-CPU data" },
	[OBJECT_PERCPU_DYNAMIC] = { "percpu_dynamic", "dynamic per-CPU data" },
	[OBJECT_SLAB] = { "slab", "slab object" },
	[OBJECT_CGROUP] = { "cgroup", "cgroup state" },
	[OBJECT_NODE] = { "node", "node data" },
	[OBJECT_PAGE_STRUCT] = { "page_struct", "page descriptor" },
	[OBJECT_STACK] = { "stack", "stack" },
	[OBJECT_VMALLOC] = { "vmalloc", "vmalloc area" },
	[OBJECT_PAGE_TABLE] = { "page_table", "page table" },
	[OBJECT_USER_PAGE] = { "user_page", "user page" },
	[OBJECT_USER_GLOBAL] = { "user_global", "user global" },
};

static bool is_variable(const struct object *object)
{
	return object->name &&
	       (object->class == OBJECT_GLOBAL || object->class == OBJECT_PERCPU_STATIC ||
		object->class == OBJECT_USER_GLOBAL);
}

static u32 site_class(const struct profile *profile, const struct site *site)
{
	const u32 class = site_object(profile, site)->class;

	return class == OBJECT_UNKNOWN && kc2c_is_kernel(site->addr) ? OBJECT_KERNEL : class;
}

/* Two variables have nothing in common for being both "int" or both "atomic_t". */
static str_id type_or_name(const struct profile *profile, const struct object *object)
{
	const char *type = profile_str(profile, object->type_name);

	if (!*type || (is_variable(object) && strncmp(type, "struct ", strlen("struct "))))
		return object->name;
	return object->type_name;
}

u64 site_type_key(const struct profile *profile, const struct site *site)
{
	return type_or_name(profile, site_object(profile, site)) ?:
		       (u64)(site_class(profile, site) + 1) << 32;
}

int place_cmp(const struct profile *profile, const struct site *a, const struct site *b)
{
	if (a->object != b->object || !a->object) {
		const u64 type_a = site_type_key(profile, a), type_b = site_type_key(profile, b);

		if (type_a != type_b)
			return kc2c_cmp(type_a, type_b);
	}
	return kc2c_cmp(place_offset(profile, a), place_offset(profile, b)) ?:
		       kc2c_cmp(site_field(profile, a)->path, site_field(profile, b)->path);
}

u64 place_hash(const struct profile *profile, const struct site *site)
{
	return kc2c_hash(kc2c_hash(0, site_type_key(profile, site)),
			 (u64)site_field(profile, site)->path << 32 | place_offset(profile, site));
}

u32 site_width(const struct profile *profile, const struct site *site)
{
	const struct field *field = site_field(profile, site);
	const u32 into = site->object_offset - field->offset;

	if (site->size)
		return site->size;
	return field->size <= sizeof(u64) && into < field->size ? field->size - into : 0;
}

bool site_is_named(const struct profile *profile, const struct site *site)
{
	const struct object *object = site_object(profile, site);

	return object->type_name || is_variable(object);
}

const char *object_class_key(const struct object *object)
{
	return classes[object->class].key;
}

const char *site_object_name(const struct profile *profile, const struct site *site)
{
	const str_id name = site_object(profile, site)->name;

	return name ? profile_str(profile, name) : classes[site_class(profile, site)].words;
}

const char *site_type_name(const struct profile *profile, const struct site *site)
{
	const str_id name = type_or_name(profile, site_object(profile, site));

	return name ? profile_str(profile, name) : site_object_name(profile, site);
}

char *site_object_label(const struct profile *profile, const struct site *site, bool instance)
{
	const struct object *object = site_object(profile, site);
	const bool variable = instance && is_variable(object);
	const bool likely = object->confidence == CONFIDENCE_LIKELY && !variable &&
			    type_or_name(profile, object) == object->type_name;
	const char *separator = " (";
	char *label = NULL;
	size_t size;
	FILE *out = xmemstream(&label, &size);

	fprintf(out, "%s%s", likely ? "likely " : "",
		variable ? site_object_name(profile, site) : site_type_name(profile, site));
	if (variable && !object->type && site->object_offset > site_offset(profile, site))
		fprintf(out, "+0x%x", site->object_offset - site_offset(profile, site));
	if (object->class == OBJECT_SLAB && !object->type_name) {
		if (instance)
			fprintf(out, " +0x%x", site->object_offset);
		fputs(", type unknown", out);
	}
	/* That a cache is merged matters only while its name is all there is. */
	if (instance && object->detail && !(object->class == OBJECT_SLAB && object->type_name)) {
		const char *detail = profile_str(profile, object->detail);

		fprintf(out, "%s%s", separator,
			object->class == OBJECT_USER_PAGE && *detail == '/' ? basename(detail) :
									      detail);
		separator = ", ";
	}
	if (instance && site->object && object->node != KC2C_NO_NODE) {
		fprintf(out, "%snode %u", separator, object->node);
		separator = ", ";
	}
	if (instance && site->object && object->cpu != OBJECT_NO_CPU) {
		fprintf(out, "%sCPU %u", separator, object->cpu);
		separator = ", ";
	}
	if (*separator == ',')
		fputc(')', out);
	fclose(out);
	return label;
}

char *place_name(const struct profile *profile, const struct site *site)
{
	const struct field *field = site_field(profile, site);
	const char *path = profile_str(profile, field->path);
	u32 into = place_offset(profile, site);

	if (!(field->flags & FIELD_UNTYPED))
		into -= field->offset;
	return *path && !into ? xstrdup(path) : xasprintf("%s+0x%x", path, into);
}

char *place_full_name(const struct profile *profile, const struct site *site)
{
	const struct object *object = site_object(profile, site);
	const char *owner = is_variable(object) ? site_object_name(profile, site) :
						  site_type_name(profile, site);
	char *name __free = place_name(profile, site);
	const size_t head = strcspn(name, ".[+");

	if (is_variable(object) && head == strlen(owner) && !strncmp(name, owner, head))
		return xstrdup(name);
	if (!strncmp(owner, "struct ", strlen("struct ")))
		owner += strlen("struct ");
	return xasprintf("%s%s%s", owner, head ? "." : "", name);
}

char *code_name(const struct profile *profile, u32 code)
{
	const struct code *row = &profile->codes.items[code];

	if (row->symbol)
		return xstrdup(profile_str(profile, row->symbol));
	if (row->pid && row->binary && row->symbol_offset)
		return xasprintf("%s+0x%x", basename(binary_path(profile, row->binary)),
				 row->symbol_offset);
	return xasprintf("0x%llx", row->addr);
}

/* Every atomic operation is on the same line of some include/ file. */
u32 code_source(const struct profile *profile, const struct code *code)
{
	const struct source_line *sources = profile->sources.items;
	u32 at = code->source;

	while (sources[at].inlined_at && strstr(profile_str(profile, sources[at].file), "include/"))
		at = sources[at].inlined_at;
	return at;
}

char *source_position(const struct profile *profile, u32 source, bool full_path)
{
	const struct source_line *row = &profile->sources.items[source];
	const char *file = profile_str(profile, row->file);

	return *file ? xasprintf("%s:%u", full_path ? file : basename(file), row->line) : NULL;
}

u32 stack_first_caller(const struct profile *profile, const struct site *site)
{
	const struct stack *stack = &profile->stacks.items[site->stack];
	const u64 function = code_function_key(profile, site->code);
	const u32 *codes = profile->ids.items + stack->first;

	if (!stack->len || (profile->codes.items[codes[0]].flags & CODE_RETURN))
		return 0;
	/* The interrupt comes a little late: perhaps in a callee, or back in the caller. */
	if (stack->len > 1 && code_function_key(profile, codes[0]) != function &&
	    code_function_key(profile, codes[1]) == function)
		return 2;
	return !profile->codes.items[codes[0]].symbol ||
	       code_function_key(profile, codes[0]) == function;
}

u32 site_caller(const struct profile *profile, const struct site *site)
{
	const struct stack *stack = &profile->stacks.items[site->stack];

	for (u32 i = stack_first_caller(profile, site); i < stack->len; i++) {
		const u32 code = profile->ids.items[stack->first + i];

		if (!(profile->codes.items[code].flags & CODE_LOCKING))
			return code;
	}
	return 0;
}
