// SPDX-License-Identifier: GPL-2.0
#include "record/snapshot.h"

#include <linux/perf_event.h>

struct builder {
	struct snapshot *snapshot;
	struct profile *profile;
	struct map codes;
	struct map stacks;
	struct map comms;
};

void snapshot_free(struct snapshot *snapshot)
{
	vec_free(&snapshot->cpus);
	vec_free(&snapshot->lines);
	vec_free(&snapshot->line_cpus);
	vec_free(&snapshot->sites);
	vec_free(&snapshot->frames);
	vec_free(&snapshot->owners);
	vec_free(&snapshot->symbols);
}

static int hottest_first(const void *left, const void *right, void *lines)
{
	const struct kc2c_line *a = (struct kc2c_line *)lines + *(const u32 *)left;
	const struct kc2c_line *b = (struct kc2c_line *)lines + *(const u32 *)right;

	return kc2c_cmp(b->samples[KC2C_CONTENDED], a->samples[KC2C_CONTENDED]) ?:
		       kc2c_cmp(b->samples[KC2C_PLAIN], a->samples[KC2C_PLAIN]) ?:
		       kc2c_cmp(a->space, b->space)				?:
		       kc2c_cmp(a->addr, b->addr);
}

static void add_line(struct builder *builder, u32 row)
{
	const struct snapshot *snapshot = builder->snapshot;
	const size_t nr_words = snapshot->line_cpus.len / snapshot->lines.len;
	struct profile *profile = builder->profile;
	struct line *line = vec_push(&profile->lines);

	line->base = snapshot->lines.items[row];
	line->first_cpu = profile->ids.len;
	for (size_t i = 0; i < nr_words; i++)
		for (u64 word = snapshot->line_cpus.items[row * nr_words + i]; word;
		     word &= word - 1)
			*vec_push(&profile->ids) = i * 64 + __ffs(word);
	line->nr_cpus = profile->ids.len - line->first_cpu;
}

/* Adds the lines in their rank, and has the snapshot's sites refer to those. */
static void add_lines(struct builder *builder)
{
	struct snapshot *snapshot = builder->snapshot;
	const u32 nr_lines = snapshot->lines.len;
	u32 *order __free = xcalloc(nr_lines, sizeof(*order));
	u32 *rank __free = xcalloc(nr_lines, sizeof(*rank));

	for (u32 row = 0; row < nr_lines; row++)
		order[row] = row;
	qsort_r(order, nr_lines, sizeof(*order), hottest_first, snapshot->lines.items);
	for (u32 i = 0; i < nr_lines; i++) {
		rank[order[i]] = i;
		add_line(builder, order[i]);
	}
	vec_for_each(site, &snapshot->sites) {
		site->line = rank[site->line];
		builder->profile->lines.items[site->line].nr_sites++;
	}
}

static int by_address(const void *left, const void *right)
{
	const struct kc2c_site *a = left, *b = right;

	return kc2c_cmp(a->addr, b->addr) ?: kc2c_cmp(a->ip, b->ip) ?: kc2c_cmp(b->count, a->count);
}

static void sort_sites(struct builder *builder)
{
	struct snapshot *snapshot = builder->snapshot;
	struct kc2c_site *sorted = xcalloc(snapshot->sites.len, sizeof(*sorted));
	struct line *lines = builder->profile->lines.items;
	u32 end = 0;

	/* Each line's first_site starts past its last, and moves down as it fills. */
	vec_for_each(line, &builder->profile->lines) {
		end += line->nr_sites;
		line->first_site = end;
	}
	vec_for_each(site, &snapshot->sites)
		sorted[--lines[site->line].first_site] = *site;
	vec_for_each(line, &builder->profile->lines)
		qsort(sorted + line->first_site, line->nr_sites, sizeof(*sorted), by_address);

	free(snapshot->sites.items);
	snapshot->sites.items = sorted;
	snapshot->sites.capacity = snapshot->sites.len;
}

static u32 add_code(struct builder *builder, u64 addr, u32 pid, u32 flags)
{
	const struct code code = { .addr = addr,
				   .pid = kc2c_is_kernel(addr) ? 0 : pid,
				   .flags = flags };
	u32 *index = map_slot(&builder->codes, addr, (u64)flags << 32 | code.pid);

	if (!*index) {
		*index = builder->profile->codes.len;
		*vec_push(&builder->profile->codes) = code;
	}
	return *index;
}

static u32 add_stack(struct builder *builder, const struct kc2c_site *site)
{
	const u64 *frames = &builder->snapshot->frames.items[site->stack];
	const u64 nr_frames = *frames++;
	/* Processes share a stack only if it never leaves the kernel. */
	const u32 pid = kc2c_is_kernel(frames[nr_frames - 1]) ? 0 : site->pid;
	u32 *index = map_slot(&builder->stacks, site->stack, pid);
	struct profile *profile = builder->profile;
	struct stack stack = { .first = profile->ids.len };
	u32 flags = 0;

	if (*index)
		return *index;

	/* After each mark comes the address at which that mode was interrupted. */
	for (u64 i = 0; i < nr_frames; i++) {
		if (frames[i] >= (u64)PERF_CONTEXT_MAX) {
			flags = 0;
			continue;
		}
		*vec_push(&profile->ids) = add_code(builder, frames[i], pid, flags);
		flags = CODE_RETURN;
		stack.len++;
	}
	*index = profile->stacks.len;
	*vec_push(&profile->stacks) = stack;
	return *index;
}

static str_id add_comm(struct builder *builder, const char comm[KC2C_COMM_LEN])
{
	u64 words[2];
	str_id *id;

	memcpy(words, comm, sizeof(words));
	id = map_slot(&builder->comms, words[0], words[1]);
	if (!*id)
		*id = profile_add_str(builder->profile, comm);
	return *id;
}

void snapshot_to_profile(struct snapshot *snapshot, struct profile *profile)
{
	struct builder builder = { .snapshot = snapshot, .profile = profile };
	struct site *site;

	profile->stats = snapshot->stats;
	profile->meta.line_size = snapshot->line_size;
	vec_for_each(cpu, &snapshot->cpus)
		*vec_push(&profile->cpus) = *cpu;

	add_lines(&builder);
	sort_sites(&builder);
	site = vec_grow(&profile->sites, snapshot->sites.len);
	vec_for_each(raw, &snapshot->sites) {
		*site++ = (struct site){
			.addr = raw->addr,
			.count = raw->count,
			.latency = raw->latency,
			.line = raw->line,
			.kind = raw->kind,
			.size = raw->size,
			.code = add_code(&builder, raw->ip, raw->pid, 0),
			.stack = raw->stack ? add_stack(&builder, raw) : 0,
			.pid = raw->pid,
			.tid = raw->tid,
			.comm = add_comm(&builder, raw->comm),
			.cpu = raw->cpu,
			.node = raw->node,
		};
	}

	map_free(&builder.codes);
	map_free(&builder.stacks);
	map_free(&builder.comms);
}
