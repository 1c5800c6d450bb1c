// SPDX-License-Identifier: GPL-2.0
#include "symbols/globals.h"

#include "symbols/resolver.h"

/* What a site had at globals_begin(). */
struct former {
	u32 object;
	str_id name;
};

static u32 *global_slot(struct globals *globals, const struct object *object)
{
	return map_slot(&globals->objects, object->start,
			kc2c_hash(kc2c_hash(0, object->symbol_addr), object->binary));
}

void globals_begin(struct globals *globals, struct profile *profile)
{
	*globals = (struct globals){
		.profile = profile,
		.formers = xcalloc(profile->sites.len, sizeof(*globals->formers)),
	};
	vec_for_each(site, &profile->sites)
		globals->formers[vec_index(&profile->sites, site)] = (struct former){
			.object = site->object,
			.name = profile->objects.items[site->object].name,
		};

	/* Only a global that has been named has a binary. */
	vec_for_each(object, &profile->objects)
		if (object->binary)
			*global_slot(globals, object) = vec_index(&profile->objects, object);
}

void globals_end(struct globals *globals)
{
	struct profile *profile = globals->profile;
	bool *dropped __free = xcalloc(profile->objects.len, sizeof(*dropped));
	u32 *moved __free = xcalloc(profile->objects.len, sizeof(*moved));
	u32 kept = 1;

	for (u32 i = 0; i < profile->sites.len; i++)
		dropped[globals->formers[i].object] = true;
	vec_for_each(site, &profile->sites) {
		const struct former *former = &globals->formers[vec_index(&profile->sites, site)];

		dropped[site->object] = false;
		if (site->object != former->object ||
		    profile->objects.items[site->object].name != former->name)
			site->field = 0;
	}

	for (u32 i = 1; i < profile->objects.len; i++) {
		if (dropped[i])
			continue;
		moved[i] = kept;
		profile->objects.items[kept++] = profile->objects.items[i];
	}
	profile->objects.len = kept;
	vec_for_each(site, &profile->sites)
		site->object = moved[site->object];

	map_free(&globals->objects);
	map_free(&globals->lines);
	map_free(&globals->whole_lines);
	free(globals->formers);
}

const struct symbol *find_variable(const struct symtab *symtab, u64 addr)
{
	const struct symbol *symbol = symtab ? symtab_find(symtab, addr) : NULL;

	return symbol && !symbol_is_marker(symbol) ? symbol : NULL;
}

static u32 add_global(struct globals *globals, const struct site *site,
		      const struct global_hit *hit, const struct symbol *symbol)
{
	struct profile *profile = globals->profile;
	struct object global = hit->pattern, *object;
	u32 *slot;

	global.start = site->addr - hit->addr + symbol->start;
	global.symbol_addr = symbol->start + hit->slide;
	global.size = symbol->size;
	slot = global_slot(globals, &global);
	if (!*slot) {
		*slot = profile->objects.len;
		*vec_push(&profile->objects) = global;
	}

	/* A size may include padding, so the smaller is the truer. */
	object = &profile->objects.items[*slot];
	object->size = min(object->size ?: symbol->size, symbol->size);
	object->name = add_symbol_name(profile, symbol->name);
	return *slot;
}

static void add_neighbours(struct globals *globals, const struct site *site,
			   const struct global_hit *hit)
{
	const u64 first = hit->addr - site_offset(globals->profile, site);

	for (u64 addr = first; addr - first < globals->profile->meta.line_size;) {
		const struct symbol *symbol = find_variable(hit->symtab, addr);
		const u32 next = symtab_after(hit->symtab, addr);

		if (symbol)
			add_global(globals, site, hit, symbol);
		if (next == hit->symtab->symbols.len)
			break;
		addr = hit->symtab->symbols.items[next].start;
	}
}

void globals_place(struct globals *globals, struct site *site, const struct global_hit *hit)
{
	const u64 line = site->addr - site_offset(globals->profile, site);
	const struct object *last = &globals->profile->objects.items[globals->last_object];
	const u64 offset = hit->addr - hit->symbol->start;

	if (hit->symbol != globals->last_symbol || hit->pattern.binary != last->binary ||
	    line != globals->last_line || site->addr - offset != last->start) {
		if (!(*map_slot(&globals->lines, line, hit->pattern.binary))++)
			add_neighbours(globals, site, hit);
		globals->last_object = add_global(globals, site, hit, hit->symbol);
		globals->last_symbol = hit->symbol;
		globals->last_line = line;
	}
	site->object = globals->last_object;
	site->object_offset = offset;
}

void globals_place_line(struct globals *globals, struct site *site, enum object_class class,
			const char *name, const char *detail)
{
	struct profile *profile = globals->profile;
	const struct object object = {
		.start = site->addr - site_offset(profile, site),
		.class = class,
		.name = profile_add_str(profile, name),
		.detail = profile_add_str(profile, detail),
		.node = KC2C_NO_NODE,
		.cpu = OBJECT_NO_CPU,
	};
	u32 *slot = map_slot(&globals->whole_lines, site->line, object.name);

	if (!*slot) {
		*slot = profile->objects.len;
		*vec_push(&profile->objects) = object;
	}
	site->object = *slot;
	site->object_offset = site_offset(profile, site);
}
