// SPDX-License-Identifier: GPL-2.0
/* Names the code and data of user programs. */
#include "symbols/globals.h"
#include "symbols/listing.h"
#include "symbols/patterns.h"
#include "symbols/resolver.h"

#define BINARY_JIT "[jit]"

struct jit {
	u32 pid;
	struct symtab symtab;
};

struct user_naming {
	struct resolver *resolver;
	struct profile *profile;
	struct maps *maps;
	struct map comms; /* by pid: the name of the task of its hottest site */
	VEC(struct jit) jits;
};

/* The pid that @pid has in its own namespace, or 0 if it is gone. */
static u32 innermost_pid(u32 pid)
{
	char *path __free = xasprintf("/proc/%u/status", pid);
	FILE *file __fclose = fopen(path, "re");
	char *line __free = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0)
		if (!strncmp(line, "NSpid:\t", strlen("NSpid:\t")))
			return strtoul(strrchr(line, '\t'), NULL, 10);
	return 0;
}

static const struct symtab *jit_symtab(struct user_naming *naming, u32 pid)
{
	char *path __free = NULL;
	struct jit *jit;
	u32 inner;

	vec_for_each(known, &naming->jits)
		if (known->pid == pid)
			return &known->symtab;

	jit = vec_push(&naming->jits);
	jit->pid = pid;
	inner = naming->resolver->input->live ? innermost_pid(pid) : 0;
	path = inner ? xasprintf("/proc/%u/root/tmp/perf-%u.map", pid, inner) :
		       xasprintf("/tmp/perf-%u.map", pid);
	listing_read_jit(path, &jit->symtab);
	return &jit->symtab;
}

static const struct mapping *find(struct user_naming *naming, u32 pid, u64 addr,
				  enum map_query query)
{
	const char *comm = profile_str(naming->profile, map_get(&naming->comms, pid, 0));

	return maps_find(naming->maps, pid, comm, addr, query);
}

/* The image behind @mapping, and the address there of @addr. */
static struct image *open_mapping(struct user_naming *naming, const struct mapping *mapping,
				  u64 *addr)
{
	struct image *image = locate_backing(naming->maps, backing_of(naming->maps, mapping),
					     naming->profile);
	u64 start;

	if (!image ||
	    !image_mapped_at(image, mapping->offset, mapping->end - mapping->start, &start))
		return NULL;
	*addr += start - mapping->start;
	return image;
}

static u32 binary_of(struct user_naming *naming, const struct mapping *mapping)
{
	const struct backing *backing = backing_of(naming->maps, mapping);

	return add_binary(naming->profile, backing->path,
			  backing->image ? image_build_id(backing->image) :
					   maps_build_id(naming->maps, backing));
}

/* Its names are taken as they are: they may hold any character. */
static void name_jit_code(struct user_naming *naming, struct code *code, bool mapped)
{
	const struct symbol *symbol = symtab_find(jit_symtab(naming, code->pid),
						  code_lookup_addr(code));

	if (symbol || mapped)
		code->binary = add_binary(naming->profile, BINARY_JIT, NULL);
	if (symbol) {
		code->symbol = profile_add_str(naming->profile, symbol->name);
		code->symbol_offset = code->addr - symbol->start;
	}
}

static void name_user_code(struct user_naming *naming, struct code *code, struct origin *origin)
{
	const struct mapping *mapping = find(naming, code->pid, code_lookup_addr(code), MAP_CODE);
	const char *path = mapping ? backing_of(naming->maps, mapping)->path : "";

	if (!mapping || (!path_is_file(path) && strcmp(path, "[vdso]") != 0)) {
		const struct process *process = maps_process(naming->maps, code->pid);

		name_jit_code(naming, code, mapping);
		origin->stray = !code->binary && process && process->mappings.len;
		return;
	}

	origin->addr = code_lookup_addr(code);
	origin->image = open_mapping(naming, mapping, &origin->addr);
	code->binary = binary_of(naming, mapping);
	if (origin->image &&
	    !name_code(naming->profile, code,
		       symtab_find(image_symtab(origin->image), origin->addr), origin->addr))
		code->symbol_offset = origin->addr + (code->addr - code_lookup_addr(code));
}

/* Zeroed variables lie in anonymous memory, so the code before them says whose they are. */
static bool place_global(struct user_naming *naming, struct globals *globals, struct site *site)
{
	const struct mapping *mapping = find(naming, site->pid, site->addr, MAP_IMAGE);
	struct global_hit hit = {
		.addr = site->addr,
		.pattern = { .class = OBJECT_USER_GLOBAL,
			     .node = KC2C_NO_NODE,
			     .cpu = OBJECT_NO_CPU },
	};
	struct image *image = mapping ? open_mapping(naming, mapping, &hit.addr) : NULL;
	const char *file;

	if (!image || !image_holds(image, hit.addr))
		return false;
	file = basename(backing_of(naming->maps, mapping)->path);
	hit.symtab = image_symtab(image);
	hit.pattern.binary = binary_of(naming, mapping);
	hit.pattern.detail = profile_add_str(naming->profile, file);
	hit.symbol = find_variable(hit.symtab, hit.addr);
	if (hit.symbol)
		globals_place(globals, site, &hit);
	else
		globals_place_line(globals, site, OBJECT_USER_PAGE, "static data", file);
	return true;
}

static const char *memory_kind(const char *path)
{
	static const char *const shared[] = { "/dev/zero*", "/SYSV*", "/memfd:*", "/dev/shm/*",
					      NULL };

	if (!strcmp(path, "[heap]"))
		return "heap";
	if (!strncmp(path, "[stack", strlen("[stack")))
		return "stack";
	if (!strncmp(path, "[vvar", strlen("[vvar")))
		return "vDSO data";
	if (matches_any(path, shared))
		return "shared memory";
	return path_is_file(path) ? "mapped file" : "anonymous memory";
}

static void name_user_data(struct user_naming *naming, struct globals *globals, struct site *site)
{
	const u32 class = naming->profile->objects.items[site->object].class;
	const struct mapping *mapping;
	const char *path;

	if ((class != OBJECT_UNKNOWN && class != OBJECT_USER_PAGE) ||
	    place_global(naming, globals, site) || site->object)
		return;
	mapping = find(naming, site->pid, site->addr, MAP_DATA);
	path = mapping ? backing_of(naming->maps, mapping)->path : "";
	globals_place_line(globals, site, OBJECT_USER_PAGE,
			   *path ? memory_kind(path) : "user memory",
			   path_is_file(path) ? path : NULL);
}

static void learn_process(struct user_naming *naming, struct map *done, u32 pid)
{
	if (naming->resolver->input->live && !(*map_slot(done, pid, 0))++)
		maps_read_proc(naming->maps, pid);
}

static void learn_processes(struct user_naming *naming)
{
	struct map done = {}, counts = {};

	vec_for_each(site, &naming->profile->sites) {
		const u32 count = min_t(u64, site->count, UINT32_MAX);
		u32 *highest = map_slot(&counts, site->pid, 0);

		if (site->comm && count > *highest) {
			*highest = count;
			*map_slot(&naming->comms, site->pid, 0) = site->comm;
		}
		if (!kc2c_is_kernel(site->addr))
			learn_process(naming, &done, site->pid);
	}
	vec_for_each(code, &naming->profile->codes)
		if (!code_is_kernel(code))
			learn_process(naming, &done, code->pid);
	map_free(&done);
	map_free(&counts);
}

static void note_gap(struct user_naming *naming, u32 binary, bool at_hand)
{
	struct profile *profile = naming->profile;
	const char *path = profile_str(profile, profile->binaries.items[binary].path);

	if (!binary && naming->resolver->input->live && !naming->maps->watched)
		profile_note(
			profile, NOTE_SYMBOLS,
			"Some processes had exited before their code could be named; kc2c record follows them.");
	else if (!binary)
		profile_note(profile, NOTE_SYMBOLS, "Some user code has no name: %s.",
			     naming->maps->lost ?
				     "too many programs were mapped to follow them all" :
				     "what was mapped at its address is not known for certain");
	else if (!strcmp(path, BINARY_JIT))
		profile_note(
			profile, NOTE_SYMBOLS,
			"Some JIT code has no name: have the runtime write /tmp/perf-PID.map.");
	else if (at_hand)
		profile_note(profile, NOTE_SYMBOLS,
			     "%s is stripped: install its debug symbols for names.", path);
	else if (path_is_file(path))
		profile_note(
			profile, NOTE_SYMBOLS,
			"No symbols for %s: the file is missing, or is not the one that was recorded.",
			path);
}

static void note_gaps(struct user_naming *naming)
{
	const struct profile *profile = naming->profile;
	struct origin *gaps __free = xcalloc(profile->binaries.len, sizeof(*gaps));

	vec_for_each(code, &profile->codes) {
		const struct origin *origin =
			&naming->resolver->origins[vec_index(&profile->codes, code)];

		if (code->addr && !code_is_kernel(code) && !code->symbol) {
			gaps[code->binary].weight += origin->weight;
			gaps[code->binary].image = origin->image;
		}
	}
	for (u32 binary = 0; binary < profile->binaries.len; binary++)
		if (weight_matters(naming->resolver, gaps[binary].weight))
			note_gap(naming, binary, gaps[binary].image);
}

void resolve_user(struct resolver *resolver)
{
	struct profile *profile = resolver->profile;
	struct user_naming naming = { .resolver = resolver,
				      .profile = profile,
				      .maps = resolver->maps };
	struct globals globals;

	learn_processes(&naming);
	for (u32 i = 1; i < profile->codes.len; i++)
		if (!code_is_kernel(&profile->codes.items[i]))
			name_user_code(&naming, &profile->codes.items[i], &resolver->origins[i]);

	globals_begin(&globals, profile);
	vec_for_each(site, &profile->sites)
		if (!kc2c_is_kernel(site->addr))
			name_user_data(&naming, &globals, site);
	globals_end(&globals);
	note_gaps(&naming);

	vec_for_each(jit, &naming.jits)
		symtab_free(&jit->symtab);
	vec_free(&naming.jits);
	map_free(&naming.comms);
}
