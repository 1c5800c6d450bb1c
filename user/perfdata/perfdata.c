// SPDX-License-Identifier: GPL-2.0
#include "perfdata/perfdata.h"

#include "perfdata/describe.h"
#include "perfdata/header.h"

int perfdata_refuse(const char *magic, const char *name)
{
	if (!memcmp(magic, "2ELIFREP", PERFDATA_MAGIC_LEN))
		return fail(ENOTSUP,
			    "%s is from a big-endian machine, whose files kc2c cannot read", name);
	if (!memcmp(magic, "PERFFILE", PERFDATA_MAGIC_LEN))
		return fail(ENOTSUP, "%s is from a perf too old to sample memory accesses", name);
	return 0;
}

/* A file describes its machine after its records, so one that comes by pipe must be stored. */
static FILE *store(FILE *pipe)
{
	FILE *file = tmpfile();
	char buffer[1 << 16];
	size_t len;

	if (!file || fseeko(file, PIPE_HEADER_SIZE, SEEK_SET))
		goto fail;
	while ((len = fread(buffer, 1, sizeof(buffer), pipe)))
		if (fwrite(buffer, 1, len, file) != len)
			goto fail;
	if (!ferror(pipe) && !fseeko(file, PIPE_HEADER_SIZE, SEEK_SET))
		return file;
fail:
	close_file(&file);
	return NULL;
}

/* perf record --threads leaves the records of its threads in data.0, data.1 and so on. */
static int read_siblings(struct reader *reader, const char *name)
{
	for (u32 i = 0;; i++) {
		char *path __free = xasprintf("%s.%u", name, i);
		FILE *file __fclose = fopen(path, "re");
		int err;

		if (!file)
			return errno == ENOENT ? 0 : fail_errno("cannot open %s", path);
		err = reader_read(reader, file, path, STREAM_TO_EOF);
		if (err)
			return err;
	}
}

static int read_file(struct reader *reader, FILE *file, const char *name, u64 header_size)
{
	FILE *stored __fclose = NULL;
	struct data_section data;
	int err;

	if (ftello(file) < 0) {
		stored = store(file);
		if (!stored)
			return fail_errno("cannot copy %s to a temporary file", name);
		file = stored;
	}
	err = header_read(file, name, header_size, &reader->setting, &data);
	if (err)
		return err;
	reader->end = data.truncated ? STREAM_TRUNCATED : STREAM_WHOLE;
	err = reader_read(reader, file, name, data.size);
	return err || !reader->setting.is_directory ? err : read_siblings(reader, name);
}

static int check_samples(struct reader *reader, const char *name)
{
	const struct kc2c_stats *stats = reader->local ? local_stats(reader->local) : NULL;

	if (stats && (stats->counts[KC2C_LOAD] || stats->counts[KC2C_STORE]))
		return 0;
	if (reader->end || !reader->setting.events.list.len)
		return fail(ENODATA, "%s is %s, and has no memory samples before that point", name,
			    reader->end == STREAM_CORRUPT ? "corrupt" : "truncated");
	return fail(
		ENODATA,
		"%s has no memory samples; record with kc2c, perf c2c record or perf mem record",
		name);
}

static int make_profile(struct reader *reader, const struct naming_options *naming,
			struct profile *profile)
{
	struct snapshot snapshot __cleanup(snapshot_free) = {};
	const struct naming_input input = {
		.options = naming,
		.snapshot = &snapshot,
		.maps = reader->setting.maps,
	};

	local_snapshot(reader->local, &snapshot);
	/* Naming can use the memory of the tables. */
	local_destroy(reader->local);
	reader->local = NULL;

	snapshot_to_profile(&snapshot, profile);
	threads_name_sites(&reader->threads, profile);
	describe_recording(reader, profile);
	return profile_name(profile, &input);
}

int perfdata_read(FILE *file, const char *name, const struct naming_options *naming,
		  struct profile *profile)
{
	struct reader *reader;
	u64 header_size;
	int err;

	if (fread(&header_size, sizeof(header_size), 1, file) != 1)
		return fail(EINVAL, "%s is truncated within its header", name);
	reader = reader_create();
	if (header_size == PIPE_HEADER_SIZE)
		err = reader_read(reader, file, name, STREAM_TO_EOF);
	else
		err = read_file(reader, file, name, header_size);
	err = err ?: check_samples(reader, name) ?: make_profile(reader, naming, profile);
	reader_destroy(reader);
	return err;
}
