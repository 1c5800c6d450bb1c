// SPDX-License-Identifier: GPL-2.0
/*
 * Follows forks, execs and executable mappings through one perf event on each
 * CPU. Data mappings are not asked for: a benchmark may make millions, and would
 * be slowed by their records.
 *
 * The event also samples the running task a few times a second. Only processes
 * that are found busy have /proc read, while they still live. That covers those
 * older than the recording, and tells heap from stack.
 */
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "pmu/open.h"
#include "pmu/ring.h"
#include "symbols/space.h"
#include "util/cpus.h"

#define RING_SIZE (64 << 10)
#define SAMPLE_NS (50 * NSEC_PER_MSEC)
#define DRAIN_NS (100 * NSEC_PER_MSEC)
#define MAX_READS_PER_DRAIN 16
/* A read takes lines from the process, so each waits four times as long, this many times. */
#define MAX_BACKOFF 5

struct channel {
	int fd;
	struct ring ring;
};

struct watcher {
	struct maps *maps;
	int epoll;
	int timer;
	VEC(struct channel) channels;
	VEC(u32) busy; /* pids to read at the end of this drain */
};

/* The body of a sample, and the end of any other record. */
struct sample_id {
	u32 pid, tid;
	u64 time;
};

static bool open_channel(struct watcher *watcher, pid_t pid, u32 cpu)
{
	/*
	 * No build_id: the kernel would then parse every file that anyone maps,
	 * and it gives up on a page that is not in memory.
	 */
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = SAMPLE_NS,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.inherit = pid != -1,
		.exclude_kernel = pid != -1,
		.exclude_idle = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	/* A ring wakes us when it is half full. After its task has gone, it always would. */
	struct epoll_event half_full = { .events = EPOLLIN | EPOLLET };
	const int fd = event_open(&attr, pid, cpu, 0);
	struct channel *channel;

	if (fd < 0)
		return false;
	channel = vec_push(&watcher->channels);
	channel->fd = fd;
	return !ring_map(&channel->ring, fd, RING_SIZE) &&
	       !epoll_ctl(watcher->epoll, EPOLL_CTL_ADD, fd, &half_full);
}

static bool open_channels(struct watcher *watcher, pid_t pid)
{
	struct cpus online;

	if (cpus_online(&online))
		return false;
	cpus_for_each(cpu, &online)
		if (!open_channel(watcher, pid, cpu))
			return false;
	return true;
}

static bool start_timer(struct watcher *watcher)
{
	const struct timespec period = { .tv_nsec = DRAIN_NS };
	struct epoll_event ticked = { .events = EPOLLIN };

	watcher->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	return !timerfd_settime(watcher->timer, 0, &(struct itimerspec){ period, period }, NULL) &&
	       !epoll_ctl(watcher->epoll, EPOLL_CTL_ADD, watcher->timer, &ticked);
}

/* @pid is -1 for all. */
static struct watcher *open_watcher(struct maps *maps, pid_t pid)
{
	struct watcher *watcher = xcalloc(1, sizeof(*watcher));

	watcher->maps = maps;
	watcher->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (!start_timer(watcher) || !open_channels(watcher, pid)) {
		watcher_close(watcher);
		return NULL;
	}
	maps->watched = true;
	return watcher;
}

struct watcher *watcher_open_child(struct maps *maps, pid_t command)
{
	return command ? open_watcher(maps, command) : NULL;
}

struct watcher *watcher_open(struct maps *maps, pid_t command)
{
	return open_watcher(maps, -1) ?: watcher_open_child(maps, command);
}

int watcher_fd(const struct watcher *watcher)
{
	return watcher ? watcher->epoll : -1;
}

static bool is_due(const struct process *process, u64 now)
{
	return !process || !process->nr_reads ||
	       now >= process->read_time +
			       (DRAIN_NS << 2 * min_t(u32, process->nr_reads, MAX_BACKOFF));
}

static void take_record(struct watcher *watcher, const struct perf_event_header *record)
{
	struct map_event event;
	struct sample_id id;

	if (record->size < sizeof(*record) + sizeof(id))
		return;
	memcpy(&id, (const char *)record + record->size - sizeof(id), sizeof(id));

	if (record->type == PERF_RECORD_SAMPLE)
		*vec_push(&watcher->busy) = id.pid;
	else if (record->type == PERF_RECORD_LOST)
		watcher->maps->lost = true;
	else if (map_event_parse(record, id.time, &event))
		maps_add_live(watcher->maps, &event);
	else
		maps_add_record(watcher->maps, record, id.time);
}

void watcher_drain(struct watcher *watcher)
{
	const struct perf_event_header *record;
	struct epoll_event events[64];
	const u32 self = getpid();
	u32 reads = 0;
	u64 ticks;

	if (!watcher)
		return;
	/* These only clear the descriptor: each ring is read whatever they say. */
	epoll_wait(watcher->epoll, events, ARRAY_SIZE(events), 0);
	(void)!read(watcher->timer, &ticks, sizeof(ticks));

	vec_for_each(channel, &watcher->channels)
		while ((record = ring_next(&channel->ring)))
			take_record(watcher, record);

	vec_for_each(pid, &watcher->busy) {
		if (reads < MAX_READS_PER_DRAIN && *pid != self &&
		    is_due(maps_process(watcher->maps, *pid), monotonic_ns())) {
			maps_read_proc(watcher->maps, *pid);
			reads++;
		}
	}
	watcher->busy.len = 0;
}

void watcher_close(struct watcher *watcher)
{
	if (!watcher)
		return;
	vec_for_each(channel, &watcher->channels) {
		ring_unmap(&channel->ring);
		close(channel->fd);
	}
	vec_free(&watcher->channels);
	close_fd(&watcher->timer);
	close_fd(&watcher->epoll);
	vec_free(&watcher->busy);
	free(watcher);
}
