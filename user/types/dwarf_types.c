// SPDX-License-Identifier: GPL-2.0
#include "types/dwarf_types.h"

#include <dwarf.h>

/* A type's ref is the address of its entry in memory, which no small number can be. */
#define REF_VOID 0

static struct ctype *convert(struct dwarf_types *types, Dwarf_Die *die, int depth);

static bool read_number(Dwarf_Die *die, u32 name, u64 *value)
{
	Dwarf_Attribute attribute;
	Dwarf_Word word;

	if (dwarf_formudata(dwarf_attr(die, name, &attribute), &word))
		return false;
	*value = word;
	return true;
}

static u64 number_or_zero(Dwarf_Die *die, u32 name)
{
	u64 value;

	return read_number(die, name, &value) ? value : 0;
}

u32 dwarf_alignment_of(Dwarf_Die *die)
{
	const u64 align = number_or_zero(die, DW_AT_alignment);

	return align & (align - 1) ? 0 : align;
}

static bool follow(Dwarf_Die *die, u32 name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target);
}

static struct ctype *type_of(struct dwarf_types *types, Dwarf_Die *die, int depth)
{
	Dwarf_Die target;

	if (depth <= CTYPE_MAX_DEPTH && follow(die, DW_AT_type, &target))
		return convert(types, &target, depth + 1);
	return ctype_find(&types->pool, REF_VOID);
}

/* The array of the dimensions from @range on. */
static struct ctype *convert_ranges(struct dwarf_types *types, Dwarf_Die *range,
				    struct ctype *element, int depth)
{
	u64 count = 0;
	Dwarf_Die next;

	if (depth <= CTYPE_MAX_DEPTH && !dwarf_siblingof(range, &next))
		element = convert_ranges(types, &next, element, depth + 1);
	if (!read_number(range, DW_AT_count, &count) &&
	    read_number(range, DW_AT_upper_bound, &count))
		count++;
	return ctype_new_array(&types->pool, (uintptr_t)range->addr, element, count);
}

static struct ctype *convert_array(struct dwarf_types *types, Dwarf_Die *die, int depth)
{
	struct ctype *element = type_of(types, die, depth);
	Dwarf_Die range;

	if (dwarf_child(die, &range))
		return ctype_new_array(&types->pool, (uintptr_t)die->addr, element, 0);
	return ctype_find(&types->pool, (uintptr_t)range.addr) ?:
		       convert_ranges(types, &range, element, depth);
}

static struct ctype *convert_record(struct dwarf_types *types, Dwarf_Die *die, int depth)
{
	const bool is_union = dwarf_tag(die) == DW_TAG_union_type;
	const char *keyword = dwarf_tag(die) == DW_TAG_class_type ? "class" : "struct";
	enum ctype_kind kind = is_union ? CTYPE_UNION : CTYPE_STRUCT;
	Dwarf_Die definition;

	if (depth <= CTYPE_MAX_DEPTH && follow(die, DW_AT_signature, &definition))
		return convert(types, &definition, depth + 1);
	if (dwarf_hasattr(die, DW_AT_declaration))
		kind = CTYPE_OPAQUE;

	*map_slot(&types->record_of, (uintptr_t)die->addr, 0) = types->records.len;
	*vec_push(&types->records) = *die;
	return ctype_new(&types->pool, (uintptr_t)die->addr, kind, is_union ? "union" : keyword,
			 dwarf_diename(die) ?: "", number_or_zero(die, DW_AT_byte_size));
}

static struct ctype *convert_new(struct dwarf_types *types, Dwarf_Die *die, int depth)
{
	const u64 ref = (uintptr_t)die->addr, size = number_or_zero(die, DW_AT_byte_size);
	const char *name = dwarf_diename(die) ?: "";
	struct ctype_pool *pool = &types->pool;
	u8 address_size = sizeof(void *);
	Dwarf_Die unit;

	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		return ctype_new(pool, ref, CTYPE_SCALAR, NULL, name, size);
	case DW_TAG_enumeration_type:
		return ctype_new(pool, ref, CTYPE_SCALAR, "enum", name, size);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return convert_record(types, die, depth);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		dwarf_diecu(die, &unit, &address_size, NULL);
		return ctype_new_pointer(pool, ref, type_of(types, die, depth), address_size);
	case DW_TAG_array_type:
		return convert_array(types, die, depth);
	case DW_TAG_typedef:
		return ctype_new_typedef(pool, ref, name, type_of(types, die, depth));
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return type_of(types, die, depth);
	case DW_TAG_subroutine_type:
		return ctype_new(pool, ref, CTYPE_OPAQUE, NULL, "function", 0);
	default:
		return ctype_new(pool, ref, CTYPE_OPAQUE, NULL, *name ? name : "unknown", size);
	}
}

static struct ctype *convert(struct dwarf_types *types, Dwarf_Die *die, int depth)
{
	struct ctype *type = ctype_find(&types->pool, (uintptr_t)die->addr);

	if (!type) {
		type = convert_new(types, die, depth);
		type->align = max(type->align, dwarf_alignment_of(die));
	}
	return type;
}

/* False for a static member, or a virtual base class, which have no fixed place. */
static bool place_member(Dwarf_Die *die, struct cmember *member)
{
	Dwarf_Attribute attribute;
	u64 bytes = 0, from_top;
	Dwarf_Op *ops;
	size_t len;

	if (dwarf_hasattr(die, DW_AT_declaration))
		return false;
	if (dwarf_attr(die, DW_AT_data_member_location, &attribute)) {
		if (dwarf_getlocation(&attribute, &ops, &len) || len != 1 ||
		    ops->atom != DW_OP_plus_uconst)
			return false;
		bytes = ops->number;
	}

	member->bit_size = number_or_zero(die, DW_AT_bit_size);
	member->bit_offset = bytes * 8 + number_or_zero(die, DW_AT_data_bit_offset);
	/* Before DWARF 5, bits count down from the top of a little-endian word. */
	if (read_number(die, DW_AT_bit_offset, &from_top))
		member->bit_offset += member->type->size * 8 - from_top - member->bit_size;
	return bytes <= UINT32_MAX / 8;
}

static void load_members(struct ctype_pool *pool, struct ctype *record)
{
	struct dwarf_types *types = container_of(pool, struct dwarf_types, pool);
	Dwarf_Die die = types->records.items[map_get(&types->record_of, record->ref, 0)];

	for (int end = dwarf_child(&die, &die); !end; end = dwarf_siblingof(&die, &die)) {
		struct cmember member;

		if (dwarf_tag(&die) != DW_TAG_member && dwarf_tag(&die) != DW_TAG_inheritance)
			continue;
		member = (struct cmember){
			.name = dwarf_diename(&die) ?: "",
			.type = type_of(types, &die, 0),
			.align = dwarf_alignment_of(&die),
		};
		/* An empty base class has a size of 1, and takes up no room. */
		if (place_member(&die, &member) &&
		    (dwarf_tag(&die) == DW_TAG_member || member.type->size > 1 ||
		     ctype_members(member.type)->len))
			*vec_push(&record->members) = member;
	}
}

void dwarf_types_init(struct dwarf_types *types)
{
	*types = (struct dwarf_types){ .pool.load_members = load_members };
	ctype_new(&types->pool, REF_VOID, CTYPE_OPAQUE, NULL, "void", 0);
}

void dwarf_types_free(struct dwarf_types *types)
{
	ctype_pool_free(&types->pool);
	vec_free(&types->records);
	map_free(&types->record_of);
}

struct ctype *dwarf_type_of(struct dwarf_types *types, Dwarf_Die *die)
{
	return type_of(types, die, 0);
}

struct ctype *dwarf_struct_near(struct dwarf_types *types, Dwarf *dwarf, u64 addr, const char *tag)
{
	Dwarf_Die die;

	if (!dwarf_addrdie(dwarf, addr, &die))
		return NULL;
	for (int end = dwarf_child(&die, &die); !end; end = dwarf_siblingof(&die, &die))
		if (dwarf_tag(&die) == DW_TAG_structure_type &&
		    !dwarf_hasattr(&die, DW_AT_declaration) &&
		    !strcmp(dwarf_diename(&die) ?: "", tag))
			return convert(types, &die, 0);
	return NULL;
}
