// SPDX-License-Identifier: GPL-2.0
/* kc2c stop: ends the recording that the module holds, and saves it. */
#include <unistd.h>

#include "cmd/cmd.h"
#include "cmd/save.h"

#define FEEDER_GRACE_NS (10 * NSEC_PER_SEC)
#define FEEDER_POLL_US 5000

static const struct argp parser = {
	.children = (const struct argp_child[]){ { &save_argp }, {} },
	.doc = "Stop the recording that kc2c start began, and save it. If saving fails, the "
	       "module keeps the recording, and this can be run again.\v"
	       "Example:\n"
	       "  kc2c stop -o after.data",
};

/* The feeder hands over the samples that it still has, and stops the recording. */
static int end_owner(struct session *session)
{
	const u64 deadline = monotonic_ns() + FEEDER_GRACE_NS;
	struct session_status status;
	int err = session_status(session, &status);

	if (err || !status.owner)
		return err;
	if (!status.owner_is_feeder)
		return fail(EBUSY,
			    "process %d runs this recording, and will save it: interrupt that",
			    status.owner);

	if (kill(status.owner, SIGTERM))
		return 0;
	while (!err && status.owner && monotonic_ns() < deadline) {
		usleep(FEEDER_POLL_US);
		err = session_status(session, &status);
	}
	return err;
}

int cmd_stop(int argc, char **argv)
{
	struct save_options options = {};
	struct session *session = NULL;
	int err;

	argp_parse(&parser, argc, argv, 0, NULL, &options);
	/* Past a limit on file size, fail as on a full disk. */
	signal(SIGXFSZ, SIG_IGN);

	err = session_attach(&session) ?: save_check(&options);
	err = err ?: end_owner(session);
	err = err ?: session_stop(session);
	err = err ?: save_session(session, &options, NULL);
	session_destroy(session);
	return err;
}
