// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the mapping of an address. A pid has a life for each fork and exec, and
 * one from before the recording: life n starts with birth n - 1.
 */
#include "symbols/space.h"

/* Ends the search in a corrupt recording, where a process may be its own ancestor. */
#define MAX_ANCESTORS 32

struct search {
	const struct maps *maps;
	u64 addr;
	enum map_query query;
};

struct answer {
	const struct mapping *mapping;
	bool disputed;
};

static u32 life_at(const struct process *process, u64 time)
{
	u32 life = process->births.len;

	while (life && process->births.items[life - 1].time > time)
		life--;
	return life;
}

static bool fits(const struct search *search, const struct mapping *mapping)
{
	if (mapping->start > search->addr || (!mapping->exec && search->query != MAP_DATA))
		return false;
	if (search->query == MAP_IMAGE)
		return path_is_file(backing_of(search->maps, mapping)->path);
	return search->addr < mapping->end;
}

static bool same_contents(const struct maps *maps, const struct mapping *a, const struct mapping *b)
{
	if (!path_is_file(backing_of(maps, a)->path) && !path_is_file(backing_of(maps, b)->path))
		return true;
	return a->backing == b->backing && a->start - a->offset == b->start - b->offset;
}

static void offer(const struct search *search, struct answer *answer, const struct mapping *mapping)
{
	const struct mapping *best = answer->mapping;

	if (!best || (search->query == MAP_IMAGE && mapping->start >= best->end)) {
		*answer = (struct answer){ .mapping = mapping };
	} else if (search->query == MAP_DATA) {
		if (mapping->time >= best->time)
			answer->mapping = mapping;
	} else if (mapping->end > best->start) {
		answer->disputed |= !same_contents(search->maps, best, mapping);
	}
}

/* Searches one life of @process, and what it inherited. */
static struct answer search_life(const struct search *search, const struct process *process,
				 u32 life)
{
	struct answer answer = {};
	u64 until = UINT64_MAX;

	for (u32 depth = 0; process && depth < MAX_ANCESTORS; depth++) {
		const struct birth *birth = life ? &process->births.items[life - 1] : NULL;

		vec_for_each(mapping, &process->mappings)
			if (fits(search, mapping) && life_at(process, mapping->time) == life &&
			    (mapping->time <= until || mapping->from_proc))
				offer(search, &answer, mapping);

		/* A mapping of the child's own hides the parent's; a nearer image does not. */
		if (!birth || !birth->parent || (answer.mapping && search->query != MAP_IMAGE))
			break;
		until = birth->time;
		process = maps_process(search->maps, birth->parent);
		life = process ? life_at(process, until) : 0;
	}
	return answer;
}

/* How well a life of @process explains a sample from a task called @comm. */
static int likelihood(const struct process *process, u32 life, const char *comm)
{
	const struct birth *birth = life ? &process->births.items[life - 1] : NULL;
	const struct birth *next = life < process->births.len ? &process->births.items[life] : NULL;

	if (birth && !birth->parent && !strcmp(birth->comm, comm))
		return 2;
	/* Little happens between a fork and its exec. */
	return !next || next->parent || (birth && !birth->parent);
}

const struct mapping *maps_find(const struct maps *maps, u32 pid, const char *comm, u64 addr,
				enum map_query query)
{
	const struct search search = { .maps = maps, .addr = addr, .query = query };
	const struct process *process = maps_process(maps, pid);
	struct answer best = {};
	int best_likelihood = -1;

	for (u32 life = 0; process && life <= process->births.len; life++) {
		const int rank = likelihood(process, life, comm);
		struct answer answer;

		if (rank < best_likelihood)
			continue;
		answer = search_life(&search, process, life);
		if (!answer.mapping)
			continue;
		if (rank > best_likelihood)
			best = (struct answer){};
		best_likelihood = rank;
		offer(&search, &best, answer.mapping);
		best.disputed |= answer.disputed && best.mapping == answer.mapping;
	}
	return best.disputed ? NULL : best.mapping;
}
