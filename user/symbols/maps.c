// SPDX-License-Identifier: GPL-2.0
/* Collects the events that shape address spaces. lookup.c makes sense of them. */
#include <sys/sysmacros.h>

#include "symbols/build_id.h"
#include "symbols/image.h"
#include "symbols/patterns.h"
#include "symbols/space.h"

/* Data mappings get half of each limit, to leave room for code. */
#define MAX_ENTRIES (1U << 17)
#define MAX_BACKINGS (1U << 16)
#define MAX_MAPPINGS_OF_PROCESS (1U << 13)
#define MAX_BUILD_ID 20

/* The layouts that linux/perf_event.h describes in comments. */
struct mmap_record {
	struct perf_event_header header;
	u32 pid, tid;
	u64 start, len, offset;
};

struct mmap2_record {
	struct mmap_record base;
	union {
		struct {
			u32 major, minor;
			u64 inode, generation;
		};
		struct {
			u8 build_id_len, reserved[3];
			u8 build_id[MAX_BUILD_ID];
		};
	};
	u32 prot, flags;
};

struct task_record {
	struct perf_event_header header;
	u32 pid, ppid, tid, ptid;
};

struct comm_record {
	struct perf_event_header header;
	u32 pid, tid;
};

struct maps *maps_create(void)
{
	struct maps *maps = xcalloc(1, sizeof(*maps));

	*vec_push(&maps->backings) = (struct backing){ .path = xstrdup(""), .fd = -1 };
	return maps;
}

static void process_free(struct process *process)
{
	vec_free(&process->births);
	vec_free(&process->mappings);
}

void maps_destroy(struct maps *maps)
{
	if (!maps)
		return;
	vec_for_each(process, &maps->processes)
		process_free(process);
	vec_for_each(backing, &maps->backings) {
		free(backing->path);
		free(backing->build_id);
		close_fd(&backing->fd);
	}
	vec_for_each(image, &maps->images)
		image_close(*image);
	vec_free(&maps->processes);
	vec_free(&maps->backings);
	vec_free(&maps->images);
	map_free(&maps->process_index);
	map_free(&maps->backing_index);
	map_free(&maps->listed_index);
	map_free(&maps->seen);
	free(maps);
}

bool path_is_file(const char *path)
{
	static const char *const anonymous[] = { "//*",	   "/dev/zero*", "/anon_hugepage*",
						 "/SYSV*", "/memfd:*",	 NULL };

	return path[0] == '/' && !matches_any(path, anonymous);
}

struct process *maps_process(const struct maps *maps, u32 pid)
{
	const u32 index = map_get(&maps->process_index, pid, 0);

	return index ? &maps->processes.items[index - 1] : NULL;
}

static u64 birth_time(const struct process *process)
{
	return process->births.len ? process->births.items[process->births.len - 1].time : 0;
}

bool process_has_exited(const struct process *process)
{
	return process->exit_time > birth_time(process);
}

/* Those that lived shortest come last: they are the least likely to have samples. */
static int by_worth(const void *pa, const void *pb)
{
	const struct process *a = pa, *b = pb;

	return kc2c_cmp(b->keep, a->keep)				      ?:
		       kc2c_cmp(process_has_exited(a), process_has_exited(b)) ?:
		       kc2c_cmp(b->exit_time - birth_time(b), a->exit_time - birth_time(a));
}

/* Forgets processes until half of the room is free, or only needed ones are left. */
static void sweep(struct maps *maps)
{
	if (!maps->processes.items)
		return;
	vec_for_each(process, &maps->processes) {
		vec_for_each(birth, &process->births) {
			struct process *parent = maps_process(maps, birth->parent);

			if (parent && process->keep)
				parent->keep = true;
		}
	}
	vec_sort(&maps->processes, by_worth);

	while (maps->nr_entries > MAX_ENTRIES / 2) {
		struct process *last = &maps->processes.items[maps->processes.len - 1];

		if (last->keep || !process_has_exited(last))
			break;
		maps->nr_entries -= 1 + last->births.len + last->mappings.len;
		maps->processes.len--;
		process_free(last);
	}

	map_free(&maps->seen);
	map_free(&maps->process_index);
	vec_for_each(process, &maps->processes)
		*map_slot(&maps->process_index, process->pid,
			  0) = vec_index(&maps->processes, process) + 1;
}

struct process *maps_add_process(struct maps *maps, u32 pid)
{
	struct process *process;

	/* A sweep that frees little must not be repeated for every event. */
	if (maps->next_sweep) {
		maps->next_sweep--;
	} else if (maps->nr_entries >= MAX_ENTRIES) {
		sweep(maps);
		maps->next_sweep = MAX_ENTRIES / 4;
	}
	if (maps->nr_entries >= MAX_ENTRIES) {
		maps->lost = true;
		return NULL;
	}

	process = maps_process(maps, pid);
	if (!process) {
		process = vec_push(&maps->processes);
		process->pid = pid;
		*map_slot(&maps->process_index, pid, 0) = maps->processes.len;
		maps->nr_entries++;
	}
	return process;
}

void maps_keep(struct maps *maps, u32 pid)
{
	struct process *process = maps_process(maps, pid) ?: maps_add_process(maps, pid);

	if (process)
		process->keep = true;
}

static u64 hash_bytes(u64 hash, const void *bytes, size_t len)
{
	for (size_t i = 0; i < len; i++)
		hash = kc2c_hash(hash, ((const u8 *)bytes)[i]);
	return hash;
}

static u64 hash_path(const char *path)
{
	return hash_bytes(1, path, strlen(path));
}

u32 maps_backing(struct maps *maps, u64 key1, u64 key2, bool exec)
{
	u32 index = map_get(&maps->backing_index, key1, key2);

	if (index || maps->backings.len >= (exec ? MAX_BACKINGS : MAX_BACKINGS / 2))
		return index;
	index = maps->backings.len;
	vec_push(&maps->backings)->fd = -1;
	*map_slot(&maps->backing_index, key1, key2) = index;
	return index;
}

static u32 backing_by_path(struct maps *maps, const struct map_event *event)
{
	const u64 identity = hash_bytes(event->inode, event->build_id, event->build_id_len);
	const u32 index = maps_backing(maps, hash_path(event->path), identity, event->mapping.exec);
	struct backing *backing = &maps->backings.items[index];

	if (!backing->path) {
		backing->path = xstrdup(event->path);
		backing->inode = event->inode;
		if (event->build_id_len)
			backing->build_id = build_id_format(event->build_id, event->build_id_len);
	}
	return index;
}

void maps_add_build_id(struct maps *maps, const char *path, const u8 *id, size_t len)
{
	const struct map_event event = {
		.mapping.exec = true,
		.path = path,
		.build_id = id,
		.build_id_len = min_t(size_t, len, MAX_BUILD_ID),
	};
	const u32 index = backing_by_path(maps, &event);
	u32 *listed = index ? map_slot(&maps->listed_index, hash_path(path), 0) : NULL;

	/* Two files with one path, as in two containers, cannot be told apart. */
	if (listed)
		*listed = !*listed || *listed == index ? index : UINT32_MAX;
}

const char *maps_build_id(const struct maps *maps, const struct backing *backing)
{
	const u32 listed = map_get(&maps->listed_index, hash_path(backing->path), 0);

	if (backing->build_id || listed == UINT32_MAX)
		return backing->build_id;
	return maps->backings.items[listed].build_id;
}

void maps_add_mapping(struct maps *maps, const struct map_event *event)
{
	struct process *process = maps_add_process(maps, event->pid);
	struct mapping mapping = event->mapping;
	u64 what, where;

	if (!process || mapping.end <= mapping.start)
		return;
	if (process->mappings.len >= MAX_MAPPINGS_OF_PROCESS / (mapping.exec ? 1 : 2)) {
		maps->lost |= mapping.exec;
		return;
	}
	if (!mapping.backing)
		mapping.backing = backing_by_path(maps, event);

	/* A loop that maps and unmaps tells nothing new. */
	what = kc2c_hash(kc2c_hash((u64)event->pid << 32 | mapping.backing, mapping.exec),
			 birth_time(process));
	where = kc2c_hash(kc2c_hash(kc2c_hash(0, mapping.start), mapping.end), mapping.offset);
	if ((*map_slot(&maps->seen, what, where))++)
		return;
	*vec_push(&process->mappings) = mapping;
	maps->nr_entries++;
}

/* The string that follows the first @size bytes of @record, or NULL. */
static const char *trailing_string(const struct perf_event_header *record, size_t size)
{
	const char *text = (const char *)record + size;

	return record->size > size && memchr(text, '\0', record->size - size) ? text : NULL;
}

bool map_event_parse(const struct perf_event_header *record, u64 time, struct map_event *event)
{
	const u16 mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const bool full = record->type == PERF_RECORD_MMAP2;
	const size_t size = full ? sizeof(struct mmap2_record) : sizeof(struct mmap_record);
	const char *path = trailing_string(record, size);
	struct mmap2_record mmap;

	if ((!full && record->type != PERF_RECORD_MMAP) || !path ||
	    mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		return false;
	memcpy(&mmap, record, size);
	*event = (struct map_event){
		.pid = mode == PERF_RECORD_MISC_KERNEL ? KERNEL_PID : mmap.base.pid,
		.path = path,
		.mapping.start = mmap.base.start,
		.mapping.end = mmap.base.start + min(mmap.base.len, ~mmap.base.start),
		.mapping.offset = mmap.base.offset,
		.mapping.time = time,
		.mapping.exec = !(record->misc & PERF_RECORD_MISC_MMAP_DATA),
	};
	if (full && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		event->build_id = (const u8 *)record + offsetof(struct mmap2_record, build_id);
		event->build_id_len = min_t(u32, mmap.build_id_len, MAX_BUILD_ID);
	} else if (full) {
		event->device = makedev(mmap.major, mmap.minor);
		event->inode = mmap.inode;
	}
	return true;
}

static void add_birth(struct maps *maps, u32 pid, const struct birth *birth)
{
	struct process *process = maps_add_process(maps, pid);
	struct birth *at;

	if (!process || process->births.len >= MAX_MAPPINGS_OF_PROCESS)
		return;
	for (at = vec_push(&process->births);
	     at > process->births.items && at[-1].time > birth->time; at--)
		*at = at[-1];
	*at = *birth;
	maps->nr_entries++;
}

static void add_task_record(struct maps *maps, const struct perf_event_header *record, u64 time)
{
	struct task_record task;
	struct process *process;

	if (record->size < sizeof(task))
		return;
	memcpy(&task, record, sizeof(task));
	if (task.pid != task.tid)
		return;

	/* perf makes up a flagged fork for each process that it finds running. */
	if (record->type == PERF_RECORD_FORK) {
		if (task.ppid && !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
			add_birth(maps, task.pid,
				  &(struct birth){ .time = time, .parent = task.ppid });
		return;
	}
	process = maps_process(maps, task.pid) ?: maps_add_process(maps, task.pid);
	if (process)
		process->exit_time = max(process->exit_time, time);
}

static void add_exec_record(struct maps *maps, const struct perf_event_header *record, u64 time)
{
	const char *name = trailing_string(record, sizeof(struct comm_record));
	struct birth birth = { .time = time };
	struct comm_record comm;

	if (!name || !(record->misc & PERF_RECORD_MISC_COMM_EXEC))
		return;
	memcpy(&comm, record, sizeof(comm));
	snprintf(birth.comm, sizeof(birth.comm), "%s", name);
	add_birth(maps, comm.pid, &birth);
}

void maps_add_record(struct maps *maps, const struct perf_event_header *record, u64 time)
{
	struct map_event event;

	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		add_task_record(maps, record, time);
	else if (record->type == PERF_RECORD_COMM)
		add_exec_record(maps, record, time);
	else if (map_event_parse(record, time, &event))
		maps_add_mapping(maps, &event);
}
