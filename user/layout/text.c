// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "analysis/place.h"
#include "layout/print.h"
#include "output/table.h"
#include "util/stream.h"

#define FUNCTIONS_WIDTH 48
#define MAX_CLASHES 8
#define MAX_PAIRINGS 16
#define MAX_INDENT 8 /* levels of anonymous members */
#define MAX_ROWS 16384
#define MAX_SPOTS 16 /* in one member */

struct printer {
	FILE *out;
	const struct layout *layout;
	const struct profile *profile;
	struct grid grid;
	u32 nr_rows;
	u64 end; /* of what has been listed */
	u64 line; /* the last whose start has been marked */
	u32 shift;
};

__printf(3, 4) static void say(const struct printer *printer, const char *lead, const char *fmt,
			       ...)
{
	char *text __free = NULL;
	va_list args;
	size_t size;
	FILE *out = xmemstream(&text, &size);

	va_start(args, fmt);
	vfprintf(out, fmt, args);
	va_end(args);
	fclose(out);
	print_wrapped(printer->out, lead, text, TEXT_WIDTH);
}

static void start_listing(struct printer *printer, u32 shift, bool proposed)
{
	struct grid *grid = &printer->grid;

	grid_column(grid, "offset", COLUMN_NUMBER);
	grid_column(grid, "size", COLUMN_NUMBER);
	if (proposed) {
		grid_column(grid, "was at", COLUMN_NUMBER);
		grid_column(grid, "use", COLUMN_LEFT);
	} else {
		grid_column(grid, printer->layout->analysis->summary.unit, COLUMN_NUMBER);
		grid_column(grid, "loads", COLUMN_NUMBER);
		grid_column(grid, "writes", COLUMN_NUMBER);
	}
	grid_column(grid, "member", COLUMN_NAME);
	printer->end = 0;
	printer->line = 0;
	printer->shift = shift;
}

/* Takes over @text, which goes in the last column. */
static void end_row(struct printer *printer, char *text)
{
	grid_skip(&printer->grid, 1);
	grid_take(&printer->grid, text);
	printer->nr_rows++;
}

/* Marks the hole and the line boundary, if any, that come before @offset. */
static void advance(struct printer *printer, u64 offset)
{
	const u32 line_size = printer->layout->analysis->line_size;
	const u64 line = (offset + printer->shift) / line_size;
	const u64 boundary = line * line_size - printer->shift;

	if (offset > printer->end)
		end_row(printer, xasprintf("/* %llu-byte hole */", offset - printer->end));
	printer->end = max(printer->end, offset);
	if (line > printer->line)
		end_row(printer, xasprintf("/* --- line %llu at %llu --- */", line, boundary));
	printer->line = max(printer->line, line);
}

/* "char name[8];", where the name of the type is "char[8]". */
static char *declaration(const struct profile *profile, const struct member *member, int indent)
{
	const char *type = profile_str(profile, profile->types.items[member->type].name);
	const int len = strcspn(type, "[");

	return xasprintf("%*s%.*s%s%s%s%s%.0u;", 2 * indent, "", len, type,
			 len && type[len - 1] != '*' && member->name ? " " : "",
			 profile_str(profile, member->name), type + len,
			 member->bit_size ? ":" : "", member->bit_size);
}

static void put_place(struct printer *printer, const struct member *member, u32 base)
{
	const u32 offset = base + member->bit_offset / 8;

	if (member->bit_size)
		grid_cell(&printer->grid, "%u:%u", offset, member->bit_offset % 8);
	else
		grid_cell(&printer->grid, "%u", offset);
	grid_cell(&printer->grid, "%u", printer->profile->types.items[member->type].size);
}

static void put_counts(struct printer *printer, const struct heat *heat)
{
	grid_nonzero(&printer->grid, heat->counts.contended);
	grid_nonzero(&printer->grid, heat->counts.of[KC2C_LOAD]);
	grid_nonzero(&printer->grid, heat->counts.writes);
}

/* As many as fit in a row, and at least one. */
static void list_functions(struct printer *printer, const struct heat *heat, bool writers)
{
	struct tallies tallies = heat_functions(printer->layout, heat, writers);
	char *text = NULL;
	size_t size;
	FILE *out;
	int len;

	if (!tallies.len)
		return;
	out = xmemstream(&text, &size);
	len = fprintf(out, "    %s by", writers ? "written" : "read");
	for (u32 i = 0; i < tallies.len; i++) {
		char *name __free = code_name(printer->profile, tallies.items[i].site->code);

		if (i && len + strlen(name) > FUNCTIONS_WIDTH) {
			fprintf(out, " and %u more", tallies.len - i);
			break;
		}
		len += fprintf(out, "%s %s", i ? "," : "", name);
	}
	fclose(out);
	end_row(printer, text);
	vec_free(&tallies);
}

static void list_users(struct printer *printer, const struct heat *heat)
{
	list_functions(printer, heat, false);
	list_functions(printer, heat, true);
}

static bool is_anonymous(const struct printer *printer, const struct member *member)
{
	return !member->name && printer->profile->types.items[member->type].nr_members;
}

static void list_inner(struct printer *printer, const struct member *outer, u32 base, int indent)
{
	const struct profile *profile = printer->profile;
	const struct type *type = &profile->types.items[outer->type];

	base += outer->bit_offset / 8;
	for (u32 i = 0; i < type->nr_members && indent < MAX_INDENT && printer->nr_rows < MAX_ROWS;
	     i++) {
		const struct member *member = &profile->members.items[type->first_member + i];

		put_place(printer, member, base);
		end_row(printer, declaration(profile, member, indent));
		if (is_anonymous(printer, member))
			list_inner(printer, member, base, indent + 1);
	}
}

/* Who used a member, or each part of it that was accessed. */
static void list_spots(struct printer *printer, const struct piece *piece)
{
	const struct layout *layout = printer->layout;
	const char *name = profile_str(printer->profile, piece->members->name);
	u32 shown = 0, hidden = 0;

	vec_for_each(spot, &layout->spots) {
		const u64 contended = spot->heat.counts.contended;

		if (&layout->pieces.items[spot->piece] != piece)
			continue;
		if (shown++ >= MAX_SPOTS && contended * MAX_SPOTS <= piece->heat.counts.contended) {
			hidden++;
			continue;
		}
		if (strcmp(spot->path, name) != 0) {
			advance(printer, min_t(u64, spot->extent.offset, printer->end));
			grid_cell(&printer->grid, "%u", spot->extent.offset);
			grid_nonzero(&printer->grid, spot->extent.size);
			put_counts(printer, &spot->heat);
			end_row(printer, xasprintf("  > %s", spot->path));
		}
		list_users(printer, &spot->heat);
	}
	if (hidden)
		end_row(printer, xasprintf("  > and %u more", hidden));
}

static void list_piece(struct printer *printer, const struct piece *piece)
{
	for (u32 i = 0; i < piece->nr_members; i++) {
		const struct member *member = &piece->members[i];

		put_place(printer, member, piece->base);
		if (!i)
			put_counts(printer, &piece->heat);
		end_row(printer, declaration(printer->profile, member, 0));
		if (is_anonymous(printer, member))
			list_inner(printer, member, piece->base, 1);
	}
	list_spots(printer, piece);
}

static void list_present(struct printer *printer)
{
	const struct layout *layout = printer->layout;

	start_listing(printer, layout->shift, false);
	vec_for_each(piece, &layout->pieces) {
		advance(printer, piece->offset);
		printer->end = max_t(u64, printer->end, (u64)piece->offset + piece->size);
		list_piece(printer, piece);
	}
	if (layout->type->size > printer->end)
		end_row(printer,
			xasprintf("/* %llu-byte padding */", layout->type->size - printer->end));
	grid_flush(&printer->grid, printer->out, 0, TEXT_WIDTH);
}

static const char *use_of(const struct layout *layout, const struct piece *piece)
{
	if (heat_is_written(layout, &piece->heat))
		return "written";
	return piece->heat.counts.writes  ? "rarely written" :
	       piece->heat.counts.samples ? "read" :
					    "not seen";
}

static bool was_changed(const struct proposal *proposal, u32 piece)
{
	vec_for_each(change, &proposal->changes)
		if (change->piece == piece ||
		    (change->kind == CHANGE_SWAP && change->other == piece))
			return true;
	return false;
}

/* The changed pieces, those in use on their new lines, and those that they were parted from. */
static bool is_of_interest(const struct layout *layout, const struct proposal *proposal, u32 piece)
{
	const u32 line_size = layout->analysis->line_size, *offsets = proposal->result.offsets;
	const struct spot *spots = layout->spots.items;

	if (was_changed(proposal, piece))
		return true;
	for (u32 i = 0; i < min_t(u32, layout->clashes.len, MAX_CLASHES); i++)
		if (spots[layout->clashes.items[i].writer].piece == piece ||
		    spots[layout->clashes.items[i].victim].piece == piece)
			return true;
	vec_for_each(change, &proposal->changes)
		if (change->piece != NO_PIECE && layout->pieces.items[piece].heat.counts.samples &&
		    offsets[change->piece] / line_size == offsets[piece] / line_size)
			return true;
	return false;
}

static void list_proposed(struct printer *printer, const struct proposal *proposal)
{
	const struct layout *layout = printer->layout;
	const struct arrangement *result = &proposal->result;
	bool skipping = false;

	start_listing(printer, result->aligned ? 0 : layout->shift, true);
	for (const struct slot *slot = result->slots; slot < result->slots + layout->pieces.len;
	     slot++) {
		const struct piece *piece = &layout->pieces.items[slot->piece];
		const u32 offset = result->offsets[slot->piece];
		const bool shown = is_of_interest(layout, proposal, slot->piece);

		if (shown) {
			if (skipping)
				printer->end = offset;
			advance(printer, offset);
			grid_cell(&printer->grid, "%u", offset);
			grid_cell(&printer->grid, "%u", piece->size);
			grid_take(&printer->grid,
				  offset == piece->offset ? NULL : xasprintf("%u", piece->offset));
			grid_cell(&printer->grid, "%s", use_of(layout, piece));
			end_row(printer, piece_name(layout, piece));
		} else if (!skipping) {
			advance(printer, offset);
			end_row(printer, xstrdup("..."));
		}
		skipping = !shown;
		printer->end = (u64)offset + piece->size;
	}
	grid_flush(&printer->grid, printer->out, 0, TEXT_WIDTH);
}

static void print_head(const struct printer *printer)
{
	const struct layout *layout = printer->layout;
	const struct analysis *analysis = layout->analysis;
	const u64 contended = layout->counts.contended;

	say(printer, "", "%s: %s bytes, %s instance%s%s, %s %s (%.1f%% of all%s)",
	    profile_str(printer->profile, layout->type->name), grouped(layout->type->size),
	    grouped(layout->nr_instances), layout->nr_instances == 1 ? "" : "s",
	    layout->inferred ? " (likely)" : "", grouped(contended), analysis->summary.unit,
	    analysis_share(analysis, contended),
	    printer->profile->meta.flags & PROFILE_SIMULATED ? "; simulated" : "");
	if (layout->align < analysis->line_size)
		say(printer, "",
		    "Instances are %u-byte aligned, so lines may fall in %u ways. One is shown.",
		    layout->align, analysis->line_size / layout->align);
	else if (layout->shift)
		say(printer, "", "The hottest instance starts %u bytes into a line.",
		    layout->shift);
	fputc('\n', printer->out);
}

static void print_clashes(struct printer *printer)
{
	const struct layout *layout = printer->layout;
	const u64 *split = layout->split;
	const u64 total = split[SHARING_FALSE] + split[SHARING_TRUE] + split[SHARING_LOCK] +
			  split[SHARING_UNKNOWN];
	struct grid *grid = &printer->grid;

	if (total)
		fprintf(printer->out,
			"\nSharing: %.0f%% false, %.0f%% lock beside data, %.0f%% true, %.0f%% unknown.\n",
			percent(split[SHARING_FALSE], total), percent(split[SHARING_LOCK], total),
			percent(split[SHARING_TRUE], total),
			percent(split[SHARING_UNKNOWN], total));
	if (!layout->clashes.len)
		return;

	grid_column(grid, layout->analysis->summary.unit, COLUMN_NUMBER);
	grid_column(grid, "writes to", COLUMN_NAME);
	grid_column(grid, "evict", COLUMN_NAME);
	grid_column(grid, "on one line in", COLUMN_NAME | COLUMN_OPTIONAL);
	for (u32 i = 0; i < min_t(u32, layout->clashes.len, MAX_CLASHES); i++) {
		const struct clash *clash = &layout->clashes.items[i];
		const struct placements placements = spots_together(layout, NULL, clash->writer,
								    clash->victim);

		grid_count(grid, clash->count);
		grid_cell(grid, "%s", layout->spots.items[clash->writer].path);
		grid_cell(grid, "%s", layout->spots.items[clash->victim].path);
		grid_take(grid, placements.total > 1 ?
					xasprintf("%u of %u placements", placements.shared,
						  placements.total) :
					NULL);
	}
	grid_flush(grid, printer->out, 2, TEXT_WIDTH);
}

static bool read_alike(const struct pairing *a, const struct pairing *b)
{
	return a->writer == b->writer && a->after.shared == b->after.shared;
}

/* One sentence for the pairings from @first on that read alike. Returns the next one. */
static u32 print_pairing(const struct printer *printer, const struct pairing *pairings, u32 first,
			 u32 end)
{
	const struct spot *spots = printer->layout->spots.items;
	const struct pairing *pairing = &pairings[first];
	char *others __free = NULL;
	u32 next = first;
	size_t size;
	FILE *out = xmemstream(&others, &size);

	for (; next < end && read_alike(pairing, &pairings[next]); next++)
		fprintf(out, "%s%s", next > first ? ", " : "", spots[pairings[next].victim].path);
	if (pairing->after.total > 1)
		fprintf(out, " in %u of %u placements", pairing->after.shared,
			pairing->after.total);
	fclose(out);
	say(printer, "Warning: ", "%s, which is written, would now share a line with %s.",
	    spots[pairing->writer].path, others);
	return next;
}

static void print_pairings(const struct printer *printer, const struct proposal *proposal)
{
	const u32 shown = min_t(u32, proposal->pairings.len, MAX_PAIRINGS);

	for (u32 i = 0; i < shown;)
		i = print_pairing(printer, proposal->pairings.items, i, shown);
	if (shown < proposal->pairings.len)
		say(printer, "Warning: ", "these are %u of %u new pairings; --json lists all.",
		    shown, proposal->pairings.len);
	say(printer, "", "%sMembers that this workload did not touch may be hot in another.",
	    proposal->pairings.len ? "" : "No new pairing of members that were seen in use. ");
}

static void print_proposal(struct printer *printer, const struct proposal *proposal)
{
	const struct layout *layout = printer->layout;
	const u64 removed = proposal->seen - min(proposal->seen, proposal->remaining);

	fputs(proposal->changes.len > 1 ? "\nProposal, in this order:\n" : "\nProposal:\n",
	      printer->out);
	vec_for_each(change, &proposal->changes) {
		char *text __free = change_describe(layout, change);

		say(printer, "  - ", "%s", text);
	}
	fputc('\n', printer->out);
	list_proposed(printer, proposal);
	fputc('\n', printer->out);

	if (proposal->result.size == layout->type->size)
		say(printer, "", "The size stays %s bytes.", grouped(layout->type->size));
	else
		say(printer, "", "The size goes from %s to %s bytes.", grouped(layout->type->size),
		    grouped(proposal->result.size));
	say(printer, "",
	    "Estimate: %s of the %s %s on this struct (%.0f%%) came from fields that it parts.",
	    grouped(removed), grouped(layout->counts.contended), layout->analysis->summary.unit,
	    percent(removed, layout->counts.contended));
	print_pairings(printer, proposal);
}

static void print_no_proposal(const struct printer *printer, const struct proposal *proposal)
{
	const struct layout *layout = printer->layout;
	const u64 contended = layout->counts.contended;
	const char *why = "no order of its members is clearly better";

	if (!contended)
		why = "no contention was seen on it";
	else if (layout->split[SHARING_UNKNOWN] > contended / 2)
		why = "too little is known of who writes to it";
	else if (!sharing_matters(proposal->seen, contended))
		why = layout->split[SHARING_TRUE] ?
			      "the sharing is true, and no layout removes that" :
			      "there are too few samples";
	fputc('\n', printer->out);
	say(printer, "", "No proposal: %s.", why);
}

static void print_inside(const struct printer *printer, const struct proposal *proposal)
{
	const struct layout *layout = printer->layout;
	const struct piece *piece = &layout->pieces.items[proposal->inside_piece];
	const struct type *type = &printer->profile->types.items[piece->members->type];
	char *name __free = piece_name(layout, piece);
	const char *inner = profile_str(printer->profile, type->name);
	const bool has_layout = type->kind == TYPE_STRUCT && !strchr(inner, '{');

	say(printer, "", "%s %s of false sharing lie within single members, most in %s%s%s%s",
	    grouped(proposal->inside), layout->analysis->summary.unit, name,
	    has_layout ? ": see the layout of " : "", has_layout ? inner : "", ".");
}

void layout_print_text(FILE *out, const struct layout *layout, const struct proposal *proposal)
{
	struct printer printer = { .out = out,
				   .layout = layout,
				   .profile = layout->analysis->profile };

	print_head(&printer);
	list_present(&printer);
	print_clashes(&printer);
	if (proposal->changes.len)
		print_proposal(&printer, proposal);
	else
		print_no_proposal(&printer, proposal);
	if (sharing_matters(proposal->inside, layout->counts.contended))
		print_inside(&printer, proposal);
}
