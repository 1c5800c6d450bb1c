// SPDX-License-Identifier: GPL-2.0
/* kc2c start: begins a recording that outlives the command. */
#include <fcntl.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "cmd/sampling.h"

static const struct argp parser = {
	.children = (const struct argp_child[]){ { &sampling_argp }, {} },
	.doc = "Start recording the whole machine, and return. The module holds the recording "
	       "until kc2c stop saves it.\v"
	       "Example:\n"
	       "  kc2c start -g; ./bench; kc2c stop -o bench.data",
};

static void leave_terminal(void)
{
	const int null __close = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	/* Nor should it keep a file system busy. */
	if (chdir("/"))
		return;
}

/* Feeds the recording until "kc2c stop" sends SIGTERM. Closes @started once it runs. */
static int feed(struct session *session, int started)
{
	struct pollfd terminated = { .events = POLLIN };
	sigset_t set;
	int err;

	setsid();
	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigprocmask(SIG_BLOCK, &set, NULL);
	terminated.fd = signalfd(-1, &set, SFD_CLOEXEC);

	err = terminated.fd < 0 ? fail_errno("signalfd") : sampling_start(session);
	if (err)
		return err;
	leave_terminal();
	if (write(started, "", 1) == 1)
		close(started);

	do
		err = session_poll(session, &terminated, 1, -1);
	while (!err);
	return session_stop(session);
}

/* A source whose samples are submitted needs a process, in the background. */
static int start_feeder(struct session *session)
{
	int started[2];
	pid_t pid;
	char byte;

	if (pipe2(started, O_CLOEXEC))
		return fail_errno("pipe");
	pid = fork();
	if (pid < 0)
		return fail_errno("cannot start the process that submits samples");
	if (!pid)
		return feed(session, started[1]);

	/* If it ends without a word, it has printed why. */
	close(started[1]);
	return read(started[0], &byte, 1) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cmd_start(int argc, char **argv)
{
	struct record_options options = {};
	struct session *session = NULL;
	int err;

	argp_parse(&parser, argc, argv, 0, NULL, &options);
	err = session_create(&options, 0, SESSION_DETACHED, &session);
	if (!err)
		err = session_is_fed(session) ? start_feeder(session) : sampling_start(session);
	session_destroy(session);
	record_options_free(&options);
	return err;
}
