// SPDX-License-Identifier: GPL-2.0
#include "analysis/group.h"

#include "analysis/place.h"
#include "util/stream.h"

void group_where(const struct group *group, struct cpus *cpus, struct cpus *nodes)
{
	/* The sets ignore KC2C_MANY_CPUS and KC2C_NO_NODE, which are out of their range. */
	for (u32 i = 0; i < group->nr_sites; i++) {
		cpus_add(cpus, group->sites[i]->cpu);
		cpus_add(nodes, group->sites[i]->node);
	}
}

void group_node_cpus(const struct group *group, u32 node, struct cpus *cpus)
{
	for (u32 i = 0; i < group->nr_sites; i++)
		if (group->sites[i]->node == node)
			cpus_add(cpus, group->sites[i]->cpu);
}

struct group_task group_task(const struct group *group)
{
	struct group_task task = { group->top->pid, group->top->tid, group->top->comm };

	for (u32 i = 0; i < group->nr_sites; i++) {
		const struct site *site = group->sites[i];

		if (site->pid != task.pid)
			task.pid = KC2C_MANY_TASKS;
		if (site->tid != task.tid)
			task.tid = KC2C_MANY_TASKS;
		if (site->comm != task.comm)
			task.comm = 0;
	}
	return task;
}

const char *group_access(const struct group *group)
{
	if (group->counts.of[KC2C_LOCKED])
		return "atomic";
	return group->counts.writes ? "write" : "read";
}

static u64 stack_key(const struct profile *profile, const struct site *site)
{
	const struct stack *stack = &profile->stacks.items[site->stack];
	u64 key = kc2c_hash(stack->cut_in, code_function_key(profile, site->code));

	for (u32 i = stack_first_caller(profile, site); i < stack->len; i++)
		key = kc2c_hash(key,
				code_function_key(profile, profile->ids.items[stack->first + i]));
	return key ?: 1;
}

static u64 tally_key(const struct profile *profile, const struct site *site, enum tally_by by)
{
	switch (by) {
	case TALLY_FUNCTION:
		return code_function_key(profile, site->code);
	case TALLY_CALLER:
		return code_function_key(profile, site_caller(profile, site));
	case TALLY_STACK:
		return site->stack ? stack_key(profile, site) : 0;
	case TALLY_OBJECT:
		return site->object;
	default:
		return site->node;
	}
}

static int by_heat(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	if (a->contended != b->contended)
		return kc2c_cmp(b->contended, a->contended);
	return kc2c_cmp(b->samples, a->samples) ?: kc2c_cmp(a->key, b->key);
}

static int by_writes(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	return kc2c_cmp(b->writes, a->writes) ?: by_heat(a, b);
}

struct tallies group_tally(const struct analysis *analysis, const struct group *group,
			   enum tally_by by)
{
	struct tallies tallies = {};
	struct map index = {};

	for (u32 i = 0; i < group->nr_sites; i++) {
		const struct site *site = group->sites[i];
		const u64 key = tally_key(analysis->profile, site, by);
		u32 *slot = map_slot(&index, key, 0);
		struct tally *tally;

		if (!*slot) {
			*vec_push(&tallies) = (struct tally){ .site = site, .key = key };
			*slot = tallies.len;
		}
		tally = &tallies.items[*slot - 1];
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the map has only real rows */
		tally->contended += site_contended(site, analysis->options.display);
		tally->writes += site_writes(site);
		tally->samples += site->count;
	}
	map_free(&index);
	vec_sort(&tallies, by_heat);
	return tallies;
}

u32 group_caller(const struct analysis *analysis, const struct group *group)
{
	struct tallies tallies;
	u32 caller = 0;

	if (analysis->profile->stacks.len == 1)
		return 0;
	tallies = group_tally(analysis, group, TALLY_CALLER);
	for (u32 i = 0; i < tallies.len && !caller; i++)
		caller = site_caller(analysis->profile, tallies.items[i].site);
	vec_free(&tallies);
	return caller;
}

char *group_functions(const struct analysis *analysis, const struct group *group, bool writers,
		      u32 limit)
{
	struct tallies tallies = group_tally(analysis, group, TALLY_FUNCTION);
	char *text = NULL;
	size_t size;
	FILE *out = xmemstream(&text, &size);

	if (writers)
		vec_sort(&tallies, by_writes);
	for (u32 i = 0; i < tallies.len && i < limit; i++) {
		const struct tally *tally = &tallies.items[i];
		char *name __free = code_name(analysis->profile, tally->site->code);

		if (writers ? tally->writes : tally->contended)
			fprintf(out, "%s%s", i ? ", " : "", name);
	}
	fclose(out);
	vec_free(&tallies);
	return text;
}
