// SPDX-License-Identifier: GPL-2.0
#include "analysis/advice.h"

#include "analysis/place.h"
#include "util/stream.h"
#include "util/text.h"

#define MAX_FIELDS 3
#define MAX_FUNCTIONS 2
/* What is this many times smaller than the whole, or than the hottest, goes unmentioned. */
#define NEGLIGIBLE 32

const char *const remedy_keys[NR_REMEDIES] = {
	[REMEDY_OWN_LINE] = "own_line",
	[REMEDY_REORDER] = "reorder",
	[REMEDY_TEST_FIRST] = "test_before_write",
	[REMEDY_PER_CPU] = "per_cpu",
};

/* Each write builds on the last one, so testing first would save none of them. */
static bool is_counter_like(const struct profile *profile, const struct pair *pair)
{
	if (pair->flags & (PAIR_WRITER_ATOMIC | PAIR_WRITER_LOCK))
		return true;
	return (pair->flags & PAIR_MANY_WRITERS) &&
	       code_function_key(profile, pair->writer->code) ==
		       code_function_key(profile, pair->victim->code);
}

enum remedy pair_remedy(const struct finding *finding, const struct pair *pair)
{
	const struct profile *profile = finding->analysis->profile;

	switch (pair->kind) {
	case SHARING_FALSE:
		/* Reordering needs another line of the same object to move to. */
		if ((pair->flags & (PAIR_SAME_OBJECT | PAIR_VICTIM_WRITTEN)) == PAIR_SAME_OBJECT &&
		    site_field(profile, pair->victim)->path !=
			    site_field(profile, pair->writer)->path &&
		    site_object(profile, pair->victim)->size > finding->analysis->line_size)
			return REMEDY_REORDER;
		return REMEDY_OWN_LINE;
	case SHARING_LOCK:
		return REMEDY_OWN_LINE;
	case SHARING_TRUE:
		return is_counter_like(profile, pair) ? REMEDY_PER_CPU : REMEDY_TEST_FIRST;
	default:
		return REMEDY_NONE;
	}
}

struct placements count_placements(u32 align, u32 line_size, struct extent a, struct extent b)
{
	const struct extent low = a.offset <= b.offset ? a : b;
	const u64 last = (u64)low.offset + max(low.size, 1U) - 1;
	const u64 next = max(a.offset, b.offset);
	struct placements placements = {};

	for (u64 start = 0; start < line_size; start += align ?: line_size) {
		placements.total++;
		placements.shared += (start + last) / line_size >= (start + next) / line_size;
	}
	return placements;
}

static struct extent extent_of(const struct profile *profile, const struct site *site)
{
	return (struct extent){ site->object_offset, site_width(profile, site) };
}

struct placements pair_placements(const struct finding *finding, const struct pair *pair)
{
	const struct profile *profile = finding->analysis->profile;
	const u32 align = site_object(profile, pair->victim)->align;
	const u32 line_size = finding->analysis->line_size;

	if (!pair->writer || pair->kind == SHARING_TRUE || !(pair->flags & PAIR_SAME_OBJECT) ||
	    !align || align >= line_size)
		return (struct placements){};
	return count_placements(align, line_size, extent_of(profile, pair->writer),
				extent_of(profile, pair->victim));
}

/* The first word of a variable with no known layout, when other words of it are in use. */
static bool is_first_of_many(const struct finding *finding, const struct site *end)
{
	if (end->object_offset ||
	    !(site_field(finding->analysis->profile, end)->flags & FIELD_UNTYPED))
		return false;
	vec_for_each(cell, &finding->cells)
		if (cell->group.top->object == end->object &&
		    cell->group.top->object_offset >= sizeof(u64))
			return true;
	return false;
}

char *pair_end_name(const struct finding *finding, const struct site *end)
{
	const struct profile *profile = finding->analysis->profile;
	const struct site *top = finding->all.top;
	const bool alone = finding->line ?
				   finding->objects.len == 1 :
				   site_type_key(profile, end) == site_type_key(profile, top);
	const bool named = site_field(profile, end)->path;

	if (finding->line && !named)
		return xasprintf("offset %u", finding_offset(finding, end));
	if (named && is_first_of_many(finding, end))
		return xasprintf("%s+0x0", profile_str(profile, site_field(profile, end)->path));
	return alone && named ? place_name(profile, end) : place_full_name(profile, end);
}

/* Some fields, hottest first. */
struct ends {
	const struct site *items[MAX_FIELDS];
	u32 len;
	bool more;
};

static bool has_end(const struct finding *finding, const struct ends *ends, const struct site *end)
{
	for (u32 i = 0; i < ends->len; i++)
		if (!place_cmp(finding->analysis->profile, ends->items[i], end) &&
		    finding_offset(finding, ends->items[i]) == finding_offset(finding, end))
			return true;
	return false;
}

static void add_end(const struct finding *finding, struct ends *ends, const struct site *end)
{
	if (has_end(finding, ends, end))
		return;
	if (ends->len < MAX_FIELDS)
		ends->items[ends->len++] = end;
	else
		ends->more = true;
}

static char *end_functions(const struct finding *finding, const struct site *end, bool writers,
			   u32 limit)
{
	const struct cell *cell = finding_cell(finding, end);

	if (cell && (writers ? cell->group.counts.writes : cell->group.counts.contended))
		return group_functions(finding->analysis, &cell->group, writers, limit);
	return code_name(finding->analysis->profile, end->code);
}

/* "f_path, f_op (vfs_read) and f_mode (fdget)" */
static void print_ends(FILE *out, const struct finding *finding, const struct ends *ends,
		       bool writers)
{
	const u32 limit = ends->len == 1 ? MAX_FUNCTIONS : 1;

	for (u32 i = 0; i < ends->len; i++) {
		const bool last = i + 1 == ends->len;
		char *name __free = pair_end_name(finding, ends->items[i]);
		char *functions __free = end_functions(finding, ends->items[i], writers, limit);
		char *next __free =
			last ? NULL : end_functions(finding, ends->items[i + 1], writers, limit);

		if (i)
			fputs(last && !ends->more ? " and " : ", ", out);
		fputs(name, out);
		if (last || strcmp(functions, next))
			fprintf(out, " (%s)", functions);
	}
	if (ends->more)
		fputs(" and more", out);
}

/* The pairs of one kind that are worth a mention. */
struct story {
	const struct pair *top;
	struct ends writers;
	struct ends victims;
	bool has_reader; /* a victim that is not written itself */
};

static struct story story_of(const struct finding *finding, enum sharing kind)
{
	struct story story = {};

	vec_for_each(pair, &finding->pairs) {
		if (pair->kind != kind)
			continue;
		if (!story.top)
			story.top = pair;
		else if (pair->count < story.top->count / NEGLIGIBLE)
			break;
		add_end(finding, &story.writers, pair->writer);
		add_end(finding, &story.victims, pair->victim);
		story.has_reader |= !(pair->flags & PAIR_VICTIM_WRITTEN);
	}
	return story;
}

static void print_placements(FILE *out, const struct finding *finding, const struct pair *pair)
{
	const struct placements placements = pair_placements(finding, pair);
	char *writer __free = pair_end_name(finding, pair->writer);
	char *victim __free = pair_end_name(finding, pair->victim);

	if (placements.total)
		fprintf(out, " %s and %s share a line in %u of the %u placements of this type.",
			writer, victim, placements.shared, placements.total);
}

static void tell_false(FILE *out, const struct finding *finding, const struct story *story)
{
	const struct pair *top = story->top;
	const bool mutual = !story->has_reader && story->victims.len > 1;
	char *writer __free = pair_end_name(finding, top->writer);
	struct ends writers = story->writers;

	for (u32 i = 0; mutual && i < story->victims.len; i++)
		add_end(finding, &writers, story->victims.items[i]);
	fputs("writes to ", out);
	print_ends(out, finding, &writers, true);
	fputs(" evict ", out);
	if (mutual)
		fputs("each other", out);
	else
		print_ends(out, finding, &story->victims, false);
	if (pair_remedy(finding, top) == REMEDY_REORDER)
		fprintf(out, ". Reorder: move %s away from the read-mostly fields.", writer);
	else if (top->flags & PAIR_VICTIM_WRITTEN)
		fputs(". Give each a cache line of its own.", out);
	else
		fprintf(out, ". Give %s a cache line of its own.", writer);
	print_placements(out, finding, top);
}

static void tell_true(FILE *out, const struct finding *finding, const struct story *story)
{
	const struct pair *top = story->top;
	char *writers __free = end_functions(finding, top->writer, true, MAX_FUNCTIONS);
	char *sufferers __free = end_functions(finding, top->victim, false, MAX_FUNCTIONS);

	fputs("writes to ", out);
	print_ends(out, finding, &story->writers, true);
	fputs(" are needed by other CPUs", out);
	/* Where a counter's writers are its only readers, they have just been named. */
	if (!(top->victim->kind & KC2C_KIND(KC2C_LOCKED)) && strcmp(sufferers, writers))
		fprintf(out, " (%s)", sufferers);
	fputs(". No layout removes this: ", out);
	if (top->flags & PAIR_WRITER_LOCK)
		fputs("take the lock less often, by batching per CPU.", out);
	else if (pair_remedy(finding, top) == REMEDY_PER_CPU)
		fputs("write less often, by batching per CPU.", out);
	else
		fputs("write less often, or test before writing.", out);
}

struct lock_story {
	struct ends locks;
	struct ends held; /* data that the holder writes */
	struct ends beside; /* data that is only read, or is atomic and so needs no lock */
	u64 holder;
	u64 waiters;
	u64 bystanders;
};

static void add_to_lock_story(const struct finding *finding, struct lock_story *story,
			      const struct pair *pair)
{
	const bool waiter = pair->flags & PAIR_VICTIM_LOCK;
	const u32 use = pair->flags & (PAIR_VICTIM_WRITTEN | PAIR_VICTIM_ATOMIC);
	const bool held = waiter ? !(pair->flags & PAIR_WRITER_ATOMIC) : use == PAIR_VICTIM_WRITTEN;

	add_end(finding, &story->locks, waiter ? pair->victim : pair->writer);
	add_end(finding, held ? &story->held : &story->beside,
		waiter ? pair->writer : pair->victim);
	if (!held)
		story->bystanders += pair->count;
	else if (waiter)
		story->waiters += pair->count;
	else
		story->holder += pair->count;
}

static void tell_lock(FILE *out, const struct finding *finding, const struct pair *top)
{
	const char *unit = finding->analysis->summary.unit;
	char *lock __free = pair_end_name(finding, top->flags & PAIR_VICTIM_LOCK ? top->victim :
										   top->writer);
	struct lock_story story = {};

	vec_for_each(pair, &finding->pairs)
		if (pair->kind == SHARING_LOCK)
			add_to_lock_story(finding, &story, pair);
	if (story.holder + story.waiters < story.bystanders / NEGLIGIBLE)
		story.held.len = 0;
	if (story.bystanders < (story.holder + story.waiters) / NEGLIGIBLE)
		story.beside.len = 0;

	fputs("waiters on ", out);
	print_ends(out, finding, &story.locks, false);
	fputs(" take the line from ", out);
	if (story.held.len) {
		fputs("the holder, which writes ", out);
		print_ends(out, finding, &story.held, true);
		fprintf(out, " (%s %s for the holder, %s for waiters)%s", grouped(story.holder),
			unit, grouped(story.waiters), story.beside.len ? ", and from " : "");
	}
	if (story.beside.len) {
		fputs("users of ", out);
		print_ends(out, finding, &story.beside, false);
		fprintf(out, " (%s %s)", grouped(story.bystanders), unit);
	}
	fprintf(out, ". Give %s a cache line of its own.", lock);
	print_placements(out, finding, top);
}

static char *tell(const struct finding *finding, enum sharing kind)
{
	const struct story story = kind == SHARING_UNKNOWN ? (struct story){} :
							     story_of(finding, kind);
	char *text = NULL;
	size_t size;
	FILE *out;

	if (!story.top)
		return xasprintf("%s.", doubt_names[finding->judgement.doubt].words);
	out = xmemstream(&text, &size);
	if (kind == SHARING_FALSE)
		tell_false(out, finding, &story);
	else if (kind == SHARING_TRUE)
		tell_true(out, finding, &story);
	else
		tell_lock(out, finding, story.top);
	fclose(out);
	return text;
}

static bool worth_telling(const struct finding *finding, enum sharing kind)
{
	const struct judgement *judgement = &finding->judgement;
	const u64 count = judgement->split[kind];

	if ((int)kind == (int)judgement->verdict)
		return count || kind == SHARING_UNKNOWN;
	/* Of a line in doubt, only atomic writes are beyond it. */
	if (judgement->verdict == VERDICT_UNKNOWN && judgement->doubt != DOUBT_NO_STORES)
		return false;
	if (judgement->verdict == VERDICT_MIXED && kind != SHARING_UNKNOWN)
		return count > finding->counts.contended / NEGLIGIBLE;
	return sharing_matters(count, finding->counts.contended);
}

struct advices finding_advise(const struct finding *finding)
{
	static const enum sharing order[] = { SHARING_LOCK, SHARING_FALSE, SHARING_TRUE,
					      SHARING_UNKNOWN };
	struct advices advices = {};

	for (u32 i = 0; i < ARRAY_SIZE(order); i++)
		if (worth_telling(finding, order[i]))
			advices.items[advices.len++] = (struct advice){
				.kind = order[i],
				.share = percent(finding->judgement.split[order[i]],
						 finding->counts.contended),
				.text = tell(finding, order[i]),
			};
	if (advices.len == 1 && advices.items[0].kind == SHARING_UNKNOWN)
		advices.items[0].share = 100;
	return advices;
}

void advices_free(struct advices *advices)
{
	for (u32 i = 0; i < advices->len; i++)
		free(advices->items[i].text);
}
