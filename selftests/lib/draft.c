// SPDX-License-Identifier: GPL-2.0
#include "lib/draft.h"

#include "profile/file.h"

#define DRAFT_CPUS 4
#define TEXT_BASE 0xffffffff81000000ULL
#define MISS_CYCLES 200

struct profile *draft_profile(void)
{
	struct profile *profile = xcalloc(1, sizeof(*profile));

	profile_init(profile);
	profile->meta.flags = PROFILE_MEASURED;
	profile->meta.duration_ns = NSEC_PER_SEC;
	profile->meta.source = profile_add_str(profile, "pebs");
	for (u32 cpu = 0; cpu < DRAFT_CPUS; cpu++)
		*vec_push(&profile->cpus) = (struct kc2c_cpu){
			.flags = KC2C_CPU_ONLINE | KC2C_CPU_SAMPLED,
			.node = cpu / 2,
		};
	return profile;
}

u32 draft_object(struct profile *profile, const char *name, const char *type, u64 start, u32 size)
{
	*vec_push(&profile->objects) = (struct object){
		.start = DRAFT_BASE + start,
		.size = size,
		.class = type ? OBJECT_SLAB : OBJECT_GLOBAL,
		.name = profile_add_str(profile, name),
		.type_name = profile_add_str(profile, type),
		.confidence = type ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE,
		.node = KC2C_NO_NODE,
		.cpu = OBJECT_NO_CPU,
	};
	return profile->objects.len - 1;
}

static u32 add_code(struct profile *profile, const char *function, u32 flags)
{
	const str_id symbol = profile_add_str(profile, function ?: "work");

	*vec_push(&profile->codes) = (struct code){
		.addr = TEXT_BASE + 64ULL * symbol,
		.symbol = symbol,
		.flags = flags,
	};
	return profile->codes.len - 1;
}

static u32 add_field(struct profile *profile, const struct draft_site *draft)
{
	if (!draft->field)
		return 0;
	*vec_push(&profile->fields) = (struct field){
		.path = profile_add_str(profile, draft->field),
		.offset = draft->offset,
		.size = draft->size ?: 8,
		.flags = draft->field_flags,
	};
	return profile->fields.len - 1;
}

static void count_site(struct profile *profile, struct site *site)
{
	const u64 phys = (site->addr - DRAFT_BASE) & ~(profile->meta.line_size - 1ULL);
	const bool contended = site->kind & KC2C_KIND_CONTENDED;
	struct line *line;

	if (!profile->lines.len || profile->lines.items[profile->lines.len - 1].base.addr != phys)
		*vec_push(&profile->lines) = (struct line){
			.base.addr = phys,
			.first_site = vec_index(&profile->sites, site),
		};
	site->line = profile->lines.len - 1;
	line = &profile->lines.items[site->line];
	line->nr_sites++;
	line->base.samples[contended] += site->count;
	profile->stats.seen += site->count;
	profile->stats.kept += site->count;
	profile->stats.contended += contended ? site->count : 0;
	for (u32 i = 0; i < KC2C_NR_CLASSES; i++) {
		if (site->kind & KC2C_KIND(i)) {
			line->base.counts[i] += site->count;
			profile->stats.counts[i] += site->count;
		}
	}
}

struct site *draft_add(struct profile *profile, struct draft_site draft)
{
	struct site *site = vec_push(&profile->sites);

	*site = (struct site){
		.addr = (profile->objects.items[draft.object].start ?: DRAFT_BASE) + draft.offset,
		.count = draft.count,
		.latency = draft.kind & KC2C_KIND_HITM ? draft.count * MISS_CYCLES : 0,
		.kind = draft.kind,
		.size = draft.size,
		.code = add_code(profile, draft.function, draft.code_flags),
		.stack = draft.stack,
		.object = draft.object,
		.object_offset = draft.object ? draft.offset : 0,
		.field = add_field(profile, &draft),
		.pid = 100,
		.tid = draft.tid ?: 100U + draft.cpu,
		.comm = profile_add_str(profile, "bench"),
		.cpu = draft.cpu,
		.node = draft.cpu / 2,
	};
	count_site(profile, site);
	return site;
}

u32 draft_stack(struct profile *profile, const char *const *functions, u32 len, const char *cut_in)
{
	struct stack *stack = vec_push(&profile->stacks);

	*stack = (struct stack){ .first = profile->ids.len, .len = len };
	for (u32 i = 0; i < len; i++) {
		const bool locking = !strncmp(functions[i], "spin_", strlen("spin_"));

		*vec_push(&profile->ids) = add_code(profile, functions[i],
						    CODE_RETURN | (locking ? CODE_LOCKING : 0));
	}
	if (cut_in) {
		stack->cut_in = profile->binaries.len;
		vec_push(&profile->binaries)->path = profile_add_str(profile, cut_in);
	}
	return profile->stacks.len - 1;
}

void draft_file(struct profile *profile, u64 start, u64 true_misses, u64 false_misses)
{
	const u32 file = draft_object(profile, "filp", "struct file", start, 232);

	for (u16 cpu = 0; cpu < 2; cpu++) {
		draft(profile, file, 56, "f_count", "fput", ATOMIC_MISS, true_misses, cpu);
		if (false_misses)
			draft(profile, file, 40, "f_op", "vfs_read", MISS, false_misses, cpu);
	}
}

void draft_save(const struct profile *profile, const char *path)
{
	if (profile_save(profile, path)) {
		notice("%s", failure());
		abort();
	}
}
