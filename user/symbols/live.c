// SPDX-License-Identifier: GPL-2.0
/*
 * What can be learnt of a process only while it runs: its mappings from before
 * the recording, and which file a path meant in its own mount namespace.
 */
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "symbols/build_id.h"
#include "symbols/space.h"

#define MAX_HELD_FILES 256
#define MAX_PARENTS 8
#define DELETED " (deleted)"

static u64 to_ns(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* Inode numbers are reused at once, and files are rewritten in place. */
static bool changed_since(const struct stat *st, u64 monotonic)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return to_ns(now) - to_ns(st->st_mtim) < monotonic_ns() - monotonic;
}

static bool is_mapped_file(const char *path, const struct map_event *event, struct stat *st)
{
	return !stat(path, st) && S_ISREG(st->st_mode) && st->st_ino == event->inode &&
	       !changed_since(st, event->mapping.time);
}

/* Leaves in @path a way to the file of @event. */
static bool locate(const struct map_event *event, char path[PATH_MAX], struct stat *st)
{
	snprintf(path, PATH_MAX, "%s", event->path);
	if (is_mapped_file(path, event, st) && st->st_dev == event->device)
		return true;

	/* A container's file, or one on btrfs or overlayfs, where stat() tells another device. */
	snprintf(path, PATH_MAX, "/proc/%u/root%s", event->pid, event->path);
	if (is_mapped_file(path, event, st))
		return true;

	/* A deleted file. Only the program's own link can be followed without privilege. */
	snprintf(path, PATH_MAX, "/proc/%u/exe", event->pid);
	if (is_mapped_file(path, event, st))
		return true;
	snprintf(path, PATH_MAX, "/proc/%u/map_files/%llx-%llx", event->pid, event->mapping.start,
		 event->mapping.end);
	if (is_mapped_file(path, event, st))
		return true;
	snprintf(path, PATH_MAX, "%s", event->path);
	return is_mapped_file(path, event, st);
}

static void describe(struct maps *maps, struct backing *backing, const struct map_event *event,
		     const char *way, const struct stat *st)
{
	const int fd __close = open(way, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const char *deleted = strstr(event->path, DELETED);
	struct stat ours;

	backing->path = xstrdup(event->path);
	if (deleted && !strcmp(deleted, DELETED))
		backing->path[deleted - event->path] = '\0';
	backing->inode = st->st_ino;
	backing->mtime_ns = to_ns(st->st_mtim);
	if (fd < 0)
		return;
	backing->build_id = build_id_of_fd(fd);

	/* An open file keeps its mount busy, so hold only those with no other way to them. */
	if (!stat(backing->path, &ours) && ours.st_dev == st->st_dev && ours.st_ino == st->st_ino)
		return;
	if (maps->nr_held < MAX_HELD_FILES) {
		maps->nr_held++;
		backing->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	}
}

static bool identify(struct maps *maps, struct map_event *event)
{
	char way[PATH_MAX];
	struct stat st;
	u32 index;

	if (!locate(event, way, &st))
		return false;
	index = maps_backing(maps, kc2c_hash(kc2c_hash(0, st.st_dev), st.st_ino), to_ns(st.st_mtim),
			     true);
	if (!maps->backings.items[index].path)
		describe(maps, &maps->backings.items[index], event, way, &st);
	event->mapping.backing = index;
	return true;
}

void maps_add_live(struct maps *maps, struct map_event *event)
{
	const struct mapping *mapping = &event->mapping;

	if (mapping->exec && path_is_file(event->path) && !identify(maps, event)) {
		/* It may have been identified before it was deleted. */
		if (mapping->from_proc && maps_find(maps, event->pid, "", mapping->start, MAP_CODE))
			return;
		/* Whatever has this path and inode later is another file. */
		event->inode = 0;
	}
	maps_add_mapping(maps, event);
}

/* "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH" */
static bool parse_maps_line(char *line, struct map_event *event)
{
	unsigned int major, minor;
	char permissions[5];
	int path_at = 0;

	line[strcspn(line, "\n")] = '\0';
	if (sscanf(line, "%llx-%llx %4c %llx %x:%x %llu %n", &event->mapping.start,
		   &event->mapping.end, permissions, &event->mapping.offset, &major, &minor,
		   &event->inode, &path_at) != 7)
		return false;
	event->mapping.exec = permissions[2] == 'x';
	event->device = makedev(major, minor);
	event->path = line[path_at] ? line + path_at : "//anon";
	return true;
}

static void read_one(struct maps *maps, u32 pid)
{
	char *path __free = xasprintf("/proc/%u/maps", pid);
	const u64 now = monotonic_ns();
	FILE *file __fclose = fopen(path, "re");
	char *line __free = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0) {
		struct map_event event = { .pid = pid,
					   .mapping = { .time = now, .from_proc = true } };

		if (parse_maps_line(line, &event))
			maps_add_live(maps, &event);
	}
}

void maps_read_proc(struct maps *maps, u32 pid)
{
	for (int depth = 0; pid && depth < MAX_PARENTS; depth++) {
		struct process *process;

		process = maps_process(maps, pid) ?: maps_add_process(maps, pid);
		if (!process || (depth && process->nr_reads))
			return;
		process->read_time = monotonic_ns();
		process->nr_reads++;

		/* A live process shows all that it inherited. */
		if (!process_has_exited(process)) {
			read_one(maps, pid);
			return;
		}
		if (!process->births.len)
			return;
		pid = process->births.items[process->births.len - 1].parent;
	}
}
