// SPDX-License-Identifier: GPL-2.0
#include "symbols/anchors.h"

#include <ctype.h>

/* A search by name is slow, and one is enough to expose a foreign map. */
#define MAX_SEARCHES 32
#define MAP_PREFIX "System.map-"

void anchors_add(struct anchors *anchors, const char *name, u64 addr)
{
	*vec_push(&anchors->list) = (struct anchor){ .name = name, .addr = addr };
}

void anchors_add_symtab(struct anchors *anchors, const struct symtab *symtab)
{
	if (!symtab)
		return;
	vec_for_each(symbol, &symtab->symbols)
		if (!symbol->module && !symbol_is_marker(symbol))
			anchors_add(anchors, symbol->name, symbol->start);
}

static bool is_vmlinux(const struct profile *profile, u32 binary)
{
	return !strcmp(profile_str(profile, profile->binaries.items[binary].path), BINARY_KERNEL);
}

void anchors_add_profile(struct anchors *anchors, const struct profile *profile)
{
	if (profile->meta.kernel_text)
		anchors_add(anchors, "_text", profile->meta.kernel_text);
	vec_for_each(code, &profile->codes)
		if (code->symbol && is_vmlinux(profile, code->binary))
			anchors_add(anchors, profile_str(profile, code->symbol),
				    code->addr - code->symbol_offset);
	vec_for_each(object, &profile->objects)
		if (object->name && is_vmlinux(profile, object->binary))
			anchors_add(anchors, profile_str(profile, object->name),
				    object->symbol_addr);
}

static const struct anchor *find_slide(const struct anchors *anchors, const struct symtab *symtab,
				       u64 *slide)
{
	u32 searches = 0;

	vec_for_each(anchor, &anchors->list) {
		const struct symbol *symbol;

		if (!kc2c_is_kernel(anchor->addr))
			continue;
		symbol = symtab_find_name(symtab, anchor->name);
		if (symbol && kc2c_is_kernel(symbol->start)) {
			*slide = anchor->addr - symbol->start;
			return anchor;
		}
		if (++searches == MAX_SEARCHES)
			break;
	}
	return NULL;
}

enum judgement {
	AGREES,
	CONTRADICTS,
	SAYS_NOTHING
};

/* Tables differ in which aliases they list, and kallsyms has BPF programs too. */
static enum judgement judge(const struct symtab *symtab, const char *name, u64 addr, u32 *searches)
{
	const struct symbol *holder;
	bool starts_here = false;

	for (u32 i = symtab_after(symtab, addr); i && symtab->symbols.items[i - 1].start == addr;
	     i--) {
		if (!strcmp(symtab->symbols.items[i - 1].name, name))
			return AGREES;
		starts_here = true;
	}
	if ((*searches)++ < MAX_SEARCHES && symtab_find_name(symtab, name))
		return CONTRADICTS;
	if (starts_here)
		return AGREES;
	holder = symtab_find(symtab, addr);
	return holder && !holder->module && !symbol_is_marker(holder) ? CONTRADICTS : SAYS_NOTHING;
}

int anchors_fit(const struct anchors *anchors, const struct symtab *symtab, const char *path,
		struct fit *fit)
{
	const struct anchor *first;
	u32 searches = 0;

	*fit = (struct fit){};
	first = find_slide(anchors, symtab, &fit->slide);
	if (!first)
		return fail(ENOENT,
			    "%s has no symbol whose address in the recorded kernel is known", path);

	vec_for_each(anchor, &anchors->list) {
		const u64 addr = anchor->addr - slide_at(anchor->addr, fit->slide);
		const enum judgement judgement = judge(symtab, anchor->name, addr, &searches);

		if (judgement == CONTRADICTS)
			return fail(ESTALE, "%s is of another kernel: it does not match at %s",
				    path, anchor->name);
		fit->nr_agreed += judgement == AGREES && anchor->addr != first->addr;
	}
	return 0;
}

static bool is_at(const struct symtab *symtab, const char *name, u64 addr)
{
	const struct symbol *symbol = symtab_find_name(symtab, name);

	return symbol && symbol->start == addr;
}

int anchors_check_outline(const struct anchors *anchors, const struct symtab *symtab,
			  const char *path, const char *release, const struct fit *fit)
{
	const char *file = basename(path);
	const char *version = file + strlen(MAP_PREFIX);
	const u64 end = anchors->end - fit->slide;

	if (*release && !strncmp(file, MAP_PREFIX, strlen(MAP_PREFIX)) &&
	    isdigit((unsigned char)*version) && !strstr(version, release) &&
	    !strstr(release, version))
		return fail(ESTALE, "%s is of another kernel, by its name: %s was recorded", path,
			    release);
	if (anchors->end && !is_at(symtab, "_etext", end) && !is_at(symtab, "_edata", end))
		return fail(ESTALE, "%s is of another kernel: its size does not match", path);
	return 0;
}
