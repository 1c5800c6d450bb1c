// SPDX-License-Identifier: GPL-2.0
#include "top/listing.h"

#include "analysis/place.h"
#include "output/text.h"

#define MAX_ROWS 500

const char *const order_names[NR_ORDERS] = {
	[ORDER_CONTENTION] = "contention",
	[ORDER_WRITES] = "writes",
	[ORDER_LATENCY] = "latency",
	[ORDER_NAME] = "name",
};

static u64 name_identity(const char *name)
{
	u64 hash = 0;

	while (*name)
		hash = kc2c_hash(hash, *name++);
	return hash;
}

static bool finding_matches(const struct finding *finding, const char *filter)
{
	const struct profile *profile = finding->analysis->profile;

	if (strcasestr(finding->label, filter) ||
	    !strcmp(verdict_names[finding->judgement.verdict], filter))
		return true;
	vec_for_each(site, &finding->sites)
		if (strcasestr(profile_str(profile, site_field(profile, *site)->path), filter) ||
		    strcasestr(profile_str(profile, site_code(profile, *site)->symbol), filter))
			return true;
	return false;
}

static void add_finding(struct listing *listing, u32 rank, enum order order, const char *filter)
{
	struct finding finding;

	view_finding(&finding, listing->analysis, listing->view, rank);
	if (finding_matches(&finding, filter))
		*vec_push(&listing->rows) = (struct listing_row){
			.rank = rank,
			.identity = finding.line ? finding.addr : name_identity(finding.label),
			.weight = order == ORDER_WRITES ?
					  finding.counts.writes :
					  counts_latency(&finding.counts, LATENCY_CONTENDED),
			.name = xstrdup(finding.label),
		};
	finding_free(&finding);
}

static void add_reader(struct listing *listing, u32 rank, enum order order, const char *filter)
{
	const struct reader_function *reader = &listing->readers.rows.items[rank];
	char *name __free = code_name(listing->analysis->profile, reader->code);
	struct rivals rivals;

	if (!strcasestr(name, filter))
		return;
	rivals_init(&rivals, listing->analysis, reader);
	*vec_push(&listing->rows) = (struct listing_row){
		.rank = rank,
		.identity = name_identity(name),
		.weight = order == ORDER_WRITES ? rivals.writes : reader->cycles,
		.name = xstrdup(name),
	};
	rivals_free(&rivals);
}

static int by_weight(const void *left, const void *right)
{
	const struct listing_row *a = left, *b = right;

	return kc2c_cmp(b->weight, a->weight) ?: kc2c_cmp(a->rank, b->rank);
}

static int by_name(const void *left, const void *right)
{
	const struct listing_row *a = left, *b = right;

	return strcmp(a->name, b->name) ?: kc2c_cmp(a->rank, b->rank);
}

void listing_init(struct listing *listing, const struct analysis *analysis, enum view view,
		  enum order order, const char *filter)
{
	const bool by_function = view == VIEW_FUNCTION;
	u32 size;

	*listing = (struct listing){ .analysis = analysis, .view = view };
	if (by_function)
		readers_init(&listing->readers, analysis);
	size = by_function ? listing->readers.rows.len : view_size(analysis, view);
	for (u32 rank = 0; rank < size && listing->rows.len < MAX_ROWS; rank++)
		(by_function ? add_reader : add_finding)(listing, rank, order, filter);
	if (order != ORDER_CONTENTION)
		vec_sort(&listing->rows, order == ORDER_NAME ? by_name : by_weight);
}

void listing_free(struct listing *listing)
{
	vec_for_each(row, &listing->rows)
		free(row->name);
	vec_free(&listing->rows);
	readers_free(&listing->readers);
}

void listing_print(FILE *out, const struct listing *listing, const struct report_options *options)
{
	u32 *ranks __free = xcalloc(listing->rows.len, sizeof(*ranks));

	for (u32 i = 0; i < listing->rows.len; i++)
		ranks[i] = listing->rows.items[i].rank;
	if (listing->view == VIEW_FUNCTION)
		text_readers(out, listing->analysis, &listing->readers, ranks, listing->rows.len,
			     options, true);
	else
		text_ranking(out, listing->analysis, options, ranks, listing->rows.len);
}

void listing_print_row(FILE *out, const struct listing *listing, u32 row,
		       const struct report_options *options)
{
	const u32 rank = listing->rows.items[row].rank;
	struct finding finding;

	if (listing->view == VIEW_FUNCTION) {
		text_readers(out, listing->analysis, &listing->readers, &rank, 1, options, false);
		return;
	}
	view_finding(&finding, listing->analysis, listing->view, rank);
	text_finding(out, &finding, rank, options);
	finding_free(&finding);
}
