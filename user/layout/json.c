// SPDX-License-Identifier: GPL-2.0
#include "analysis/place.h"
#include "layout/print.h"
#include "output/json.h"

static void put_functions(struct writer *writer, const struct layout *layout,
			  const struct heat *heat, bool writers)
{
	struct tallies tallies = heat_functions(layout, heat, writers);

	put_open(writer, writers ? "writers" : "readers", '[');
	vec_for_each(tally, &tallies)
		put_taken(writer, NULL, code_name(layout->analysis->profile, tally->site->code));
	put_close(writer, ']');
	vec_free(&tallies);
}

static void put_heat(struct writer *writer, const struct layout *layout, const struct heat *heat)
{
	json_counts(writer, &heat->counts);
	put_functions(writer, layout, heat, false);
	put_functions(writer, layout, heat, true);
}

static void put_fields(struct writer *writer, const struct layout *layout,
		       const struct piece *piece)
{
	put_open(writer, "fields", '[');
	vec_for_each(spot, &layout->spots) {
		if (&layout->pieces.items[spot->piece] != piece)
			continue;
		put_open(writer, NULL, '{');
		put_string(writer, "field", spot->path);
		put_u64(writer, "offset", spot->extent.offset);
		put_known(writer, "size", spot->extent.size, spot->extent.size);
		put_heat(writer, layout, &spot->heat);
		put_close(writer, '}');
	}
	put_close(writer, ']');
}

static void put_members(struct writer *writer, const struct layout *layout)
{
	const struct profile *profile = layout->analysis->profile;

	put_open(writer, "members", '[');
	vec_for_each(piece, &layout->pieces) {
		for (const struct member *member = piece->members;
		     member < piece->members + piece->nr_members; member++) {
			const struct type *type = &profile->types.items[member->type];

			put_open(writer, NULL, '{');
			put_string(writer, "name", profile_str(profile, member->name));
			put_string(writer, "type", profile_str(profile, type->name));
			put_u64(writer, "offset", piece->base + member->bit_offset / 8);
			put_u64(writer, "size", type->size);
			put_known(writer, "bit_offset", member->bit_offset % 8, member->bit_size);
			put_known(writer, "bit_size", member->bit_size, member->bit_size);
			put_heat(writer, layout,
				 member == piece->members ? &piece->heat : &(struct heat){});
			put_fields(writer, layout, member == piece->members ? piece : NULL);
			put_close(writer, '}');
		}
	}
	put_close(writer, ']');
}

static void put_sharing(struct writer *writer, const struct layout *layout)
{
	json_split(writer, layout->split);
	put_open(writer, "pairs", '[');
	vec_for_each(clash, &layout->clashes) {
		put_open(writer, NULL, '{');
		put_string(writer, "kind", sharing_name(clash->kind));
		put_string(writer, "writer", layout->spots.items[clash->writer].path);
		put_string(writer, "victim", layout->spots.items[clash->victim].path);
		put_u64(writer, "count", clash->count);
		json_placements(writer, "placements",
				spots_together(layout, NULL, clash->writer, clash->victim));
		put_close(writer, '}');
	}
	put_close(writer, ']');
}

static void put_order(struct writer *writer, const struct layout *layout,
		      const struct arrangement *result)
{
	put_open(writer, "members", '[');
	for (const struct slot *slot = result->slots; slot < result->slots + layout->pieces.len;
	     slot++) {
		const struct piece *piece = &layout->pieces.items[slot->piece];

		put_open(writer, NULL, '{');
		put_taken(writer, "name", piece_name(layout, piece));
		put_u64(writer, "offset", result->offsets[slot->piece]);
		put_u64(writer, "size", piece->size);
		put_u64(writer, "old_offset", piece->offset);
		put_bool(writer, "starts_line", slot->starts_line);
		put_bool(writer, "padded", slot->padded);
		put_close(writer, '}');
	}
	put_close(writer, ']');
}

static void put_proposal(struct writer *writer, const struct layout *layout,
			 const struct proposal *proposal)
{
	put_open(writer, "proposal", '{');
	put_open(writer, "changes", '[');
	vec_for_each(change, &proposal->changes)
		put_taken(writer, NULL, change_describe(layout, change));
	put_close(writer, ']');
	put_u64(writer, "size", proposal->result.size);
	put_u64(writer, "false_sharing", proposal->seen);
	put_u64(writer, "remaining", proposal->remaining);
	put_order(writer, layout, &proposal->result);

	put_open(writer, "new_pairings", '[');
	vec_for_each(pairing, &proposal->pairings) {
		put_open(writer, NULL, '{');
		put_string(writer, "writer", layout->spots.items[pairing->writer].path);
		put_string(writer, "victim", layout->spots.items[pairing->victim].path);
		json_placements(writer, "before", pairing->before);
		json_placements(writer, "after", pairing->after);
		put_close(writer, '}');
	}
	put_close(writer, ']');
	put_close(writer, '}');
}

void layout_print_json(FILE *out, const struct layout *layout, const struct proposal *proposal)
{
	const struct profile *profile = layout->analysis->profile;
	struct writer writer = { .out = out };

	put_open(&writer, NULL, '{');
	put_u64(&writer, "format", JSON_FORMAT);
	put_bool(&writer, "measured", profile->meta.flags & PROFILE_MEASURED);
	put_bool(&writer, "simulated", profile->meta.flags & PROFILE_SIMULATED);
	put_string(&writer, "type", profile_str(profile, layout->type->name));
	put_bool(&writer, "type_inferred", layout->inferred);
	put_u64(&writer, "size", layout->type->size);
	put_u64(&writer, "line_size", layout->analysis->line_size);
	put_u64(&writer, "align", layout->align);
	put_u64(&writer, "shift", layout->shift);
	put_u64(&writer, "instances", layout->nr_instances);
	json_counts(&writer, &layout->counts);
	put_members(&writer, layout);
	put_sharing(&writer, layout);
	if (proposal->changes.len)
		put_proposal(&writer, layout, proposal);
	else
		put_null(&writer, "proposal");
	put_close(&writer, '}');
}
