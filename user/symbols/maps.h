/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The address spaces of processes over time.
 *
 * Events carry their time and may be added in any order; all must use one
 * clock. A time of 0 means "before the recording". Memory is bounded: past the
 * limit, the processes that have exited and lived shortest are forgotten.
 */
#ifndef KC2C_SYMBOLS_MAPS_H
#define KC2C_SYMBOLS_MAPS_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "util/base.h"

struct maps;

struct maps *maps_create(void);
void maps_destroy(struct maps *maps);

/*
 * Takes a PERF_RECORD_MMAP, MMAP2, COMM, FORK or EXIT record, of the kernel and
 * its modules too, and ignores any other. @record->size bytes must be readable;
 * nothing else about it is trusted. @time is that of its sample_id, if any.
 */
void maps_add_record(struct maps *maps, const struct perf_event_header *record, u64 time);

/* An entry of perf.data's build-ID table. It may come before or after the records. */
void maps_add_build_id(struct maps *maps, const char *path, const u8 *id, size_t len);

/* Says that @pid has samples, so that it is the last to be forgotten. Cheap. */
void maps_keep(struct maps *maps, u32 pid);

/* Feeds @maps from the running system. */
struct watcher;

/*
 * Watches every process if that is allowed, and else @command and its
 * descendants. @command is a child that has yet to exec, or 0. Returns NULL if
 * nothing can be watched, which is no error: live processes are still in /proc.
 */
struct watcher *watcher_open(struct maps *maps, pid_t command);
/* Watches only @command and its descendants, for a recording of no others. */
struct watcher *watcher_open_child(struct maps *maps, pid_t command);

/* These take NULL. The descriptor is then -1, which poll() ignores. */
int watcher_fd(const struct watcher *watcher);
/* Call it when the descriptor is readable, and before naming a profile. */
void watcher_drain(struct watcher *watcher);
void watcher_close(struct watcher *watcher);

#endif
