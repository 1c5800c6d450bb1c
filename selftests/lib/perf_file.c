// SPDX-License-Identifier: GPL-2.0
/* See tools/perf/Documentation/perf.data-file-format.txt, which has these numbers. */
#include "lib/perf_file.h"

#include <err.h>
#include <zstd.h>

#define FILE_HEADER_SIZE 104
#define SPE_PMU_TYPE 9
#define COMPRESSED_PIECE 1000

#define add_words(bytes, ...) \
	add_bytes(bytes, (const u64[]){ __VA_ARGS__ }, sizeof((const u64[]){ __VA_ARGS__ }))

static u64 pair(u32 first, u32 second)
{
	return first | (u64)second << 32;
}

void add_bytes(struct bytes *bytes, const void *data, size_t len)
{
	if (len)
		memcpy(vec_grow(&bytes->v, len), data, len);
}

void add_u32(struct bytes *bytes, u32 value)
{
	add_bytes(bytes, &value, sizeof(value));
}

void add_u64(struct bytes *bytes, u64 value)
{
	add_bytes(bytes, &value, sizeof(value));
}

void save_bytes(const struct bytes *bytes, const char *path)
{
	FILE *file = fopen(path, "w");

	if (!file || fwrite(bytes->v.items, 1, bytes->v.len, file) != bytes->v.len || fclose(file))
		err(EXIT_FAILURE, "%s", path);
}

static void add_padded(struct bytes *bytes, const char *text)
{
	memcpy(vec_grow(&bytes->v, ALIGN(strlen(text) + 1, 8)), text, strlen(text) + 1);
}

static void add_string(struct bytes *bytes, const char *text)
{
	add_u32(bytes, ALIGN(strlen(text) + 1, 8));
	add_padded(bytes, text);
}

/* Frees @body. */
static void add_record(struct bytes *bytes, u32 type, u16 misc, struct bytes *body)
{
	const struct perf_event_header header = { type, misc, sizeof(header) + body->v.len };

	add_bytes(bytes, &header, sizeof(header));
	add_bytes(bytes, body->v.items, body->v.len);
	vec_free(&body->v);
}

void perf_file_machine(struct perf_file *file, const char *arch, const char *cpuid)
{
	struct bytes *numa = &file->features[14], *pmus = &file->features[16];

	add_string(&file->features[4], "5.5.5-elsewhere");
	add_string(&file->features[6], arch);
	add_u64(&file->features[7], pair(4, 4));
	add_string(&file->features[9], cpuid);
	add_u32(numa, 2);
	add_words(&file->features[22], 1, 1 << 30, 2);
	for (u32 node = 0; node < 2; node++) {
		add_u32(numa, node);
		add_words(numa, 1 << 20, 1 << 19);
		add_string(numa, node ? "2-3" : "0-1");
		add_words(&file->features[22], node, 2, 2, 1 << node);
	}
	add_u32(pmus, 2);
	add_u32(pmus, PERF_TYPE_RAW);
	add_string(pmus, "cpu");
	add_u32(pmus, SPE_PMU_TYPE);
	add_string(pmus, "arm_spe_0");
}

struct perf_event_attr *perf_file_event(struct perf_file *file, u64 config, u64 sample_type)
{
	struct perf_event_attr *attr = vec_push(&file->events);

	attr->type = PERF_TYPE_RAW;
	attr->config = config;
	attr->sample_period = 1;
	attr->sample_type = sample_type;
	attr->sample_id_all = 1;
	attr->precise_ip = 2;
	return attr;
}

void perf_file_raw(struct perf_file *file, u32 type, u16 misc, const void *body, size_t len)
{
	struct bytes copy = {};

	add_bytes(&copy, body, len);
	add_record(&file->records, type, misc, &copy);
}

static void add_if(struct bytes *bytes, u64 wanted, u64 value)
{
	if (wanted)
		add_u64(bytes, value);
}

void perf_file_record(struct perf_file *file, u32 type, const struct kc2c_sample *origin,
		      const void *body, size_t len)
{
	const u64 fields = file->events.items->sample_type;
	struct bytes out = {};

	add_bytes(&out, body, len);
	add_if(&out, fields & PERF_SAMPLE_TID, pair(origin->pid, origin->tid));
	add_if(&out, fields & PERF_SAMPLE_TIME, file->time += 1000);
	add_if(&out, fields & PERF_SAMPLE_ID, 1);
	add_if(&out, fields & PERF_SAMPLE_STREAM_ID, 1);
	add_if(&out, fields & PERF_SAMPLE_CPU, origin->cpu);
	add_if(&out, fields & PERF_SAMPLE_IDENTIFIER, 1);
	add_record(&file->records, type, PERF_RECORD_MISC_USER, &out);
}

static void add_filler(struct bytes *out, u32 words)
{
	while (words--)
		add_u64(out, 0x5555555555555555);
}

static void add_registers(struct bytes *out, u64 mask)
{
	add_u64(out, mask ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_NONE);
	add_filler(out, __builtin_popcountll(mask));
}

/* A group has two members. */
static void add_read_values(struct bytes *out, u64 format, u64 id)
{
	add_if(out, format & PERF_FORMAT_GROUP, 2);
	add_if(out, !(format & PERF_FORMAT_GROUP), 9);
	add_if(out, format & PERF_FORMAT_TOTAL_TIME_ENABLED, 9);
	add_if(out, format & PERF_FORMAT_TOTAL_TIME_RUNNING, 9);
	for (int i = 0; i < (format & PERF_FORMAT_GROUP ? 2 : 1); i++) {
		add_if(out, format & PERF_FORMAT_GROUP, 9);
		add_if(out, format & PERF_FORMAT_ID, id);
		add_if(out, format & PERF_FORMAT_LOST, 0);
	}
}

static void add_variable_parts(struct bytes *out, const struct perf_event_attr *attr, u64 id,
			       u64 ip)
{
	const u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_READ)
		add_read_values(out, attr->read_format, id);
	if (type & PERF_SAMPLE_CALLCHAIN)
		add_words(out, 3, kc2c_is_kernel(ip) ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER, ip,
			  ip + 0x100);
	if (type & PERF_SAMPLE_RAW)
		add_words(out, pair(12, 7), 7);
	if (type & PERF_SAMPLE_BRANCH_STACK) {
		add_u64(out, 2);
		add_if(out, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX, 5);
		add_filler(out, 2 * 3 + (attr->branch_sample_type & 1 << 19 ? 2 : 0));
	}
	if (type & PERF_SAMPLE_REGS_USER)
		add_registers(out, attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER) {
		add_u64(out, attr->sample_stack_user);
		add_filler(out, attr->sample_stack_user / 8);
		add_if(out, attr->sample_stack_user, attr->sample_stack_user);
	}
}

void perf_file_sample(struct perf_file *file, u32 event, const struct kc2c_sample *sample)
{
	const struct perf_event_attr *attr = &file->events.items[event];
	const u64 type = attr->sample_type;
	struct bytes out = {};

	add_if(&out, type & PERF_SAMPLE_IDENTIFIER, event + 1);
	add_if(&out, type & PERF_SAMPLE_IP, sample->ip);
	add_if(&out, type & PERF_SAMPLE_TID, pair(sample->pid, sample->tid));
	add_if(&out, type & PERF_SAMPLE_TIME, file->time += 1000);
	add_if(&out, type & PERF_SAMPLE_ADDR, sample->addr);
	add_if(&out, type & PERF_SAMPLE_ID, event + 1);
	add_if(&out, type & PERF_SAMPLE_STREAM_ID, event + 1);
	add_if(&out, type & PERF_SAMPLE_CPU, sample->cpu);
	add_if(&out, type & PERF_SAMPLE_PERIOD, 1);
	add_variable_parts(&out, attr, event + 1, sample->ip);
	add_if(&out, type & PERF_SAMPLE_WEIGHT, sample->latency);
	add_if(&out, type & PERF_SAMPLE_WEIGHT_STRUCT, pair(sample->latency, 0x00070007));
	add_if(&out, type & PERF_SAMPLE_DATA_SRC, sample->data_src);
	add_if(&out, type & PERF_SAMPLE_TRANSACTION, 3);
	if (type & PERF_SAMPLE_REGS_INTR)
		add_registers(&out, attr->sample_regs_intr);
	add_if(&out, type & PERF_SAMPLE_PHYS_ADDR, sample->phys);
	add_if(&out, type & PERF_SAMPLE_CGROUP, 1);
	add_if(&out, type & PERF_SAMPLE_DATA_PAGE_SIZE, 4096);
	add_if(&out, type & PERF_SAMPLE_CODE_PAGE_SIZE, 4096);
	add_if(&out, type & PERF_SAMPLE_AUX, 0);
	add_record(&file->records, PERF_RECORD_SAMPLE,
		   kc2c_is_kernel(sample->ip) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		   &out);
}

static void add_task_record(struct perf_file *file, u32 type, u32 pid, u32 tid, struct bytes *body)
{
	perf_file_record(file, type, &(struct kc2c_sample){ .pid = pid, .tid = tid }, body->v.items,
			 body->v.len);
	vec_free(&body->v);
}

void perf_file_comm(struct perf_file *file, u32 pid, u32 tid, const char *comm)
{
	struct bytes body = {};

	add_u64(&body, pair(pid, tid));
	add_padded(&body, comm);
	add_task_record(file, PERF_RECORD_COMM, pid, tid, &body);
}

void perf_file_fork(struct perf_file *file, u32 pid, u32 tid, u32 parent)
{
	struct bytes body = {};

	add_words(&body, pair(pid, parent), pair(tid, parent), file->time);
	add_task_record(file, PERF_RECORD_FORK, pid, tid, &body);
}

void perf_file_mmap(struct perf_file *file, u32 pid, u64 start, u64 len, const char *path)
{
	struct bytes body = {};

	add_words(&body, pair(pid, pid), start, len, 0, pair(8, 1), 1234, 0, pair(5, 2));
	add_padded(&body, path);
	add_task_record(file, PERF_RECORD_MMAP2, pid, pid, &body);
}

static void add_build_id(struct bytes *out, u16 mode, const char *path)
{
	struct bytes body = {};

	add_u32(&body, -1);
	add_words(&body, 1, 2, pair(mode, 20));
	add_padded(&body, path);
	add_record(out, 67, mode | 1 << 15, &body);
}

static void add_capabilities(struct bytes *out)
{
	add_u32(out, 1);
	add_string(out, "pmu_name");
	add_string(out, "skylake");
}

void perf_file_details(struct perf_file *file, const char *program)
{
	struct bytes *features = file->features;
	struct bytes index = {};

	add_build_id(&features[2], PERF_RECORD_MISC_KERNEL, "[kernel.kallsyms]");
	add_build_id(&features[2], PERF_RECORD_MISC_USER, program);
	add_build_id(&file->records, PERF_RECORD_MISC_USER, program);
	add_string(&features[8], "Some CPU");
	add_u32(&features[11], 2);
	add_string(&features[11], "perf");
	add_string(&features[11], program);
	add_words(&features[20], pair(1, 1), pair(1, 64));
	add_capabilities(&features[28]);
	add_u32(&features[31], 1);
	add_capabilities(&features[31]);
	add_string(&features[31], "cpu");

	add_u64(&features[12], pair(file->events.len, 0));
	add_u64(&index, file->events.len);
	for (u32 i = 0; i < file->events.len; i++) {
		add_u32(&features[12], 0);
		add_string(&features[12], i ? "stores" : "loads");
		add_words(&index, i + 1, i, i, -1);
	}
	add_record(&file->records, 69, 0, &index);
}

void perf_file_spe(struct perf_file *file, u64 midr)
{
	static const u64 clock[] = { 0, 1, 0, 0, 0, 1 };
	struct bytes info = {};

	perf_file_event(file, 0, C2C_SAMPLE_TYPE)->type = SPE_PMU_TYPE;
	perf_file_raw(file, 79, 0, clock, sizeof(clock));
	add_u64(&info, 4);
	if (midr)
		add_words(&info, 2, 4, SPE_PMU_TYPE, 4);
	else
		add_words(&info, SPE_PMU_TYPE, 1);
	for (u32 cpu = 0; midr && cpu < 4; cpu++)
		add_words(&info, 0x1010101010101010, cpu, 4, midr, SPE_PMU_TYPE, 1024, 0);
	add_record(&file->records, 70, 0, &info);
}

void perf_file_aux(struct perf_file *file, u32 cpu, const struct spe_access *accesses, u32 n)
{
	const u64 body[] = { (u64)n * SPE_RECORD_SIZE, file->records.v.len * 8ULL, 0, pair(cpu, -1),
			     cpu };

	perf_file_raw(file, 71, 0, body, sizeof(body));
	for (u32 i = 0; i < n; i++)
		spe_encode(&accesses[i], vec_grow(&file->records.v, SPE_RECORD_SIZE));
}

static void add_compressed(struct bytes *out, const struct bytes *records, u32 form)
{
	ZSTD_CCtx *zstd = ZSTD_createCCtx();

	for (size_t done = 0; done < records->v.len; done += COMPRESSED_PIECE) {
		ZSTD_inBuffer in = { records->v.items + done,
				     min_t(size_t, COMPRESSED_PIECE, records->v.len - done) };
		u8 buffer[2 * COMPRESSED_PIECE] = {};
		ZSTD_outBuffer packed = { buffer, sizeof(buffer) };
		struct bytes body = {};

		if (ZSTD_compressStream2(zstd, &packed, &in, ZSTD_e_flush))
			errx(EXIT_FAILURE, "cannot compress");
		add_if(&body, form & FORM_ZSTD_ALIGNED, packed.pos);
		add_bytes(&body, buffer,
			  form & FORM_ZSTD_ALIGNED ? ALIGN(packed.pos, 8) : packed.pos);
		add_record(out, form & FORM_ZSTD_ALIGNED ? 83 : 81, 0, &body);
		/* The end of a round. */
		add_record(out, 68, 0, &(struct bytes){});
	}
	ZSTD_freeCCtx(zstd);
}

static u32 attr_size(const struct perf_file *file)
{
	return file->attr_size ?: sizeof(struct perf_event_attr);
}

static void add_attr(struct bytes *out, const struct perf_file *file, u32 index)
{
	struct perf_event_attr attr = file->events.items[index];

	attr.size = attr_size(file);
	memcpy(vec_grow(&out->v, attr.size), &attr, min_t(size_t, attr.size, sizeof(attr)));
}

static void add_pipe(struct bytes *out, const struct perf_file *file, const struct bytes *records)
{
	add_u64(out, 16);
	for (u32 i = 0; i < file->events.len; i++) {
		struct bytes body = {};

		add_attr(&body, file, i);
		add_u64(&body, i + 1);
		add_record(out, 64, 0, &body);
	}
	for (u32 i = 0; i < ARRAY_SIZE(file->features); i++) {
		struct bytes body = {};

		if (!file->features[i].v.len)
			continue;
		add_u64(&body, i);
		add_bytes(&body, file->features[i].v.items, file->features[i].v.len);
		add_record(out, 80, 0, &body);
	}
	add_bytes(out, records->v.items, records->v.len);
}

static void add_file(struct bytes *out, const struct perf_file *file, const struct bytes *records)
{
	const u64 entry_size = attr_size(file) + 16;
	const u64 attrs = FILE_HEADER_SIZE + 8 * file->events.len;
	const u64 data = attrs + entry_size * file->events.len;
	u64 present = 0, next;

	for (u32 i = 0; i < ARRAY_SIZE(file->features); i++)
		present |= (u64) !!file->features[i].v.len << i;
	add_words(out, FILE_HEADER_SIZE, entry_size, attrs, data - attrs, data, records->v.len, 0,
		  0, present, 0, 0, 0);
	for (u32 i = 0; i < file->events.len; i++)
		add_u64(out, i + 1);
	for (u32 i = 0; i < file->events.len; i++) {
		add_attr(out, file, i);
		add_words(out, FILE_HEADER_SIZE + 8 * i, 8);
	}
	add_bytes(out, records->v.items, records->v.len);

	next = out->v.len + 16 * __builtin_popcountll(present);
	for (u32 i = 0; i < ARRAY_SIZE(file->features); next += file->features[i++].v.len)
		if (present >> i & 1)
			add_words(out, next, file->features[i].v.len);
	for (u32 i = 0; i < ARRAY_SIZE(file->features); i++)
		add_bytes(out, file->features[i].v.items, file->features[i].v.len);
}

struct bytes perf_file_finish(const struct perf_file *file, u32 form)
{
	struct bytes out = {}, packed = {};

	if (form & FORM_ZSTD)
		add_compressed(&packed, &file->records, form);
	add_bytes(&out, "PERFILE2", 8);
	(form & FORM_PIPE ? add_pipe : add_file)(&out, file,
						 form & FORM_ZSTD ? &packed : &file->records);
	vec_free(&packed.v);
	return out;
}

void perf_file_free(struct perf_file *file)
{
	vec_free(&file->events);
	vec_free(&file->records.v);
	for (u32 i = 0; i < ARRAY_SIZE(file->features); i++)
		vec_free(&file->features[i].v);
}
