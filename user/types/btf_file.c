// SPDX-License-Identifier: GPL-2.0
#include "types/btf_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_RESOLVE_DEPTH 32

/* The two ends of a name tell nearly all names apart, at a fixed cost. */
static u32 bucket(const struct btf_file *file, const char *name)
{
	size_t len = strlen(name);
	u64 head = 0, tail = 0;

	if (len < sizeof(head)) {
		memcpy(&head, name, len);
	} else {
		memcpy(&head, name, sizeof(head));
		memcpy(&tail, name + len - sizeof(tail), sizeof(tail));
	}
	return kc2c_hash(kc2c_hash(len, head), tail) >> (64 - file->bits);
}

static void index_names(struct btf_file *file)
{
	file->bits = ilog2(file->offsets.len + 2);
	file->heads = xcalloc(1UL << file->bits, sizeof(*file->heads));
	file->next = xcalloc(file->offsets.len + 1, sizeof(*file->next));

	for (u32 i = file->offsets.len; i--;) {
		const struct btf_type *type = file->data + file->offsets.items[i];
		u32 *head;

		if (!type->name_off)
			continue;
		head = &file->heads[bucket(file, btf_file_name(file, type->name_off))];
		file->next[i] = *head;
		*head = file->first_id + i;
	}
}

/* With what follows it. 0 for a kind that is newer than this code. */
static u64 size_of(const struct btf_type *type)
{
	static const struct {
		u8 once;
		u8 each;
	} extras[] = {
		[BTF_KIND_INT] = { .once = sizeof(u32) },
		[BTF_KIND_ARRAY] = { .once = sizeof(struct btf_array) },
		[BTF_KIND_VAR] = { .once = sizeof(struct btf_var) },
		[BTF_KIND_DECL_TAG] = { .once = sizeof(struct btf_decl_tag) },
		[BTF_KIND_STRUCT] = { .each = sizeof(struct btf_member) },
		[BTF_KIND_UNION] = { .each = sizeof(struct btf_member) },
		[BTF_KIND_ENUM] = { .each = sizeof(struct btf_enum) },
		[BTF_KIND_FUNC_PROTO] = { .each = sizeof(struct btf_param) },
		[BTF_KIND_DATASEC] = { .each = sizeof(struct btf_var_secinfo) },
		[BTF_KIND_ENUM64] = { .each = sizeof(struct btf_enum64) },
	};
	const u32 kind = btf_kind(type);

	if (!kind || kind >= ARRAY_SIZE(extras))
		return 0;
	return sizeof(*type) + extras[kind].once + (u64)extras[kind].each * btf_vlen(type);
}

static bool find_types(struct btf_file *file, u64 at, u64 end)
{
	while (at + sizeof(struct btf_type) <= end && size_of(file->data + at)) {
		*vec_push(&file->offsets) = at;
		at += size_of(file->data + at);
	}
	return at == end;
}

static int parse(struct btf_file *file)
{
	const struct btf_header *header = file->data;
	u64 types, strings;

	if (header->magic != BTF_MAGIC || header->version != BTF_VERSION)
		return -ENOEXEC;
	types = (u64)header->hdr_len + header->type_off;
	strings = (u64)header->hdr_len + header->str_off;
	if (types % sizeof(u32) || types + header->type_len > file->size ||
	    strings + header->str_len > file->size)
		return -ENOEXEC;

	file->strings = file->data + strings;
	file->strings_len = header->str_len;
	file->first_id = file->base ? btf_file_end(file->base) : 1;
	file->first_string = file->base ? file->base->strings_len : 0;
	if ((file->strings_len && file->strings[file->strings_len - 1]) ||
	    !find_types(file, types, types + header->type_len))
		return -ENOEXEC;
	index_names(file);
	return 0;
}

static int parse_or_close(struct btf_file *file, int err)
{
	err = err ?: parse(file);
	if (err)
		btf_file_close(file);
	return err;
}

static bool is_plausible(u64 size)
{
	return size >= sizeof(struct btf_header) && size <= UINT32_MAX;
}

/* Unlike the heap's, this memory is given back at once, and takes no fault for each page. */
static void *map_blank(size_t size)
{
	void *data = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (data == MAP_FAILED)
		out_of_memory();
	return data;
}

static int read_all(int fd, struct btf_file *file)
{
	file->data = map_blank(file->size);
	for (ssize_t done = 0, got; done < file->size; done += got) {
		got = read(fd, file->data + done, file->size - done);
		if (got <= 0)
			return got ? -errno : -ENOEXEC;
	}
	return 0;
}

int btf_file_open(struct btf_file *file, const char *path, const struct btf_file *base)
{
	const int fd __close = open(path, O_RDONLY | O_CLOEXEC);
	struct stat st;

	*file = (struct btf_file){};
	if (fd < 0 || fstat(fd, &st))
		return -errno;
	if (!is_plausible(st.st_size))
		return -ENOEXEC;

	file->base = base;
	file->size = st.st_size;
	/* Since Linux 6.16 the kernel's own can be mapped. */
	file->data = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, fd, 0);
	return parse_or_close(file, file->data == MAP_FAILED ? read_all(fd, file) : 0);
}

int btf_file_copy(struct btf_file *file, const void *data, size_t size)
{
	*file = (struct btf_file){};
	if (!is_plausible(size))
		return -ENOEXEC;
	file->size = size;
	file->data = memcpy(map_blank(size), data, size);
	return parse_or_close(file, 0);
}

void btf_file_close(struct btf_file *file)
{
	if (file->data)
		munmap(file->data, file->size);
	vec_free(&file->offsets);
	free(file->heads);
	free(file->next);
	*file = (struct btf_file){};
}

int kernel_btf_check(void)
{
	struct btf_file file;
	const int err = btf_file_open(&file, KERNEL_BTF, NULL);

	btf_file_close(&file);
	return err;
}

const struct btf_type *btf_file_type(const struct btf_file *file, u32 id)
{
	static const struct btf_type void_type;

	if (file->base && id < file->first_id)
		file = file->base;
	id -= file->first_id;
	return id < file->offsets.len ? file->data + file->offsets.items[id] : &void_type;
}

const char *btf_file_name(const struct btf_file *file, u32 offset)
{
	if (offset < file->first_string)
		file = file->base;
	offset -= file->first_string;
	return offset < file->strings_len ? file->strings + offset : "";
}

u32 btf_file_resolve(const struct btf_file *file, u32 id)
{
	for (int depth = 0; depth < MAX_RESOLVE_DEPTH; depth++) {
		const struct btf_type *type = btf_file_type(file, id);

		if (!btf_is_mod(type) && !btf_is_typedef(type))
			return btf_is_void(type) ? 0 : id;
		id = type->type;
	}
	return 0;
}

u32 btf_file_find(const struct btf_file *file, const char *name, u32 kind, u32 id)
{
	id = id ? file->next[id - file->first_id] : file->heads[bucket(file, name)];

	for (; id; id = file->next[id - file->first_id]) {
		const struct btf_type *type = btf_file_type(file, id);

		if (btf_kind(type) == kind && !strcmp(btf_file_name(file, type->name_off), name))
			break;
	}
	return id;
}
