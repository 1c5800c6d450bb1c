// SPDX-License-Identifier: GPL-2.0
#include "analysis/finding.h"

#include "analysis/place.h"
#include "analysis/pool.h"

#define MAX_LABEL_OBJECTS 3
#define MIN_SHARE 2.0

u32 finding_offset(const struct finding *finding, const struct site *site)
{
	const struct profile *profile = finding->analysis->profile;

	return finding->line ? span_offset(profile, &finding->line->span, site) :
			       place_offset(profile, site);
}

/* One variable that two processes map at different addresses makes one cell. */
static int cell_cmp(const struct finding *finding, const struct site *a, const struct site *b)
{
	const struct profile *profile = finding->analysis->profile;
	const u32 x = finding_offset(finding, a), y = finding_offset(finding, b);

	if (x != y)
		return kc2c_cmp(x, y);
	if (finding->line)
		return place_cmp(profile, a, b);
	return kc2c_cmp(site_field(profile, a)->path, site_field(profile, b)->path);
}

static int access_cmp(const struct finding *finding, const struct site *a, const struct site *b)
{
	const struct profile *profile = finding->analysis->profile;
	const u32 by = finding->analysis->options.coalesce;
	const struct code *x = site_code(profile, a), *y = site_code(profile, b);

	if (!by)
		return kc2c_cmp(code_function_key(profile, a->code),
				code_function_key(profile, b->code));
	if (by & (COALESCE_PID | COALESCE_TID) && a->pid != b->pid)
		return kc2c_cmp(a->pid, b->pid);
	if (by & COALESCE_TID && a->tid != b->tid)
		return kc2c_cmp(a->tid, b->tid);
	if (by & (COALESCE_DSO | COALESCE_IADDR) && x->binary != y->binary)
		return kc2c_cmp(x->binary, y->binary);
	return by & COALESCE_IADDR ? kc2c_cmp(x->addr, y->addr) : 0;
}

static int site_cmp(const void *left, const void *right, void *finding)
{
	const struct site *a = *(const struct site *const *)left;
	const struct site *b = *(const struct site *const *)right;

	return cell_cmp(finding, a, b) ?: access_cmp(finding, a, b) ?: kc2c_cmp(a, b);
}

static int by_access_heat(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	if (a->counts.contended != b->counts.contended)
		return kc2c_cmp(b->counts.contended, a->counts.contended);
	return kc2c_cmp(b->counts.samples, a->counts.samples) ?: kc2c_cmp(a->sites, b->sites);
}

static int by_pair_heat(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	if (a->count != b->count)
		return kc2c_cmp(b->count, a->count);
	return kc2c_cmp(a->victim, b->victim) ?: kc2c_cmp(a->writer, b->writer);
}

static bool hotter(const struct site *a, const struct site *b, enum display display)
{
	const u64 x = site_contended(a, display), y = site_contended(b, display);

	return x != y ? x > y : a->count > b->count;
}

/* @site follows the last one of the group. */
static void group_add(struct group *group, const struct site *const *site, enum display display)
{
	if (!group->nr_sites++)
		group->sites = site;
	if (!group->top || hotter(*site, group->top, display))
		group->top = *site;
	counts_add_site(&group->counts, *site, display);
}

static void group_sites(struct finding *finding)
{
	const struct analysis *analysis = finding->analysis;
	const enum display display = analysis->options.display;
	struct group *access = NULL;
	struct cell *cell = NULL;

	if (finding->sites.len)
		qsort_r(finding->sites.items, finding->sites.len, sizeof(*finding->sites.items),
			site_cmp, finding);
	vec_for_each(site, &finding->sites) {
		if (!cell || cell_cmp(finding, *site, site[-1])) {
			cell = vec_push(&finding->cells);
			cell->offset = finding_offset(finding, *site);
			cell->first_access = finding->accesses.len;
			access = NULL;
		}
		if (!access || access_cmp(finding, *site, site[-1])) {
			access = vec_push(&finding->accesses);
			cell->nr_accesses++;
		}
		cell->size = max(cell->size, site_width(analysis->profile, *site));
		group_add(access, site, display);
		group_add(&cell->group, site, display);
		group_add(&finding->all, site, display);
	}
	vec_for_each(each, &finding->cells)
		qsort(&finding->accesses.items[each->first_access], each->nr_accesses,
		      sizeof(*access), by_access_heat);
}

static void finish(struct finding *finding)
{
	group_sites(finding);
	group_where(&finding->all, &finding->cpus, &finding->nodes);
	finding->counts = finding->all.counts;
	counts_add(&finding->counts, &finding->other);
	vec_sort(&finding->pairs, by_pair_heat);
	finding->judgement = sharing_judge(finding->pairs.items, finding->pairs.len,
					   finding->other.contended);
}

static void add_line(struct finding *finding, const struct line *line)
{
	const struct profile *profile = finding->analysis->profile;

	finding->addr = line->base.addr & ~(finding->analysis->line_size - 1ULL);
	finding->physical = line->base.space == KC2C_SPACE_PHYSICAL;
	finding->node = line->base.node;
	for (u32 tier = 0; tier < KC2C_NR_TIERS; tier++)
		finding->error[tier] += line->base.error[tier];
	counts_add_other(&finding->other, profile, line, finding->analysis->options.display);
	line_for_each_site(site, profile, line)
		*vec_push(&finding->sites) = site;

	for (u32 i = 0; i < line->nr_cpus; i++) {
		const u32 cpu = profile->ids.items[line->first_cpu + i];

		cpus_add(&finding->cpus, cpu);
		cpus_add(&finding->nodes, profile->cpus.items[cpu].node);
	}
}

/* Lists the objects of a line. Sites with no object matter only if they are all there is. */
static void find_objects(struct finding *finding)
{
	struct tallies tallies = group_tally(finding->analysis, &finding->all, TALLY_OBJECT);

	vec_for_each(tally, &tallies) {
		if (tally->key || tallies.len == 1)
			*vec_push(&finding->objects) = tally->site;
		finding->nr_instances += tally->key && tally->contended;
	}
	vec_free(&tallies);
}

/* Its hottest objects. Those that read alike are named once. */
static char *line_label(const struct finding *finding)
{
	char *names[MAX_LABEL_OBJECTS + 1], *label = NULL;
	u32 count = 0;

	for (u32 i = 0; i < finding->objects.len && count < ARRAY_SIZE(names); i++) {
		char *name = site_object_label(finding->analysis->profile,
					       finding->objects.items[i], true);
		u32 same = 0;

		while (same < count && strcmp(names[same], name) != 0)
			same++;
		if (same < count)
			free(name);
		else
			names[count++] = name;
	}
	for (u32 i = 0; i < count; i++) {
		char *before __free = label, *name __free = names[i];

		label = xasprintf("%s%s%s", before ?: "", before ? ", " : "",
				  i < MAX_LABEL_OBJECTS ? name : "...");
	}
	return label ?: xstrdup("no detail kept");
}

void finding_of_line(struct finding *finding, const struct analysis *analysis, u32 rank)
{
	const struct hot_line *hot = &analysis->lines.items[rank];

	*finding = (struct finding){ .analysis = analysis, .line = hot, .nr_lines = 1 };
	span_for_each(line, &hot->span)
		add_line(finding, line);
	for (u32 i = 0; i < hot->nr_pairs; i++)
		*vec_push(&finding->pairs) = analysis->pairs.items[hot->first_pair + i];
	finish(finding);

	find_objects(finding);
	finding->label = line_label(finding);
	if (finding->all.top)
		finding->virt = finding->all.top->addr & ~(analysis->line_size - 1ULL);
	else if (!finding->physical)
		finding->virt = finding->addr;
}

/* Adds up the pairs that join the same two fields in different instances. */
static void merge_pairs(struct finding *finding)
{
	const struct profile *profile = finding->analysis->profile;
	struct map index = {};
	u32 kept = 0;

	vec_sort(&finding->pairs, by_pair_heat);
	vec_for_each(pair, &finding->pairs) {
		const u64 how = pair->kind << 8 | pair->doubt << 1 |
				(pair->flags & PAIR_SAME_OBJECT);
		u32 *slot = map_slot(&index, pair->writer ? place_hash(profile, pair->writer) : 0,
				     kc2c_hash(place_hash(profile, pair->victim), how));

		if (*slot) {
			finding->pairs.items[*slot - 1].count += pair->count;
		} else {
			finding->pairs.items[kept++] = *pair;
			*slot = kept;
		}
	}
	finding->pairs.len = kept;
	map_free(&index);
}

static void count_instances(struct finding *finding)
{
	struct map lines = {}, objects = {};

	vec_for_each(site, &finding->sites) {
		if (!site_contended(*site, finding->analysis->options.display))
			continue;
		map_slot(&lines, (*site)->line, 0);
		map_slot(&objects, (*site)->object, (*site)->object ? 0 : (*site)->line);
	}
	finding->nr_lines = lines.len;
	finding->nr_instances = objects.len;
	map_free(&lines);
	map_free(&objects);
}

static void finish_type(struct finding *finding)
{
	const struct analysis *analysis = finding->analysis;
	const struct site *top;

	count_instances(finding);
	pool_evidence(analysis, finding->sites.items, finding->sites.len, &finding->pairs);
	merge_pairs(finding);
	finish(finding);
	top = finding->all.top;
	finding->label = top ? site_object_label(analysis->profile, top, false) : xstrdup("");
}

void finding_of_type(struct finding *finding, const struct analysis *analysis, u32 rank)
{
	const struct hot_type *type = &analysis->types.items[rank];

	*finding = (struct finding){ .analysis = analysis, .node = KC2C_NO_NODE };
	vec_for_each(index, &type->sites)
		*vec_push(&finding->sites) = &analysis->profile->sites.items[*index];
	vec_for_each(index, &type->pairs)
		*vec_push(&finding->pairs) = analysis->pairs.items[*index];
	finish_type(finding);
}

void finding_of_type_name(struct finding *finding, const struct analysis *analysis,
			  str_id type_name)
{
	const struct profile *profile = analysis->profile;

	*finding = (struct finding){ .analysis = analysis, .node = KC2C_NO_NODE };
	vec_for_each(site, &profile->sites)
		if (site_object(profile, site)->type_name == type_name)
			*vec_push(&finding->sites) = site;
	vec_for_each(pair, &analysis->pairs)
		if (site_object(profile, pair->victim)->type_name == type_name)
			*vec_push(&finding->pairs) = *pair;
	finish_type(finding);
}

void finding_free(struct finding *finding)
{
	free(finding->label);
	vec_free(&finding->sites);
	vec_free(&finding->objects);
	vec_free(&finding->cells);
	vec_free(&finding->accesses);
	vec_free(&finding->pairs);
}

bool finding_stands_out(const struct finding *finding, const struct counts *part)
{
	return percent(part->contended, finding->counts.contended) >= MIN_SHARE ||
	       (finding->line && percent(part->writes, finding->counts.writes) >= MIN_SHARE);
}

const struct cell *finding_cell(const struct finding *finding, const struct site *site)
{
	vec_for_each(cell, &finding->cells)
		if (!cell_cmp(finding, cell->group.top, site) &&
		    !place_cmp(finding->analysis->profile, cell->group.top, site))
			return cell;
	return NULL;
}
