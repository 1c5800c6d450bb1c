// SPDX-License-Identifier: GPL-2.0
#include "perfdata/header.h"

#include "perfdata/perfdata.h"

#define MAX_SECTION_SIZE (64 << 20)

struct sections {
	FILE *file;
	off_t base; /* where the magic is */
	u64 size;
};

static int fail_truncated(const char *name)
{
	return fail(EINVAL, "%s is truncated before its first record", name);
}

static bool is_present(const struct sections *sections, struct file_section section)
{
	return section.offset <= sections->size && section.size <= sections->size - section.offset;
}

/* The caller frees *@bytes. If they are not to be had, the cursor has overrun. */
static struct cursor read_section(const struct sections *sections, struct file_section section,
				  u8 **bytes)
{
	const bool present = is_present(sections, section) && section.size <= MAX_SECTION_SIZE;

	*bytes = xreallocarray(*bytes, present ? section.size : 0, 1);
	if (!present || fseeko(sections->file, sections->base + section.offset, SEEK_SET) ||
	    fread(*bytes, 1, section.size, sections->file) != section.size)
		return (struct cursor){ *bytes, .overrun = true };
	return (struct cursor){ *bytes, section.size };
}

static int read_events(const struct sections *sections, const struct file_header *header,
		       const char *name, struct events *events)
{
	u8 *attr_bytes __free = NULL, *id_bytes __free = NULL;
	struct cursor attrs = read_section(sections, header->attrs, &attr_bytes);
	int err = attrs.overrun ? fail_truncated(name) : 0;

	while (!err && attrs.left) {
		struct file_section where;
		const struct cursor attr = take_cursor(&attrs, header->attr_size - sizeof(where));
		struct cursor ids;

		take_bytes(&attrs, &where, sizeof(where));
		ids = read_section(sections, where, &id_bytes);
		err = ids.overrun ? fail_truncated(name) : events_add(events, attr, ids, name);
	}
	return err;
}

/* Returns false if any is missing. */
static bool read_features(const struct sections *sections, const struct file_header *header,
			  struct setting *setting)
{
	struct file_section entry = { header->data.offset + header->data.size, sizeof(entry) };
	u8 *bytes __free = NULL;

	for (u32 feature = 0; feature < NR_FEATURE_BITS; feature++) {
		struct file_section where;
		struct cursor data;

		if (!(header->features[feature / 64] >> feature % 64 & 1))
			continue;
		data = read_section(sections, entry, &bytes);
		entry.offset += sizeof(entry);
		take_bytes(&data, &where, sizeof(where));
		if (data.overrun || !is_present(sections, where))
			return false;
		if (setting_wants(feature))
			setting_add_feature(setting, feature,
					    read_section(sections, where, &bytes));
	}
	return true;
}

int header_read(FILE *file, const char *name, u64 header_size, struct setting *setting,
		struct data_section *data)
{
	struct sections sections = { file, ftello(file) - PIPE_HEADER_SIZE };
	struct file_header header = {};
	size_t rest;
	int err;

	if (header_size < PERFDATA_MAGIC_LEN + offsetof(struct file_header, unused))
		return fail(EINVAL, "%s is corrupt: its header has an impossible size", name);
	rest = min_t(u64, header_size - PIPE_HEADER_SIZE, sizeof(header) - sizeof(header.size));
	if (fread((u8 *)&header + sizeof(header.size), 1, rest, file) != rest)
		return fail(EINVAL, "%s is truncated within its header", name);
	if (fseeko(file, 0, SEEK_END))
		return fail_errno("cannot read %s", name);
	sections.size = ftello(file) - sections.base;

	err = read_events(&sections, &header, name, &setting->events);
	if (err)
		return err;
	if (header.data.offset > sections.size)
		return fail_truncated(name);

	/* perf fills in the size and adds the features last: it may have been killed. */
	data->size = header.data.size ?: STREAM_TO_EOF;
	data->truncated = !header.data.size || !is_present(&sections, header.data) ||
			  !read_features(&sections, &header, setting);
	if (fseeko(file, sections.base + header.data.offset, SEEK_SET))
		return fail_errno("cannot read %s", name);
	return 0;
}
