// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses where the kernel's names come from. The recorded kernel speaks first,
 * through the module or kallsyms. What it said then serves to check a
 * System.map or a vmlinux, whose names replace and complete its own.
 */
#include <sys/utsname.h>

#include "symbols/anchors.h"
#include "symbols/build_id.h"
#include "symbols/kernel.h"
#include "symbols/listing.h"
#include "symbols/running.h"
#include "symbols/symbols.h"

/* A file that nobody asked for must agree in this many places. */
#define MIN_AGREED 4
#define MAX_IMAGE_SIZE (256 << 20)
/* Each note of this file starts so, and goes when the kernel is named again. */
#define NOTE_PREFIX "Kernel symbols: "

#define kernel_note(profile, ...) profile_note(profile, NOTE_SYMBOLS, NOTE_PREFIX __VA_ARGS__)

struct kernel_naming {
	struct resolver *resolver;
	struct profile *profile;
	struct anchors anchors;
	bool named; /* by a file */
	bool saw_stub;
};

static void drop_notes(struct profile *profile)
{
	u32 kept = 0;

	vec_for_each(note, &profile->notes)
		if (strncmp(profile_str(profile, note->text), NOTE_PREFIX, strlen(NOTE_PREFIX)) !=
		    0)
			profile->notes.items[kept++] = *note;
	profile->notes.len = kept;
}

static bool has_kernel_addresses(const struct profile *profile)
{
	vec_for_each(code, &profile->codes)
		if (code_is_kernel(code))
			return true;
	vec_for_each(site, &profile->sites)
		if (kc2c_is_kernel(site->addr))
			return true;
	return false;
}

static u64 text_of(const struct symtab *symtab, u64 slide)
{
	const struct symbol *text = symtab ? symtab_find_name(symtab, "_text") : NULL;

	return text ? text->start + slide : 0;
}

static bool is_contended(const struct profile *profile, const struct symbol *symbol)
{
	vec_for_each(site, &profile->sites) {
		const u64 line = site->addr - site_offset(profile, site);

		if (site->kind & KC2C_KIND_CONTENDED && line < symbol->start + symbol->size &&
		    symbol->start < line + profile->meta.line_size)
			return true;
	}
	return false;
}

/*
 * Among a module's aliases the kernel takes the first, which may be an empty
 * lock class key. Finding the others takes longer than all the rest of naming.
 */
static void replace_marker(struct symbol *symbol)
{
	const struct symtab *all = running_kallsyms(LISTING_RARE_VARIABLES);
	const struct symbol *alias = all ? symtab_find(all, symbol->start) : NULL;

	if (alias && alias->start == symbol->start && alias->module &&
	    !strcmp(alias->module, symbol->module))
		symbol->name = alias->name;
}

static void name_from_snapshot(struct resolver *resolver)
{
	struct symtab symtab = { .overlap = SYMTAB_RIVALS };

	vec_for_each(reported, &resolver->input->snapshot->symbols) {
		struct symbol symbol = {
			.start = reported->start,
			.size = reported->size,
			.name = reported->name,
			.module = reported->module[0] ? reported->module : NULL,
		};

		if (symbol.module && symbol_is_marker(&symbol) &&
		    is_contended(resolver->profile, &symbol))
			replace_marker(&symbol);
		if (symbol.size)
			*vec_push(&symtab.symbols) = symbol;
	}
	symtab_finish(&symtab);
	kernel_apply(resolver, &symtab, 0, SCOPE_ALL);
	symtab_free(&symtab);
}

static bool has_unnamed(const struct profile *profile, enum object_class class)
{
	vec_for_each(object, &profile->objects)
		if (object->class == class && !object->binary)
			return true;
	return false;
}

static void name_from_running_kernel(struct kernel_naming *naming)
{
	const struct snapshot *snapshot = naming->resolver->input->snapshot;

	if (snapshot && snapshot->symbols.len) {
		name_from_snapshot(naming->resolver);
		/* The module cannot look these up. Those numbered from zero are at the head. */
		kernel_apply(naming->resolver, running_kallsyms(LISTING_HEAD), 0, SCOPE_PERCPU);
		if (has_unnamed(naming->profile, OBJECT_PERCPU_STATIC))
			kernel_apply(naming->resolver, running_kallsyms(LISTING_RARE_VARIABLES), 0,
				     SCOPE_PERCPU);
	} else {
		kernel_apply(naming->resolver, running_kallsyms(LISTING_WHOLE), 0, SCOPE_ALL);
	}
}

/* Where perf knew no end, it took the first module's start or the end of memory. */
static u64 image_end(const struct process *kernel, const struct mapping *vmlinux)
{
	vec_for_each(mapping, &kernel->mappings)
		if (mapping->start == vmlinux->end)
			return 0;
	return vmlinux->end - vmlinux->start < MAX_IMAGE_SIZE ? vmlinux->end : 0;
}

/* perf.data gives the address of one symbol, and where the kernel's text or data ends. */
static void learn_from_perf(struct kernel_naming *naming)
{
	const struct maps *maps = naming->resolver->maps;
	const struct process *kernel = maps_process(maps, KERNEL_PID);
	struct profile_meta *meta = &naming->profile->meta;

	if (!kernel)
		return;
	vec_for_each(mapping, &kernel->mappings) {
		const struct backing *backing = backing_of(maps, mapping);
		const struct backing listed = { .path = PERF_KERNEL_PATH };
		const char *symbol = backing->path + strlen(PERF_KERNEL_PATH);

		if (strncmp(backing->path, PERF_KERNEL_PATH, strlen(PERF_KERNEL_PATH)) != 0)
			continue;
		if (!meta->kernel_build_id)
			meta->kernel_build_id =
				profile_add_str(naming->profile,
						backing->build_id ?: maps_build_id(maps, &listed));
		if (!kc2c_is_kernel(mapping->offset))
			continue;
		if (!strcmp(symbol, "_text"))
			meta->kernel_text = mapping->offset;
		anchors_add(&naming->anchors, symbol, mapping->offset);
		naming->anchors.end = image_end(kernel, mapping);
	}
}

static void apply(struct kernel_naming *naming, const struct symtab *symtab, const struct fit *fit,
		  enum kernel_scope scope)
{
	struct profile_meta *meta = &naming->profile->meta;

	kernel_apply(naming->resolver, symtab, fit->slide, scope);
	if (!meta->kernel_text)
		meta->kernel_text = text_of(symtab, fit->slide);
	naming->named = true;
}

static void note_if_unchecked(struct kernel_naming *naming, const char *path, const struct fit *fit)
{
	if (!fit->nr_agreed)
		kernel_note(
			naming->profile,
			"the recording has too little to check %s against. If it is of another kernel, these names are wrong.",
			path);
}

static int check_build_id(struct image *image, const char *path, const char *recorded)
{
	const char *id = image_build_id(image);

	if (*recorded && !build_id_matches(id, recorded))
		return fail(ESTALE, "%s is of another kernel: its build ID is %s, not %s", path,
			    *id ? id : "missing", recorded);
	if (!image_symtab(image)->symbols.len)
		return fail(
			ENODATA,
			"%s is stripped; use the vmlinux of the build tree or the debug package",
			path);
	return 0;
}

static int use_vmlinux(struct kernel_naming *naming, struct image *image, const char *path)
{
	struct profile *profile = naming->profile;
	const char *recorded = profile_str(profile, profile->meta.kernel_build_id);
	struct fit fit;
	int err;

	err = check_build_id(image, path, recorded) ?:
		      anchors_fit(&naming->anchors, image_symtab(image), path, &fit);
	if (err)
		return err;
	if (!*recorded)
		note_if_unchecked(naming, path, &fit);
	apply(naming, image_symtab(image), &fit, SCOPE_VMLINUX);

	vec_for_each(code, &profile->codes) {
		struct origin *origin =
			&naming->resolver->origins[vec_index(&profile->codes, code)];
		const u64 addr = code_lookup_addr(code) - fit.slide;

		if (code_is_kernel(code) && image_holds(image, addr)) {
			origin->image = image;
			origin->addr = addr;
		}
	}
	return 0;
}

/* @min_agreed is 0 for a file that is vouched for in some other way. */
static int use_listing(struct kernel_naming *naming, const char *path, u32 min_agreed,
		       struct fit *fit)
{
	struct symtab symtab = {};
	int err;

	err = listing_read_kernel(path, LISTING_WHOLE, &symtab);
	err = err ?: anchors_fit(&naming->anchors, &symtab, path, fit);
	if (!err && !fit->nr_agreed)
		err = anchors_check_outline(&naming->anchors, &symtab, path,
					    profile_str(naming->profile,
							naming->profile->meta.kernel_release),
					    fit);
	if (!err && fit->nr_agreed >= min_agreed)
		apply(naming, &symtab, fit, SCOPE_MAPPED_MODULES);
	symtab_free(&symtab);
	return err;
}

static int use_named_files(struct kernel_naming *naming)
{
	const struct naming_options *options = naming->resolver->options;
	struct image *image;
	struct fit fit;
	int err;

	if (options->vmlinux) {
		image = locate_named_kernel(naming->resolver->maps, options);
		err = image ? use_vmlinux(naming, image, options->vmlinux) : -ENOEXEC;
		if (err)
			return err;
	}
	if (!options->system_map)
		return 0;
	err = use_listing(naming, options->system_map, 0, &fit);
	if (!err)
		note_if_unchecked(naming, options->system_map, &fit);
	return err;
}

static void use_usual_system_map(struct kernel_naming *naming)
{
	static const struct place places[] = {
		{ "/boot/System.map-", "" },
		{ "/lib/modules/", "/System.map" },
		{ "/lib/modules/", "/build/System.map" },
		{ "/usr/lib/debug/boot/System.map-", "" },
		{ "/boot/System.map" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(places) && !naming->named; i++) {
		char *path __free = place_path(&places[i], naming->profile);
		struct fit fit;
		const int err = use_listing(naming, path, MIN_AGREED, &fit);

		if (err == -ESTALE || err == -EINVAL)
			kernel_note(naming->profile, "%s. It was not used.", failure());
		naming->saw_stub |= err == -ENODATA;
	}
}

static bool is_running(const struct profile *profile)
{
	const struct profile_meta *meta = &profile->meta;
	struct utsname running;

	if (meta->kernel_build_id)
		return build_id_matches(running_build_id(),
					profile_str(profile, meta->kernel_build_id));
	/* With no build ID, the same release at the same address has to do. */
	return !uname(&running) &&
	       !strcmp(running.release, profile_str(profile, meta->kernel_release)) &&
	       meta->kernel_text == text_of(running_kallsyms(LISTING_HEAD), 0);
}

/* For perf.data: the running kernel if it is the same build, else perf's copy of kallsyms. */
static void use_kallsyms_of_build(struct kernel_naming *naming)
{
	const struct profile_meta *meta = &naming->profile->meta;
	const char *id = profile_str(naming->profile, meta->kernel_build_id);
	char *cached __free = xasprintf("%s/.debug/" PERF_KERNEL_PATH "/%s/kallsyms",
					getenv("HOME") ?: "", id);
	struct fit fit;

	if (is_running(naming->profile) && running_kallsyms(LISTING_WHOLE) &&
	    !anchors_fit(&naming->anchors, running_kallsyms(LISTING_WHOLE), "/proc/kallsyms", &fit))
		apply(naming, running_kallsyms(LISTING_WHOLE), &fit, SCOPE_MAPPED_MODULES);
	else if (*id && !naming->named)
		use_listing(naming, cached, 0, &fit);
}

static bool kallsyms_lacks_data(void)
{
	const struct symtab *all = running_kallsyms(LISTING_WHOLE);

	return all && !symtab_find_name(all, "init_task");
}

/* Why names are missing, or NULL if none are or the cause is not known. */
static const char *find_gap(const struct profile *profile, bool live)
{
	u32 named[NR_OBJECT_CLASSES] = {}, unnamed[NR_OBJECT_CLASSES] = {};
	u32 named_codes = 0, codes = 0;

	vec_for_each(code, &profile->codes) {
		codes += code_is_kernel(code);
		named_codes += code_is_kernel(code) && code->symbol;
	}
	vec_for_each(object, &profile->objects)
		(object->binary ? named : unnamed)[object->class]++;

	if (codes && !named_codes)
		return live ? "none, as /proc/kallsyms hides addresses (kernel.kptr_restrict)" :
			      "none, as the recorded kernel is not on this machine";
	if (!live)
		return NULL;
	if (!named[OBJECT_GLOBAL] &&
	    (unnamed[OBJECT_GLOBAL] || (unnamed[OBJECT_KERNEL] && kallsyms_lacks_data())))
		return "globals have no names, as the kernel lacks CONFIG_KALLSYMS_ALL";
	if (!unnamed[OBJECT_PERCPU_STATIC] || named[OBJECT_PERCPU_STATIC])
		return NULL;
	return running_kallsyms(LISTING_HEAD) ?
		       "per-CPU variables have no names, as the kernel lacks CONFIG_KALLSYMS_ALL" :
		       "per-CPU variables have no names, as /proc/kallsyms hides addresses (kernel.kptr_restrict)";
}

/* A map takes longer to read than all else, and has nothing that a full kallsyms lacks. */
static bool wants_system_map(const struct kernel_naming *naming)
{
	const struct snapshot *snapshot = naming->resolver->input->snapshot;

	if (!snapshot || !snapshot->symbols.len)
		return !running_kallsyms(LISTING_HEAD) || kallsyms_lacks_data();
	return has_unnamed(naming->profile, OBJECT_GLOBAL) ||
	       has_unnamed(naming->profile, OBJECT_PERCPU_STATIC) ||
	       find_gap(naming->profile, true);
}

static void use_usual_files(struct kernel_naming *naming)
{
	const struct naming_input *input = naming->resolver->input;
	const struct naming_options *options = naming->resolver->options;
	struct image *image;

	if (options->system_map && naming->named)
		return;
	if (!input->live && input->snapshot)
		use_kallsyms_of_build(naming);
	if (options->vmlinux && naming->named)
		return;
	image = locate_kernel(naming->resolver->maps, naming->profile);
	if (image)
		use_vmlinux(naming, image, "vmlinux");
	if (input->live && !naming->named && wants_system_map(naming))
		use_usual_system_map(naming);
}

static void note_gap(const struct kernel_naming *naming)
{
	const char *gap = find_gap(naming->profile, naming->resolver->input->live);

	if (gap && !naming->named)
		kernel_note(naming->profile, "%s.%s Report with --system-map FILE or -k VMLINUX.",
			    gap, naming->saw_stub ? " The installed System.map is a stub." : "");
}

/* Checks the files that @options name against @anchors, if there are any, and uses neither. */
static int check_files(const struct naming_options *options, const struct anchors *anchors,
		       const char *build_id)
{
	struct symtab symtab = {};
	struct image *image;
	struct fit fit;
	int err = 0;

	if (options->system_map)
		err = listing_read_kernel(options->system_map, LISTING_WHOLE, &symtab);
	if (symtab.symbols.len && anchors->list.len)
		err = anchors_fit(anchors, &symtab, options->system_map, &fit);
	symtab_free(&symtab);
	if (err || !options->vmlinux)
		return err;

	image = image_open(options->vmlinux);
	err = image ? check_build_id(image, options->vmlinux, build_id) : -ENOEXEC;
	image_close(image);
	return err;
}

int symbols_check_options(const struct naming_options *options)
{
	struct anchors anchors = {};
	int err;

	if (options->system_map)
		anchors_add_symtab(&anchors, running_kallsyms(LISTING_WHOLE));
	err = check_files(options, &anchors, running_build_id());
	vec_free(&anchors.list);
	return err;
}

static int name_addresses(struct kernel_naming *naming)
{
	const bool live = naming->resolver->input->live;
	int err;

	drop_notes(naming->profile);
	if (live)
		name_from_running_kernel(naming);
	anchors_add_profile(&naming->anchors, naming->profile);
	if (live)
		anchors_add_symtab(&naming->anchors, running_kallsyms(LISTING_HEAD));

	err = use_named_files(naming);
	if (err && !live)
		return err;
	if (err)
		kernel_note(naming->profile, "%s. It was not used.", failure());
	use_usual_files(naming);
	note_gap(naming);
	kernel_fill_gaps(naming->resolver);
	return 0;
}

int resolve_kernel(struct resolver *resolver)
{
	struct profile *profile = resolver->profile;
	struct kernel_naming naming = { .resolver = resolver, .profile = profile };
	int err = 0;

	if (resolver->input->live) {
		profile->meta.kernel_text = text_of(running_kallsyms(LISTING_HEAD), 0);
		profile->meta.kernel_build_id = profile_add_str(profile, running_build_id());
	} else {
		learn_from_perf(&naming);
	}

	if (has_kernel_addresses(profile))
		err = name_addresses(&naming);
	else if (!resolver->input->live)
		err = check_files(resolver->options, &naming.anchors,
				  profile_str(profile, profile->meta.kernel_build_id));
	vec_free(&naming.anchors.list);
	return err;
}
