// SPDX-License-Identifier: GPL-2.0
/*
 * Source lines, with inlined frames. libdw's own look-ups walk a whole unit for
 * each address, and need a .debug_aranges that clang does not write. So the
 * addresses are sorted, and each unit and function claims those within it.
 */
#include <dwarf.h>

#include "symbols/resolver.h"

#define MAX_NESTING 128

struct request {
	struct image *image;
	u64 addr;
	u32 code;
	bool claimed;
};

/* The requests of one image, by address. */
struct batch {
	struct resolver *resolver;
	struct request *first, *end;
	struct map *sources;
};

static int by_image_and_addr(const void *pa, const void *pb)
{
	const struct request *a = pa, *b = pb;

	return strcmp(image_build_id(a->image), image_build_id(b->image)) ?:
		       kc2c_cmp((uintptr_t)a->image, (uintptr_t)b->image) ?:
		       kc2c_cmp(a->addr, b->addr);
}

static struct request *first_from(const struct batch *batch, u64 addr)
{
	struct request *low = batch->first, *high = batch->end;

	while (low < high) {
		struct request *middle = low + (high - low) / 2;

		if (middle->addr < addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static u32 add_source(const struct batch *batch, struct source_line source)
{
	struct profile *profile = batch->resolver->profile;
	u32 *slot = map_slot(batch->sources, (u64)source.function << 32 | source.file,
			     (u64)source.line << 32 | source.inlined_at);

	if (!*slot) {
		*slot = profile->sources.len;
		*vec_push(&profile->sources) = source;
	}
	return *slot;
}

static str_id function_name(struct profile *profile, Dwarf_Die *function)
{
	Dwarf_Attribute attr;
	const char *mangled =
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attr));

	/* In C a linkage name is an assembler label, such as __GI_read. */
	if (mangled && (!strncmp(mangled, "_Z", 2) || !strncmp(mangled, "_R", 2)))
		return add_symbol_name(profile, mangled);
	return profile_add_str(profile, dwarf_diename(function));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attr;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attr), &value);
	return value;
}

/* Moves @scope to the block or inlined call within it that holds @addr. */
static bool enter_scope(Dwarf_Die *scope, u64 addr)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		const int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(&child, addr) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

/* @function is NULL for assembly, which has lines alone. */
static void locate(const struct batch *batch, struct request *request, Dwarf_Die *unit,
		   Dwarf_Die *function)
{
	struct profile *profile = batch->resolver->profile;
	struct code *code = &profile->codes.items[request->code];
	Dwarf_Line *line = dwarf_getsrc_die(unit, request->addr);
	struct source_line source = { .function = code->symbol };
	Dwarf_Files *files = NULL;
	int number = 0;

	request->claimed = true;
	if (!line)
		return;
	if (function) {
		Dwarf_Die scope = *function, own_unit;

		dwarf_getsrcfiles(dwarf_diecu(function, &own_unit, NULL, NULL), &files, NULL);
		source.function = function_name(profile, function) ?: code->symbol;
		for (int depth = 0; depth < MAX_NESTING && enter_scope(&scope, request->addr);
		     depth++) {
			if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
				continue;
			source.file =
				profile_add_str(profile,
						dwarf_filesrc(files,
							      number_of(&scope, DW_AT_call_file),
							      NULL, NULL));
			source.line = number_of(&scope, DW_AT_call_line);
			source.inlined_at = add_source(batch, source);
			source.function = function_name(profile, &scope);
		}
	}
	dwarf_lineno(line, &number);
	source.file = profile_add_str(profile, dwarf_linesrc(line, NULL, NULL));
	source.line = number;
	code->source = add_source(batch, source);
}

enum claim {
	COUNT_ONLY,
	AS_FUNCTION,
	AS_UNIT
};

/* Returns how many unclaimed requests lie in @die. */
static u32 claim(const struct batch *batch, Dwarf_Die *unit, Dwarf_Die *die, enum claim how)
{
	Dwarf_Addr base, start, end;
	u32 count = 0;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		/* The linker leaves code that it discarded at address 0. */
		if (!start)
			continue;
		for (struct request *request = first_from(batch, start);
		     request < batch->end && request->addr < end; request++) {
			if (request->claimed)
				continue;
			count++;
			if (how != COUNT_ONLY)
				locate(batch, request, unit, how == AS_FUNCTION ? die : NULL);
		}
	}
	return count;
}

static bool is_c(Dwarf_Die *unit)
{
	const int language = dwarf_srclang(unit);

	return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

/* A lambda is a member of a class that is local to a function. */
static bool may_hold_functions(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_class_type || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
}

/* Returns how many of the @left requests of the unit remain after the functions in @parent. */
static u32 claim_functions(const struct batch *batch, Dwarf_Die *unit, Dwarf_Die *parent, u32 left,
			   int depth)
{
	/* C has functions only at the top, and a great many types. */
	const bool nests = depth || !is_c(parent);
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end && left; end = dwarf_siblingof(&die, &die)) {
		const int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			left -= min(left, claim(batch, unit, &die, AS_FUNCTION));
		if (nests && depth < MAX_NESTING && left && may_hold_functions(tag))
			left = claim_functions(batch, unit, &die, left, depth + 1);
	}
	return left;
}

static void resolve_batch(const struct batch *batch)
{
	struct image *image = batch->first->image;
	Dwarf_CU *cu = NULL;
	u64 weight = 0;
	Dwarf_Die unit, split;
	Dwarf *dwarf;
	u8 type;

	for (const struct request *request = batch->first; request < batch->end; request++)
		weight += batch->resolver->origins[request->code].weight;
	if (!weight_matters(batch->resolver, weight) && image_dwarf_is_costly(image))
		return;

	dwarf = image_dwarf(image);
	while (dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit, NULL)) {
		u32 left = type == DW_UT_compile || type == DW_UT_skeleton ?
				   claim(batch, &unit, &unit, COUNT_ONLY) :
				   0;

		if (!left)
			continue;
		if (type != DW_UT_skeleton ||
		    dwarf_cu_info(cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) || !split.addr)
			split = unit;
		if (claim_functions(batch, &unit, &split, left, 0))
			claim(batch, &unit, &unit, AS_UNIT);
	}
}

void resolve_sources(struct resolver *resolver)
{
	const struct profile *profile = resolver->profile;
	VEC(struct request) requests = {};
	struct map sources = {};

	for (u32 i = 0; i < profile->codes.len; i++) {
		const struct origin *origin = &resolver->origins[i];

		if (origin->image && !profile->codes.items[i].source)
			*vec_push(&requests) = (struct request){ .image = origin->image,
								 .addr = origin->addr,
								 .code = i };
	}
	vec_sort(&requests, by_image_and_addr);

	for (u32 first = 0, end; first < requests.len; first = end) {
		for (end = first; end < requests.len &&
				  requests.items[end].image == requests.items[first].image;)
			end++;
		resolve_batch(&(struct batch){ resolver, requests.items + first,
					       requests.items + end, &sources });
	}
	map_free(&sources);
	vec_free(&requests);
}
