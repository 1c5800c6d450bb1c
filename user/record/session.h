/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording from its start to its profile, whichever source feeds it and
 * whichever side holds the tables.
 */
#ifndef KC2C_RECORD_SESSION_H
#define KC2C_RECORD_SESSION_H

#include <poll.h>

#include "record/naming.h"
#include "record/options.h"

struct session;

enum session_flags {
	/* The recording outlives this process, so it needs the module. */
	SESSION_DETACHED = 1 << 0,
};

/*
 * Chooses a source and loads the module if it can, but samples nothing yet.
 * @command is a child that is about to exec, or 0. With the module the
 * recording is system-wide even so; without it, it is of that child alone
 * unless the options say otherwise. @options must outlive the session.
 */
int session_create(const struct record_options *options, pid_t command, u32 flags,
		   struct session **session);
int session_start(struct session *session);

/* Joins the recording that the module holds. -ENOENT if there is none. */
int session_attach(struct session **session);

/* Ends a recording that this session started, unless it was kept or detached. */
void session_destroy(struct session *session);

/*
 * As poll(), but feeds the recording meanwhile; it may return 0 early. At most
 * SESSION_MAX_FDS descriptors.
 */
#define SESSION_MAX_FDS 4
int session_poll(struct session *session, struct pollfd *fds, u32 nr_fds, int timeout_ms);

struct session_status {
	enum kc2c_state state;
	u64 duration_ns;
	u64 memory;
	pid_t owner; /* the process whose end would end it, or 0 */
	bool owner_is_feeder; /* started by "kc2c start": it ends on SIGTERM */
	struct kc2c_stats stats;
};

int session_status(struct session *session, struct session_status *status);

/* The source, its events, and notes on them. Has no lines. */
const struct profile *session_about(const struct session *session);

/* Why the source is not the best one, in one line; NULL if it is. */
const char *session_fallback(const struct session *session);

/* Whether a feeder needs session_poll() to be called. */
bool session_is_fed(const struct session *session);

int session_stop(struct session *session);

/* All that was recorded so far, with names, into a fresh profile. */
int session_profile(struct session *session, const struct naming_options *naming,
		    struct profile *profile);

/* Leaves a stopped recording with the module, for "kc2c stop". */
int session_keep(struct session *session);

/* Frees a stopped recording. */
int session_release(struct session *session);

#endif
