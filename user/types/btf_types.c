// SPDX-License-Identifier: GPL-2.0
#include "types/btf_types.h"

#include <dirent.h>

/* A struct is common if it is this small, and a member of this many others. */
#define COMMON_MAX_SIZE 128
#define COMMON_MIN_USES 6

struct sized {
	u32 id;
	u32 size;
};

/* One BTF file. A module's continues the numbering of the kernel's. */
struct unit {
	struct ctype_pool pool;
	struct btf_types *types;
	char *module;
	struct btf_file file; /* closed for a module that has none */
	bool surveyed;
	VEC(struct sized) structs;
};

struct btf_types {
	struct unit kernel;
	VEC(struct unit *) modules;
	const char *module_dir;
	bool has_all_modules;
	u8 *uses; /* for each type of the kernel: the structs that embed it */
};

static const char *name_at(const struct unit *unit, u32 offset)
{
	return btf_file_name(&unit->file, offset);
}

static u32 find_unique(const struct unit *unit, const char *name, u32 kind)
{
	u32 id = btf_file_find(&unit->file, name, kind, 0);

	return id && !btf_file_find(&unit->file, name, kind, id) ? id : 0;
}

static struct ctype *convert(struct unit *unit, u32 id, int depth);

static struct ctype *convert_declaration(struct unit *unit, u32 id, const struct btf_type *t)
{
	const char *tag = name_at(unit, t->name_off);
	u32 whole = find_unique(unit, tag, btf_kflag(t) ? BTF_KIND_UNION : BTF_KIND_STRUCT);

	if (whole)
		return convert(unit, whole, 0);
	return ctype_new(&unit->pool, id, CTYPE_OPAQUE, btf_kflag(t) ? "union" : "struct", tag, 0);
}

static struct ctype *convert_new(struct unit *unit, u32 id, const struct btf_type *t, int depth)
{
	const char *name = name_at(unit, t->name_off);
	struct ctype_pool *pool = &unit->pool;

	switch (btf_kind(t)) {
	case BTF_KIND_INT:
	case BTF_KIND_FLOAT:
		return ctype_new(pool, id, CTYPE_SCALAR, NULL, name, t->size);
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return ctype_new(pool, id, CTYPE_SCALAR, "enum", name, t->size);
	case BTF_KIND_STRUCT:
		return ctype_new(pool, id, CTYPE_STRUCT, "struct", name, t->size);
	case BTF_KIND_UNION:
		return ctype_new(pool, id, CTYPE_UNION, "union", name, t->size);
	case BTF_KIND_FWD:
		return convert_declaration(unit, id, t);
	case BTF_KIND_PTR:
		return ctype_new_pointer(pool, id, convert(unit, t->type, depth), sizeof(void *));
	case BTF_KIND_ARRAY:
		return ctype_new_array(pool, id, convert(unit, btf_array(t)->type, depth),
				       btf_array(t)->nelems);
	case BTF_KIND_TYPEDEF:
		return ctype_new_typedef(pool, id, name, convert(unit, t->type, depth));
	case BTF_KIND_VOLATILE:
	case BTF_KIND_CONST:
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
	case BTF_KIND_VAR:
		return convert(unit, t->type, depth);
	case BTF_KIND_FUNC_PROTO:
		return ctype_new(pool, id, CTYPE_OPAQUE, NULL, "function", 0);
	default:
		return ctype_new(pool, id, CTYPE_OPAQUE, NULL, "void", 0);
	}
}

static struct ctype *convert(struct unit *unit, u32 id, int depth)
{
	if (depth > CTYPE_MAX_DEPTH || id >= btf_file_end(&unit->file))
		id = 0;
	if (id < unit->file.first_id)
		unit = &unit->types->kernel;
	return ctype_find(&unit->pool, id) ?:
		       convert_new(unit, id, btf_file_type(&unit->file, id), depth + 1);
}

static void load_members(struct ctype_pool *pool, struct ctype *record)
{
	struct unit *unit = container_of(pool, struct unit, pool);
	const struct btf_type *t = btf_file_type(&unit->file, record->ref);

	for (u32 i = 0; i < btf_vlen(t); i++)
		*vec_push(&record->members) = (struct cmember){
			.name = name_at(unit, btf_members(t)[i].name_off),
			.type = convert(unit, btf_members(t)[i].type, 0),
			.bit_offset = btf_member_bit_offset(t, i),
			.bit_size = btf_member_bitfield_size(t, i),
		};
}

struct btf_types *btf_types_open(const struct btf_file *kernel, const char *module_dir)
{
	struct btf_types *types = xcalloc(1, sizeof(*types));

	types->kernel.pool.load_members = load_members;
	types->kernel.types = types;
	types->kernel.file = *kernel;
	types->module_dir = module_dir;
	types->has_all_modules = !module_dir;
	return types;
}

static void unit_free(struct unit *unit)
{
	ctype_pool_free(&unit->pool);
	vec_free(&unit->structs);
	btf_file_close(&unit->file);
	free(unit->module);
}

void btf_types_close(struct btf_types *types)
{
	if (!types)
		return;

	vec_for_each(unit, &types->modules) {
		unit_free(*unit);
		free(*unit);
	}
	vec_free(&types->modules);
	unit_free(&types->kernel);
	free(types->uses);
	free(types);
}

/* NULL for a module with no BTF. */
static struct unit *unit_of(struct btf_types *types, const char *module)
{
	char *path __free = NULL;
	struct unit *unit;

	if (!*module)
		return &types->kernel;
	vec_for_each(known, &types->modules)
		if (!strcmp((*known)->module, module))
			return (*known)->file.data ? *known : NULL;

	unit = xcalloc(1, sizeof(*unit));
	*vec_push(&types->modules) = unit;
	unit->pool.load_members = load_members;
	unit->types = types;
	unit->module = xstrdup(module);
	if (!types->module_dir)
		return NULL;
	path = xasprintf("%s/%s", types->module_dir, module);
	return btf_file_open(&unit->file, path, &types->kernel.file) ? NULL : unit;
}

bool btf_types_has_module(struct btf_types *types, const char *module)
{
	return unit_of(types, module);
}

static void open_all_modules(struct btf_types *types)
{
	DIR *dir = types->has_all_modules ? NULL : opendir(types->module_dir);
	const struct dirent *entry;

	types->has_all_modules = true;
	if (!dir)
		return;
	while ((entry = readdir(dir)))
		if (entry->d_name[0] != '.' && strcmp(entry->d_name, "vmlinux"))
			unit_of(types, entry->d_name);
	closedir(dir);
}

/* As the System V ABI has it: up to 16 bytes travel in registers, and more in memory. */
static void assign_registers(struct unit *unit, const struct btf_type *proto,
			     struct prototype *prototype)
{
	u32 next;

	*prototype = (struct prototype){ .result = convert(unit, proto->type, 0) };
	next = prototype->result->size > 16;

	for (u32 i = 0; i < btf_vlen(proto) && next < NR_ARG_REGISTERS; i++) {
		struct ctype *arg = convert(unit, btf_params(proto)[i].type, 0);

		if (arg->size > 16)
			continue;
		if (arg->size > 8 && next == NR_ARG_REGISTERS - 1)
			break;
		if (arg->size)
			prototype->args[next] = arg;
		next += DIV_ROUND_UP(arg->size, 8);
	}
}

bool btf_types_function(struct btf_types *types, const char *module, const char *name,
			struct prototype *prototype)
{
	struct unit *unit = unit_of(types, module);
	u32 id = unit ? find_unique(unit, name, BTF_KIND_FUNC) : 0;
	const struct btf_type *proto;

	if (!id)
		return false;
	proto = btf_file_type(&unit->file, btf_file_type(&unit->file, id)->type);
	if (!btf_is_func_proto(proto))
		return false;
	assign_registers(unit, proto, prototype);
	return true;
}

struct ctype *btf_types_variable(struct btf_types *types, const char *module, const char *name)
{
	struct unit *unit = unit_of(types, module);
	u32 id = unit ? find_unique(unit, name, BTF_KIND_VAR) : 0;

	return id ? convert(unit, id, 0) : NULL;
}

/* BTF keeps several copies of a struct that it could not prove equal. */
static struct ctype *find_type(struct unit *unit, const char *name, u32 kind)
{
	struct ctype *first = NULL;

	for (u32 id = 0; (id = btf_file_find(&unit->file, name, kind, id));) {
		struct ctype *type = convert(unit, id, 0);

		if (first && !ctype_same(first, type))
			return NULL;
		first = first ?: type;
	}
	return first;
}

struct ctype *btf_types_type(struct btf_types *types, const char *name)
{
	const char *space = strchr(name, ' ');
	const char *tag = space ? space + 1 : name;
	u32 kind = !space ? BTF_KIND_TYPEDEF : *name == 'u' ? BTF_KIND_UNION : BTF_KIND_STRUCT;
	struct ctype *type = find_type(&types->kernel, tag, kind);

	if (type)
		return type;
	open_all_modules(types);
	vec_for_each(unit, &types->modules)
		if (!type && (*unit)->file.data)
			type = find_type(*unit, tag, kind);
	return type;
}

static void count_uses(struct btf_types *types, const struct btf_type *record)
{
	for (u32 i = 0; i < btf_vlen(record); i++) {
		const u32 id = btf_file_resolve(&types->kernel.file, btf_members(record)[i].type);

		if (id && types->uses[id] < COMMON_MIN_USES)
			types->uses[id]++;
	}
}

static void survey(struct unit *unit)
{
	struct btf_types *types = unit->types;
	u32 end = btf_file_end(&unit->file);

	if (unit->surveyed)
		return;
	unit->surveyed = true;
	if (unit == &types->kernel)
		types->uses = xcalloc(end, sizeof(*types->uses));

	for (u32 id = unit->file.first_id; id < end; id++) {
		const struct btf_type *t = btf_file_type(&unit->file, id);

		if (btf_is_struct(t) && t->name_off)
			*vec_push(&unit->structs) = (struct sized){ id, t->size };
		if (btf_is_composite(t) && unit == &types->kernel)
			count_uses(types, t);
	}
}

static void add_structs(struct unit *unit, u32 min_size, u32 max_size, struct ctypes *found)
{
	survey(unit);
	vec_for_each(entry, &unit->structs)
		if (entry->size >= min_size && entry->size <= max_size)
			*vec_push(found) = convert(unit, entry->id, 0);
}

void btf_types_structs(struct btf_types *types, u32 min_size, u32 max_size, struct ctypes *found)
{
	add_structs(&types->kernel, min_size, max_size, found);
	open_all_modules(types);
	vec_for_each(unit, &types->modules)
		if ((*unit)->file.data)
			add_structs(*unit, min_size, max_size, found);
}

bool btf_types_is_common(struct btf_types *types, struct ctype *type)
{
	if (type->is_lock)
		return true;

	type = ctype_plain(type);
	if (type->size > COMMON_MAX_SIZE || type->pool != &types->kernel.pool)
		return false;
	survey(&types->kernel);
	/* Nobody allocates a bare word; it is a member of something. */
	return (type->size <= sizeof(long) && !ctype_is_flexible(type)) ||
	       types->uses[type->ref] >= COMMON_MIN_USES;
}
