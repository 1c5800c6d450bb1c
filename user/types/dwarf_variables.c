// SPDX-License-Identifier: GPL-2.0
/*
 * DWARF has no index from data addresses to variables, and to walk the tens of
 * millions of entries of a kernel takes seconds. But a variable's address stands
 * in the section as plain bytes. So search for those, and visit only the entries
 * that lead down to a match.
 */
#include "types/dwarf_variables.h"

#include <dwarf.h>

#include "symbols/section.h"
#include "util/map.h"
#include "util/vec.h"

#define MAX_DEPTH 64

typedef u8 bytes16 __attribute__((__vector_size__(16), __aligned__(1), __may_alias__));
typedef u64 words2 __attribute__((__vector_size__(16)));

struct finder {
	struct dwarf_variable *variables;
	struct map numbers; /* by address */
	u32 missing;
};

static struct dwarf_variable *wanted(const struct finder *finder, u64 addr)
{
	const u32 number = map_get(&finder->numbers, addr, 0);

	return number && !finder->variables[number - 1].found ? &finder->variables[number - 1] :
								NULL;
}

static bool holds_wanted(const struct finder *finder, const u8 *bytes)
{
	u64 addr;

	memcpy(&addr, bytes, sizeof(addr));
	return wanted(finder, addr);
}

static bool address_of(Dwarf_Die *die, u64 *addr)
{
	Dwarf_Attribute location, indirect;
	Dwarf_Addr value;
	Dwarf_Op *ops;
	size_t len;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &len) || len != 1)
		return false;
	value = ops->number;
	if (ops->atom != DW_OP_addr &&
	    (ops->atom != DW_OP_addrx || dwarf_getlocation_attr(&location, ops, &indirect) ||
	     dwarf_formaddr(&indirect, &value)))
		return false;
	*addr = value;
	return true;
}

/* An empty variable has the address of the next one. */
static void consider(struct finder *finder, Dwarf_Die *die)
{
	struct dwarf_variable *variable;
	Dwarf_Attribute attribute;
	Dwarf_Word size;
	Dwarf_Die type;
	u64 addr;

	if (dwarf_tag(die) != DW_TAG_variable || !address_of(die, &addr))
		return;
	variable = wanted(finder, addr);
	if (!variable ||
	    !dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &type) ||
	    dwarf_aggregate_size(&type, &size) || !size || size > variable->size)
		return;
	variable->found = true;
	variable->die = *die;
	finder->missing--;
}

/* Considers the entry below @unit whose bytes include @match. */
static void descend(struct finder *finder, const Dwarf_Die *unit, const u8 *match)
{
	Dwarf_Die die = *unit, next;

	while (!dwarf_child(&die, &next) && (u8 *)next.addr <= match) {
		do
			die = next;
		while (!dwarf_siblingof(&die, &next) && (u8 *)next.addr <= match);
	}
	consider(finder, &die);
}

/* A location is the length of its expression, DW_OP_addr, and the address. */
static void search_unit(struct finder *finder, const Dwarf_Die *unit, const u8 *at, const u8 *end)
{
	const u8 length = 1 + sizeof(u64);

	for (; end - at > length; at++) {
		while (end - at > (ptrdiff_t)sizeof(bytes16) + length) {
			const words2 hits = (words2)((*(const bytes16 *)at == length) &
						     (*(const bytes16 *)(at + 1) == DW_OP_addr));

			if (hits[0] | hits[1])
				break;
			at += sizeof(bytes16);
		}
		if (at[0] == length && at[1] == DW_OP_addr && holds_wanted(finder, at + 2))
			descend(finder, unit, at);
	}
}

static void walk(struct finder *finder, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end && depth < MAX_DEPTH;
	     end = dwarf_siblingof(&die, &die)) {
		consider(finder, &die);
		walk(finder, &die, depth + 1);
	}
}

/* Clang keeps the addresses of a unit in a table, after its length and four more bytes. */
static bool table_has_wanted(const struct finder *finder, Dwarf_Die *unit, const Elf_Data *tables)
{
	Dwarf_Attribute attribute;
	Dwarf_Word base;
	u32 length;

	if (!tables || dwarf_formudata(dwarf_attr(unit, DW_AT_addr_base, &attribute), &base) ||
	    base < 8 || base > tables->d_size)
		return false;
	memcpy(&length, tables->d_buf + base - 8, sizeof(length));
	for (u64 at = base; at + sizeof(u64) <= min_t(u64, base - 4 + length, tables->d_size);
	     at += sizeof(u64))
		if (holds_wanted(finder, tables->d_buf + at))
			return true;
	return false;
}

void dwarf_find_variables(Dwarf *dwarf, struct dwarf_variable *variables, u32 count)
{
	const Elf_Data *entries = section_data(dwarf_getelf(dwarf), ".debug_info");
	const Elf_Data *tables = section_data(dwarf_getelf(dwarf), ".debug_addr");
	struct finder finder = { .variables = variables, .missing = count };
	Dwarf_Off next;
	size_t header;
	u8 address_size;

	for (u32 i = 0; i < count; i++)
		*map_slot(&finder.numbers, variables[i].addr, 0) = i + 1;

	for (Dwarf_Off offset = 0;
	     entries && finder.missing &&
	     !dwarf_nextcu(dwarf, offset, &next, &header, NULL, &address_size, NULL) &&
	     next > offset && next <= entries->d_size;
	     offset = next) {
		Dwarf_Die unit;

		if (!dwarf_offdie(dwarf, offset + header, &unit))
			continue;
		if (address_size != sizeof(u64) || table_has_wanted(&finder, &unit, tables))
			walk(&finder, &unit, 0);
		else
			search_unit(&finder, &unit, unit.addr,
				    unit.addr + (next - offset - header));
	}
	map_free(&finder.numbers);
}
