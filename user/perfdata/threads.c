// SPDX-License-Identifier: GPL-2.0
#include "perfdata/threads.h"

/* Later threads go without a name. */
#define MAX_THREADS (1U << 19)
#define MAX_ANCESTORS 64

static const struct thread *find_thread(const struct threads *threads, u32 tid)
{
	const u32 index = map_get(&threads->by_tid, tid, 0);

	return index ? &threads->list.items[index - 1] : NULL;
}

static void update(struct threads *threads, u32 tid, const struct thread *news)
{
	struct thread *thread = (struct thread *)find_thread(threads, tid);

	if (!thread && threads->list.len < MAX_THREADS) {
		thread = vec_push(&threads->list);
		*map_slot(&threads->by_tid, tid, 0) = threads->list.len;
	}
	if (thread && news->time >= thread->time)
		*thread = *news;
}

void threads_add_record(struct threads *threads, const struct record *record, u64 time)
{
	struct cursor body = record->body;
	struct thread news = { .time = time, .pid = take_u32(&body) };
	u32 tid;

	if (record->header.type == PERF_RECORD_COMM) {
		tid = take_u32(&body);
		snprintf(news.comm, sizeof(news.comm), "%s", take_chars(&body, body.left));
	} else if (record->header.type == PERF_RECORD_FORK) {
		take_u32(&body);
		tid = take_u32(&body);
		news.parent = take_u32(&body);
	} else {
		return;
	}
	if (!body.overrun)
		update(threads, tid, &news);
}

u32 threads_pid(const struct threads *threads, u32 tid)
{
	const struct thread *thread = find_thread(threads, tid);

	return thread ? thread->pid : tid;
}

static const char *find_name(const struct threads *threads, u32 pid, u32 tid)
{
	const struct thread *thread = find_thread(threads, tid);

	if (!pid && !tid)
		return "swapper";
	/* Another process has had the id since. */
	if (thread && thread->pid != pid)
		return "";
	for (int i = 0; thread && !*thread->comm && i < MAX_ANCESTORS; i++)
		thread = find_thread(threads, thread->parent);
	return thread ? thread->comm : "";
}

void threads_name_sites(const struct threads *threads, struct profile *profile)
{
	vec_for_each(site, &profile->sites)
		if (site->tid != KC2C_MANY_TASKS &&
		    (site->tid || kc2c_is_kernel(profile->codes.items[site->code].addr)))
			site->comm = profile_add_str(profile,
						     find_name(threads, site->pid, site->tid));
}

void threads_free(struct threads *threads)
{
	vec_free(&threads->list);
	map_free(&threads->by_tid);
}
