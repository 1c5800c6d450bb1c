// SPDX-License-Identifier: GPL-2.0
/* BTF records no alignment, so that is worked out here from sizes and holes. */
#include "types/export.h"

#define MAX_NATURAL_ALIGN 16U
#define MAX_ALIGN 4096U

static u32 export(struct profile *profile, struct ctype *type, int depth);

/* The largest power of two that divides @value, up to @limit. */
static u32 divisor_of(u64 value, u32 limit)
{
	return 1U << __ffs(value | limit);
}

/* The alignment that explains why what could start at @end starts at @start. */
static u32 explain_hole(u64 end, u64 start, u32 align, u32 line_size)
{
	if (start <= ALIGN(end, align))
		return align;
	/* Several may, and that of a cache line is the usual one. */
	if (ALIGN(end, line_size) == start)
		return line_size;
	for (u32 wider = 2 * align; wider <= MAX_ALIGN; wider *= 2)
		if (ALIGN(end, wider) == start)
			return wider;
	return align;
}

static void export_members(struct profile *profile, struct ctype *record, struct type *row,
			   int depth)
{
	const u32 line_size = profile->meta.line_size;
	VEC(struct member) members = {};
	u64 end = 0;

	vec_for_each(from, ctype_members(record)) {
		const u32 type = export(profile, from->type, depth + 1);
		const u64 start = from->bit_offset / 8;
		u32 align = max(from->align, profile->types.items[type].align ?: 1);

		/* In a packed struct a member is less aligned than its type. */
		align = divisor_of(record->size | (from->bit_size ? 0 : start), align);
		if (!from->bit_size)
			align = explain_hole(end, start, align, line_size);
		end = max(end, DIV_ROUND_UP(from->bit_offset +
						    (from->bit_size ?: from->type->size * 8ULL),
					    8));
		row->align = max(row->align, align);
		*vec_push(&members) = (struct member){
			.name = profile_add_str(profile, from->name),
			.type = type,
			.bit_offset = from->bit_offset,
			.bit_size = from->bit_size,
			.align = align,
		};
	}

	if (members.len)
		row->align = explain_hole(end, record->size, row->align, line_size);
	row->first_member = profile->members.len;
	row->nr_members = members.len;
	vec_for_each(member, &members)
		*vec_push(&profile->members) = *member;
	vec_free(&members);
}

static u32 export(struct profile *profile, struct ctype *type, int depth)
{
	struct type row = { .size = type->size, .align = 1 };
	u32 target;

	if (type->row || depth > CTYPE_MAX_DEPTH)
		return type->row;

	switch (type->kind) {
	case CTYPE_TYPEDEF:
		target = export(profile, type->target, depth + 1);
		row = profile->types.items[target];
		break;
	case CTYPE_ARRAY:
		row.kind = TYPE_ARRAY;
		row.element = export(profile, type->target, depth + 1);
		row.align = profile->types.items[row.element].align;
		break;
	case CTYPE_STRUCT:
	case CTYPE_UNION:
		row.kind = type->kind == CTYPE_STRUCT ? TYPE_STRUCT : TYPE_UNION;
		export_members(profile, type, &row, depth);
		break;
	default:
		row.align = type->size ? divisor_of(type->size, MAX_NATURAL_ALIGN) : 1;
	}

	row.name = profile_add_str(profile, type->name);
	row.align = max(row.align, type->align);
	type->row = profile->types.len;
	*vec_push(&profile->types) = row;
	return type->row;
}

u32 export_type(struct profile *profile, struct ctype *type)
{
	return export(profile, type, 0);
}
