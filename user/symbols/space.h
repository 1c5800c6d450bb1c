/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of struct maps, for the files of this directory. */
#ifndef KC2C_SYMBOLS_SPACE_H
#define KC2C_SYMBOLS_SPACE_H

#include "symbols/maps.h"
#include "util/map.h"
#include "util/vec.h"

/* What a mapping shows: a file, or memory with a name such as "[heap]". */
struct backing {
	char *path;
	char *build_id; /* NULL if unknown */
	u64 inode;
	u64 mtime_ns; /* if the file was seen while it was mapped, else 0 */
	int fd; /* held where @path does not lead to the file, else -1 */
	bool opened;
	struct image *image; /* NULL if it was not found */
};

struct mapping {
	u64 start;
	u64 end;
	u64 offset;
	u64 time;
	u32 backing;
	bool exec;
	bool from_proc; /* so it was made at some point before @time */
};

/* A fork or an exec: the start of an address space. */
struct birth {
	u64 time;
	u32 parent; /* 0 for an exec */
	char comm[KC2C_COMM_LEN];
};

struct process {
	u32 pid;
	bool keep;
	u64 exit_time;
	u64 read_time; /* of its /proc/PID/maps */
	u32 nr_reads;
	VEC(struct birth) births; /* by time */
	VEC(struct mapping) mappings;
};

/* perf's pid for the kernel and its modules. */
#define KERNEL_PID 0xffffffffU
/* Its path for vmlinux, which the name of the symbol at the offset follows. */
#define PERF_KERNEL_PATH "[kernel.kallsyms]"

struct maps {
	VEC(struct process) processes;
	struct map process_index;
	u32 nr_entries; /* processes, births and mappings */
	u32 next_sweep;
	bool lost; /* events were, or there was no room for them */
	bool watched;
	struct map seen; /* mappings, against repeats */

	VEC(struct backing) backings;
	struct map backing_index;
	struct map listed_index; /* by path, to backings made for perf.data's build-ID table */
	u32 nr_held;
	VEC(struct image *) images; /* all that are open */
};

/* A mapping as the kernel tells of it. */
struct map_event {
	u32 pid;
	struct mapping mapping;
	const char *path;
	u64 device;
	u64 inode;
	const u8 *build_id;
	u32 build_id_len;
};

/* False if @record is no valid MMAP or MMAP2. @event points into it. */
bool map_event_parse(const struct perf_event_header *record, u64 time, struct map_event *event);

/* Adds a mapping of a process that may still be running, and identifies its file. */
void maps_add_live(struct maps *maps, struct map_event *event);
/* Adds what /proc shows of @pid, and of the parents whose mappings it inherited. */
void maps_read_proc(struct maps *maps, u32 pid);

/* The index of the backing with this key. A new one has no path. 0 if there is no room. */
u32 maps_backing(struct maps *maps, u64 key1, u64 key2, bool exec);
/* Without a backing, @event->mapping gets one by its path. */
void maps_add_mapping(struct maps *maps, const struct map_event *event);

/* NULL if it is unknown. Valid until something is added. */
struct process *maps_process(const struct maps *maps, u32 pid);
/* The process to add one entry to, or NULL if there is no room. Moves the others. */
struct process *maps_add_process(struct maps *maps, u32 pid);
bool process_has_exited(const struct process *process);
/* NULL if unknown. */
const char *maps_build_id(const struct maps *maps, const struct backing *backing);

enum map_query {
	MAP_CODE, /* the executable mapping that holds the address */
	MAP_DATA, /* any that does */
	MAP_IMAGE, /* the nearest code of a file below it, whose data it may be */
};

/*
 * Samples carry no time, so @comm chooses among the programs that @pid has run.
 * NULL if there is no answer, or if different code had the address in turn.
 */
const struct mapping *maps_find(const struct maps *maps, u32 pid, const char *comm, u64 addr,
				enum map_query query);

static inline struct backing *backing_of(const struct maps *maps, const struct mapping *mapping)
{
	return &maps->backings.items[mapping->backing];
}

/* Anonymous memory goes by several names that look like paths. */
bool path_is_file(const char *path);

#endif
