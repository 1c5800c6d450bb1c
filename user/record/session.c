// SPDX-License-Identifier: GPL-2.0
#include "record/session.h"

#include <time.h>

#include "pmu/counters.h"
#include "record/about.h"
#include "record/local.h"
#include "record/offsets.h"
#include "record/setup.h"
#include "symbols/maps.h"

struct session {
	const struct record_options *options; /* NULL if attached */
	pid_t command;
	u32 flags;
	struct machine machine;
	struct setup setup;
	u64 id; /* of the recording in the module */

	/* Without the module. */
	struct local *local;
	u64 start_ns;
	u64 stop_ns;

	void *feed; /* the state of plan.feeder, while it runs */
	u64 feed_due_ns;
	struct maps *maps;
	struct watcher *watcher;
	struct counters *counters;
};

static struct session *session_new(void)
{
	struct session *session = xcalloc(1, sizeof(*session));

	session->maps = maps_create();
	return session;
}

static struct sink *sink_of(struct session *session)
{
	return session->setup.link ? link_sink(session->setup.link) : local_sink(session->local);
}

static void close_feed(struct session *session)
{
	if (session->feed)
		session->setup.plan.feeder->close(session->feed, sink_of(session),
						  &session->setup.plan.about);
	session->feed = NULL;
}

void session_destroy(struct session *session)
{
	if (!session)
		return;
	close_feed(session);
	counters_destroy(session->counters);
	watcher_close(session->watcher);
	maps_destroy(session->maps);
	local_destroy(session->local);
	setup_free(&session->setup);
	free(session);
}

/* Without the module, the whole machine is recorded only on request. */
static bool follows_command(const struct session *session)
{
	const struct record_options *options = session->options;

	return session->command && !session->setup.link && !options->all_tasks &&
	       !options->has_cpus && !options->pids.len && !options->cgroup;
}

int session_create(const struct record_options *options, pid_t command, u32 flags,
		   struct session **result)
{
	struct session *session = session_new();
	int err;

	session->options = options;
	session->command = command;
	session->flags = flags;
	err = machine_read("", &session->machine) ?:
		      setup_choose(&session->setup, options, flags & SESSION_DETACHED);
	if (err) {
		session_destroy(session);
		return err;
	}
	about_describe(&session->setup.plan.about, &session->machine, options);
	if (!(flags & SESSION_DETACHED))
		session->watcher = follows_command(session) ?
					   watcher_open_child(session->maps, command) :
					   watcher_open(session->maps, command);
	*result = session;
	return 0;
}

int session_attach(struct session **result)
{
	struct session *session = session_new();
	const int err = setup_attach(&session->setup);

	if (err) {
		session_destroy(session);
		return err;
	}
	session->id = session->setup.status.id;
	*result = session;
	return 0;
}

static int start_in_module(struct session *session)
{
	const bool detached = session->flags & SESSION_DETACHED;
	struct link_request request = { .options = session->options, .plan = &session->setup.plan };
	struct kc2c_offsets offsets = {};
	int err;

	/* Naming will say what is lost without BTF. */
	if (!offsets_read(&offsets))
		request.offsets = &offsets;
	if (session->setup.plan.feeder)
		request.flags = KC2C_F_SUBMIT | KC2C_F_OWNED | (detached ? KC2C_F_KEEP : 0);
	else if (!detached)
		request.flags = KC2C_F_OWNED;

	request.context = about_pack(&session->setup.plan.about);
	err = link_start(session->setup.link, &request);
	free(request.context.data);
	if (err == -EEXIST && !link_status(session->setup.link, &session->setup.status))
		return refuse_second_recording(&session->setup.status);
	if (err)
		return fail(-err, "cannot start: %s (%s); kc2c doctor tells more", failure(),
			    strerror(-err));

	err = link_status(session->setup.link, &session->setup.status);
	session->id = session->setup.status.id;
	return err;
}

static void start_locally(struct session *session)
{
	const struct machine *machine = &session->machine;

	session->local = local_create(machine->nr_cpus, machine->line_size, session->options);
	cpus_for_each(cpu, &machine->online)
		local_set_cpu(session->local, cpu, machine->nodes[cpu]);
	session->start_ns = monotonic_ns();
}

static int open_feed(struct session *session)
{
	const struct feeder_target target = {
		.options = session->options,
		.command = follows_command(session) ? session->command : 0,
	};
	const int err = session->setup.plan.feeder->open(&target, &session->setup.plan.about,
							 &session->feed);

	if (err)
		session->feed = NULL;
	return err;
}

int session_start(struct session *session)
{
	int err = 0;

	if (session->setup.link)
		err = start_in_module(session);
	else
		start_locally(session);
	if (err)
		return err;

	if (session->setup.plan.feeder) {
		err = open_feed(session);
		/* An empty recording must not stand in the way of the next. */
		if (err && session->setup.link) {
			char *why __free = xstrdup(failure());

			if (!session_stop(session))
				session_release(session);
			return fail(-err, "%s", why);
		}
	}
	if (!err && !(session->flags & SESSION_DETACHED) &&
	    session->setup.plan.about.meta.flags & PROFILE_MEASURED)
		session->counters = counters_start(&session->machine, session->options);
	return err;
}

static int step_feed(struct session *session)
{
	const int next_ms = session->setup.plan.feeder->step(session->feed, sink_of(session));

	if (next_ms < 0)
		return next_ms;
	session->feed_due_ns = monotonic_ns() + next_ms * NSEC_PER_MSEC;
	return 0;
}

int session_poll(struct session *session, struct pollfd *fds, u32 nr_fds, int timeout_ms)
{
	struct pollfd all[SESSION_MAX_FDS + 1] = {
		{ .fd = watcher_fd(session->watcher), .events = POLLIN },
	};
	int ready = 0;

	if (session->feed) {
		int err = 0, due_ms;

		if (monotonic_ns() >= session->feed_due_ns)
			err = step_feed(session);
		if (err)
			return err;
		due_ms = DIV_ROUND_UP(max_t(s64, session->feed_due_ns - monotonic_ns(), 0),
				      NSEC_PER_MSEC);
		timeout_ms = timeout_ms < 0 ? due_ms : min(timeout_ms, due_ms);
	}

	for (u32 i = 0; i < nr_fds; i++)
		all[1 + i] = (struct pollfd){ .fd = fds[i].fd, .events = fds[i].events };
	if (poll(all, 1 + nr_fds, timeout_ms) < 0 && errno != EINTR)
		return fail_errno("poll");

	if (all[0].revents)
		watcher_drain(session->watcher);
	for (u32 i = 0; i < nr_fds; i++) {
		fds[i].revents = all[1 + i].revents;
		ready += !!fds[i].revents;
	}
	return ready;
}

static int check_same(const struct session *session)
{
	if (session->setup.status.id == session->id)
		return 0;
	return fail(ENOENT,
		    "the recording is gone: someone else stopped it, or unloaded the module");
}

static u64 local_duration(const struct session *session)
{
	return (session->stop_ns ?: monotonic_ns()) - session->start_ns;
}

int session_status(struct session *session, struct session_status *status)
{
	const struct link_status *remote = &session->setup.status;
	int err;

	if (!session->setup.link) {
		*status = (struct session_status){
			.state = session->stop_ns ? KC2C_STATE_STOPPED : KC2C_STATE_RUNNING,
			.duration_ns = local_duration(session),
			.stats = *local_stats(session->local),
		};
		return 0;
	}

	err = link_flush(session->setup.link) ?:
		      link_status(session->setup.link, &session->setup.status);
	*status = (struct session_status){
		.state = remote->state,
		.duration_ns = remote->duration_ns,
		.memory = remote->memory,
		.owner = remote->owner,
		.owner_is_feeder = remote->flags & KC2C_F_KEEP,
		.stats = remote->stats,
	};
	return err ?: check_same(session);
}

const struct profile *session_about(const struct session *session)
{
	return &session->setup.plan.about;
}

const char *session_fallback(const struct session *session)
{
	return session->setup.fallback;
}

bool session_is_fed(const struct session *session)
{
	return session->setup.plan.feeder;
}

/* Only the session that started a recording has anything to add to its context. */
static int stop_in_module(struct session *session, bool keep)
{
	struct link_context context = {};
	int err;

	if (session->options)
		context = about_pack(&session->setup.plan.about);
	err = link_stop(session->setup.link, session->id, keep, &context);
	free(context.data);
	if (err != -ENOENT)
		return err;
	session->setup.status.id = 0;
	return check_same(session);
}

int session_stop(struct session *session)
{
	close_feed(session);
	counters_stop(session->counters);
	counters_read(session->counters, &session->setup.plan.about.meta);
	session->stop_ns = session->stop_ns ?: monotonic_ns();
	if (!session->setup.link)
		return 0;

	/* If that fails the recording is gone, which the stop will tell. */
	link_flush(session->setup.link);
	return stop_in_module(session, false);
}

int session_keep(struct session *session)
{
	if (!session->setup.link)
		return fail(ENODEV, "without the module a recording ends with its process");
	return stop_in_module(session, true);
}

int session_release(struct session *session)
{
	return session->setup.link ? link_release(session->setup.link, session->id) : 0;
}

static int take_snapshot(struct session *session, struct snapshot *snapshot,
			 struct profile *profile)
{
	const struct link_status *remote = &session->setup.status;
	struct link_context own = {};
	int err;

	if (session->setup.link) {
		err = link_flush(session->setup.link) ?:
			      link_snapshot(session->setup.link, &session->setup.status, snapshot);
		if (err || check_same(session))
			return err ?: -ENOENT;
	} else {
		local_snapshot(session->local, snapshot);
	}

	if (session->options) {
		own = about_pack(&session->setup.plan.about);
		about_unpack(own.data, own.len, profile);
		free(own.data);
	} else {
		about_unpack(remote->context, remote->context_len, profile);
	}
	profile->meta.duration_ns = session->setup.link ? remote->duration_ns :
							  local_duration(session);
	profile->meta.time = time(NULL);
	return 0;
}

int session_profile(struct session *session, const struct naming_options *naming,
		    struct profile *profile)
{
	struct snapshot snapshot = {};
	const struct naming_input input = {
		.options = naming,
		.live = true,
		.snapshot = &snapshot,
		.maps = session->maps,
		.link = session->setup.link,
	};
	int err = take_snapshot(session, &snapshot, profile);

	if (!err) {
		watcher_drain(session->watcher);
		snapshot_to_profile(&snapshot, profile);
		err = profile_name(profile, &input);
	}
	snapshot_free(&snapshot);
	return err;
}
