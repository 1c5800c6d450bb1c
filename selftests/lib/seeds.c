// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "lib/inputs.h"
#include "perfdata/perfdata.h"
#include "profile/file.h"
#include "profile/sections.h"
#include "util/stream.h"

#define PID 4100
#define USER_DATA 0x7f0000001000ULL
#define KERNEL_DATA 0xffff888000200000ULL

/* Two lines, one of the kernel's and one of a process, each shared falsely. */
static struct kc2c_sample nth_sample(u32 n)
{
	const bool in_kernel = n & 4, stores = n & 1;
	const u64 offset = stores ? 0 : 8;

	return (struct kc2c_sample){
		.addr = (in_kernel ? KERNEL_DATA : USER_DATA) + offset,
		.phys = 0x200000 + (in_kernel ? 0 : 64) + offset,
		.ip = (in_kernel ? 0xffffffff81000000 : 0x400000) + offset,
		.data_src = stores ? SRC_STORE : SRC_HITM,
		.pid = PID,
		.tid = PID + stores,
		.latency = 100,
		.cpu = n % 4,
	};
}

static void begin(struct perf_file *file)
{
	perf_file_comm(file, PID, PID, "bench");
	perf_file_fork(file, PID, PID + 1, PID);
	perf_file_mmap(file, PID, 0x400000, 0x1000, "/nowhere/bench");
	perf_file_mmap(file, PID, USER_DATA, 0x1000, "[heap]");
}

static struct perf_file sampled(u64 sample_type, u32 nr_samples)
{
	struct perf_file file = {};

	perf_file_machine(&file, "x86_64", "GenuineIntel,6,85,4");
	perf_file_event(&file, 0x01cd, sample_type)->read_format = PERF_FORMAT_ID;
	perf_file_event(&file, 0x82d0, sample_type)->read_format = PERF_FORMAT_ID;
	begin(&file);
	for (u32 i = 0; i < nr_samples; i++) {
		const struct kc2c_sample sample = nth_sample(i);

		perf_file_sample(&file, i % 2, &sample);
	}
	return file;
}

/* The records and features that the other seeds do without. */
static struct perf_file detailed(void)
{
	static const u32 types[] = { PERF_RECORD_LOST, PERF_RECORD_LOST_SAMPLES,
				     PERF_RECORD_THROTTLE, PERF_RECORD_AUX, PERF_RECORD_EXIT };
	const u64 body[] = { PID | (u64)PID << 32, PID | (u64)PID << 32, 1 };
	const struct kc2c_sample task = nth_sample(0);
	struct perf_file file = sampled(C2C_SAMPLE_TYPE & ~PERF_SAMPLE_CPU, 8);

	perf_file_details(&file, "/nowhere/bench");
	perf_file_mmap(&file, -1, 0xffffffff81000000, 1 << 24, "[kernel.kallsyms]_text");
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		perf_file_record(&file, types[i], &task, body, sizeof(body));
	return file;
}

static struct spe_access nth_access(u32 n)
{
	const struct kc2c_sample sample = nth_sample(n);

	return (struct spe_access){
		sample.ip,	 sample.addr, sample.phys,  n * 9000,
		n & 2 ? PID : 0, .op = n & 1, .events = 12, .source = 8 + n % 7
	};
}

static struct perf_file traced(void)
{
	const struct kc2c_sample task = nth_sample(0);
	struct perf_file file = {};
	struct spe_access accesses[8];

	perf_file_machine(&file, "aarch64", "0x410fd0c0");
	perf_file_spe(&file, MIDR_N1);
	begin(&file);
	perf_file_record(&file, PERF_RECORD_SWITCH, &task, NULL, 0);
	for (u32 i = 0; i < ARRAY_SIZE(accesses); i++)
		accesses[i] = nth_access(i);
	perf_file_aux(&file, 0, accesses, ARRAY_SIZE(accesses));
	return file;
}

struct seeds perfdata_seeds(void)
{
	struct perf_file files[] = { sampled(C2C_SAMPLE_TYPE, 8),
				     sampled(PERF_SAMPLE_WEIGHT_STRUCT - 1, 4), detailed(),
				     traced() };
	struct seeds seeds = {};

	*vec_push(&seeds.list) = perf_file_finish(files, FORM_ZSTD);
	*vec_push(&seeds.list) = perf_file_finish(files, FORM_PIPE | FORM_ZSTD | FORM_ZSTD_ALIGNED);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		*vec_push(&seeds.list) = perf_file_finish(&files[i], 0);
		*vec_push(&seeds.list) = perf_file_finish(&files[i], FORM_PIPE);
		perf_file_free(&files[i]);
	}
	return seeds;
}

struct seeds spe_seeds(void)
{
	struct seeds seeds = {};
	struct bytes *trace = vec_push(&seeds.list);

	for (u32 i = 0; i < 8; i++) {
		const struct spe_access access = nth_access(i);

		spe_encode(&access, vec_grow(&trace->v, SPE_RECORD_SIZE));
	}
	return seeds;
}

/* What only a live recording would have: a typed object, and code with a source line. */
static void add_names(struct profile *profile)
{
	const str_id name = profile_add_str(profile, "name");
	const str_id type_name = profile_add_str(profile, SEED_TYPE);
	const u32 scalar = profile->types.len, object = profile->objects.len;
	const u32 field = profile->fields.len, source = profile->sources.len;

	*vec_push(&profile->types) = (struct type){ name, TYPE_SCALAR, 8, 8 };
	*vec_push(&profile->types) = (struct type){ name, TYPE_ARRAY, 56, 8, .element = scalar };
	*vec_push(&profile->types) = (struct type){ type_name, TYPE_STRUCT,	     64,
						    8,	       profile->members.len, 2 };
	*vec_push(&profile->members) = (struct member){ name, scalar };
	*vec_push(&profile->members) = (struct member){ profile_add_str(profile, "other"),
							scalar + 1, 64 };
	*vec_push(&profile->objects) = (struct object){
		KERNEL_DATA,
		64,
		.class = OBJECT_SLAB,
		.name = name,
		.type_name = type_name,
		.type = scalar + 2,
		.confidence = CONFIDENCE_CERTAIN,
		.align = 8,
	};
	*vec_push(&profile->fields) = (struct field){ name, 0, 8 };
	*vec_push(&profile->fields) = (struct field){ profile_add_str(profile, "other[0]"), 8, 8 };
	*vec_push(&profile->sources) = (struct source_line){ name, name, 1 };
	*vec_push(&profile->sources) = (struct source_line){ name, name, 2, source };
	*vec_push(&profile->output) = profile_add_str(profile, "100 ops");

	vec_for_each(site, &profile->sites) {
		if (!kc2c_is_kernel(site->addr))
			continue;
		site->object = object;
		site->object_offset = site->addr - KERNEL_DATA;
		site->field = field + site->object_offset / 8;
		profile->codes.items[site->code].symbol = name;
		profile->codes.items[site->code].source = source + 1;
	}
}

void *sections_of(const struct profile *profile, size_t *size)
{
	char *data;
	FILE *out = xmemstream(&data, size);

	profile_encode(profile, out);
	fclose(out);
	return data;
}

struct seeds profile_seeds(void)
{
	struct perf_file recording = sampled(C2C_SAMPLE_TYPE | PERF_SAMPLE_CALLCHAIN, 800);
	struct bytes perf_data = perf_file_finish(&recording, FORM_PIPE);
	FILE *file __fclose = fmemopen(perf_data.v.items + PERFDATA_MAGIC_LEN,
				       perf_data.v.len - PERFDATA_MAGIC_LEN, "r");
	struct seeds seeds = {};
	struct profile profile;
	size_t size;
	char *data;
	FILE *out;

	profile_init(&profile);
	if (perfdata_read(file, "seed", &(struct naming_options){}, &profile))
		errx(EXIT_FAILURE, "%s", failure());
	add_names(&profile);

	data = sections_of(&profile, &size);
	add_bytes(vec_push(&seeds.list), data, size);
	free(data);
	out = open_memstream(&data, &size);
	profile_write(&profile, out);
	fclose(out);
	add_bytes(vec_push(&seeds.list), data, size);
	free(data);
	profile_free(&profile);
	vec_free(&perf_data.v);
	perf_file_free(&recording);
	return seeds;
}
