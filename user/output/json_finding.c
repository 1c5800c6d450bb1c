// SPDX-License-Identifier: GPL-2.0
#include "analysis/place.h"
#include "output/json.h"

void json_counts(struct writer *writer, const struct counts *counts)
{
	put_u64(writer, "samples", counts->samples);
	put_u64(writer, "contended", counts->contended);
	put_u64(writer, "writes", counts->writes);
	put_u64(writer, "hitm", counts_hitm(counts));
	put_u64(writer, "peer", counts_peer(counts));
	for (u32 i = 0; i <= KC2C_INFERRED; i++)
		put_u64(writer, class_names[i].key, counts->of[i]);
	put_open(writer, "levels", '{');
	for (u32 i = KC2C_INFERRED + 1; i < KC2C_NR_CLASSES; i++)
		if (counts->of[i])
			put_u64(writer, class_names[i].key, counts->of[i]);
	put_close(writer, '}');
}

void json_placements(struct writer *writer, const char *key, struct placements placements)
{
	if (!placements.total) {
		put_null(writer, key);
		return;
	}
	put_open(writer, key, '{');
	put_u64(writer, "shared", placements.shared);
	put_u64(writer, "total", placements.total);
	put_close(writer, '}');
}

void json_split(struct writer *writer, const u64 split[NR_SHARINGS])
{
	put_open(writer, "split", '{');
	for (u32 kind = 0; kind < NR_SHARINGS; kind++)
		put_u64(writer, sharing_name(kind), split[kind]);
	put_close(writer, '}');
}

static void put_latency(struct writer *writer, const struct counts *counts)
{
	static const char *const keys[NR_LATENCIES] = {
		[LATENCY_CONTENDED] = "contended",     [LATENCY_LOCAL_HITM] = "local_hitm",
		[LATENCY_REMOTE_HITM] = "remote_hitm", [LATENCY_LOCAL_PEER] = "local_peer",
		[LATENCY_REMOTE_PEER] = "remote_peer", [LATENCY_LOAD] = "load",
	};

	put_open(writer, "latency", '{');
	for (u32 kind = 0; kind < NR_LATENCIES; kind++)
		if (counts->latency[kind].samples)
			put_u64(writer, keys[kind], counts_latency(counts, kind));
	put_close(writer, '}');
}

/* @site is NULL for a line that kept none. */
static void put_object(struct writer *writer, const char *key, const struct finding *finding,
		       const struct site *site)
{
	static const char *const confidences[] = {
		[CONFIDENCE_NONE] = NULL,
		[CONFIDENCE_LIKELY] = "likely",
		[CONFIDENCE_CERTAIN] = "certain",
	};
	const struct profile *profile = finding->analysis->profile;
	const struct object *object = &profile->objects.items[site ? site->object : 0];
	const bool instance = finding->line && site && site->object;

	put_open(writer, key, '{');
	put_string(writer, "name", site ? site_object_name(profile, site) : finding->label);
	put_string(writer, "type", profile_str(profile, object->type_name));
	put_string(writer, "class", object_class_key(object));
	put_string(writer, "confidence", confidences[object->confidence]);
	put_string(writer, "evidence", profile_str(profile, object->evidence));
	put_known(writer, "size", object->size, object->size);
	put_string(writer, "detail", instance ? profile_str(profile, object->detail) : NULL);
	put_address(writer, "start", object->start, instance);
	put_known(writer, "node", object->node, instance && object->node != KC2C_NO_NODE);
	put_known(writer, "cpu", object->cpu, instance && object->cpu != OBJECT_NO_CPU);
	put_close(writer, '}');
}

static void put_end(struct writer *writer, const char *key, const char *offset_key,
		    const struct finding *finding, const struct site *end)
{
	put_taken(writer, key, end ? pair_end_name(finding, end) : NULL);
	put_known(writer, offset_key, end ? finding_offset(finding, end) : 0, end);
}

static void put_pair(struct writer *writer, const struct finding *finding, const struct pair *pair)
{
	put_open(writer, NULL, '{');
	put_string(writer, "kind", sharing_name(pair->kind));
	put_end(writer, "writer", "writer_offset", finding, pair->writer);
	put_end(writer, "victim", "victim_offset", finding, pair->victim);
	put_u64(writer, "count", pair->count);
	put_string(writer, "reason", doubt_names[pair->doubt].key);
	put_string(writer, "remedy", remedy_keys[pair_remedy(finding, pair)]);
	json_placements(writer, "placements", pair_placements(finding, pair));
	put_close(writer, '}');
}

static void put_verdict(struct writer *writer, const struct finding *finding)
{
	const struct judgement *judgement = &finding->judgement;
	const bool unknown = judgement->verdict == VERDICT_UNKNOWN;
	struct advices advices = finding_advise(finding);

	put_string(writer, "verdict", verdict_names[judgement->verdict]);
	put_string(writer, "reason", unknown ? doubt_names[judgement->doubt].key : NULL);
	json_split(writer, judgement->split);

	put_open(writer, "pairs", '[');
	vec_for_each(pair, &finding->pairs)
		put_pair(writer, finding, pair);
	put_close(writer, ']');

	put_open(writer, "advice", '[');
	for (u32 i = 0; i < advices.len; i++)
		put_taken(writer, NULL,
			  xasprintf("%s: %s", sharing_name(advices.items[i].kind),
				    advices.items[i].text));
	put_close(writer, ']');
	advices_free(&advices);
}

static void put_code(struct writer *writer, const struct profile *profile, const struct site *site)
{
	const struct code *code = site_code(profile, site);

	put_string(writer, "symbol", profile_str(profile, code->symbol));
	put_address(writer, "ip", code->addr, true);
	put_string(writer, "binary", binary_path(profile, code->binary));
	put_taken(writer, "source", source_position(profile, code_source(profile, code), false));
	put_open(writer, "inlined", '[');
	for (u32 at = code->source; at; at = profile->sources.items[at].inlined_at) {
		put_open(writer, NULL, '{');
		put_string(writer, "function",
			   profile_str(profile, profile->sources.items[at].function));
		put_taken(writer, "source", source_position(profile, at, true));
		put_close(writer, '}');
	}
	put_close(writer, ']');
}

static void put_actors(struct writer *writer, const struct profile *profile,
		       const struct group *access)
{
	const struct group_task task = group_task(access);
	struct cpus cpus = {}, nodes = {};

	put_known(writer, "pid", task.pid, task.pid != KC2C_MANY_TASKS);
	put_known(writer, "tid", task.tid, task.tid != KC2C_MANY_TASKS);
	put_string(writer, "comm", profile_str(profile, task.comm));
	group_where(access, &cpus, &nodes);
	put_set(writer, "cpus", &cpus);
	put_set(writer, "nodes", &nodes);
}

static void put_stacks(struct writer *writer, const struct analysis *analysis,
		       const struct group *access)
{
	const struct profile *profile = analysis->profile;
	const u32 caller = group_caller(analysis, access);
	struct tallies tallies = group_tally(analysis, access, TALLY_STACK);

	put_taken(writer, "caller", caller ? code_name(profile, caller) : NULL);
	put_open(writer, "stacks", '[');
	vec_for_each(tally, &tallies) {
		const struct stack *stack = &profile->stacks.items[tally->site->stack];

		if (!tally->key)
			continue;
		put_open(writer, NULL, '{');
		put_u64(writer, "count", tally->samples);
		put_u64(writer, "contended", tally->contended);
		put_open(writer, "frames", '[');
		put_taken(writer, NULL, code_name(profile, tally->site->code));
		for (u32 i = stack_first_caller(profile, tally->site); i < stack->len; i++)
			put_taken(writer, NULL,
				  code_name(profile, profile->ids.items[stack->first + i]));
		put_close(writer, ']');
		put_string(writer, "cut_in", binary_path(profile, stack->cut_in));
		put_close(writer, '}');
	}
	put_close(writer, ']');
	vec_free(&tallies);
}

static void put_access(struct writer *writer, const struct finding *finding,
		       const struct cell *cell, const struct group *access)
{
	const struct profile *profile = finding->analysis->profile;
	const struct site *site = access->top;

	put_open(writer, NULL, '{');
	put_u64(writer, "offset", cell->offset);
	put_known(writer, "size", cell->size, cell->size);
	put_string(writer, "field", profile_str(profile, site_field(profile, site)->path));
	put_string(writer, "object", site_object_name(profile, site));
	put_string(writer, "type", profile_str(profile, site_object(profile, site)->type_name));
	put_known(writer, "object_offset", site->object_offset, site->object);
	put_address(writer, "virt", site->addr, true);
	put_code(writer, profile, site);
	put_actors(writer, profile, access);
	json_counts(writer, &access->counts);
	put_latency(writer, &access->counts);
	if (profile->stacks.len > 1)
		put_stacks(writer, finding->analysis, access);
	put_close(writer, '}');
}

static void put_line(struct writer *writer, const struct finding *finding)
{
	put_address(writer, "phys", finding->addr, finding->physical);
	put_address(writer, "virt", finding->virt, finding->virt);
	put_known(writer, "node", finding->node, finding->node != KC2C_NO_NODE);
	put_open(writer, "error", '{');
	put_u64(writer, "contended", finding->error[KC2C_CONTENDED]);
	put_u64(writer, "plain", finding->error[KC2C_PLAIN]);
	put_close(writer, '}');
	put_open(writer, "other", '{');
	json_counts(writer, &finding->other);
	put_close(writer, '}');
	put_open(writer, "objects", '[');
	vec_for_each(site, &finding->objects)
		put_object(writer, NULL, finding, *site);
	put_close(writer, ']');
}

void json_finding(struct writer *writer, const struct finding *finding)
{
	put_open(writer, NULL, '{');
	put_string(writer, "label", finding->label);
	if (finding->line) {
		put_line(writer, finding);
	} else {
		put_u64(writer, "instances", finding->nr_instances);
		put_u64(writer, "lines", finding->nr_lines);
	}
	put_object(writer, "object", finding,
		   finding->objects.len ? finding->objects.items[0] : finding->all.top);
	json_counts(writer, &finding->counts);
	put_latency(writer, &finding->counts);
	put_set(writer, "cpus", &finding->cpus);
	put_set(writer, "nodes", &finding->nodes);
	put_verdict(writer, finding);

	put_open(writer, "accesses", '[');
	vec_for_each(cell, &finding->cells)
		for (u32 i = 0; i < cell->nr_accesses; i++)
			put_access(writer, finding, cell,
				   &finding->accesses.items[cell->first_access + i]);
	put_close(writer, ']');
	put_close(writer, '}');
}
