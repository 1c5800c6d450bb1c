// SPDX-License-Identifier: GPL-2.0
#include "record/child.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/text.h"

#define TAIL_SIZE (64U << 10)
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* On a terminal the command gets one too, so that it still prints a line at a time. */
static int open_output(int ends[2])
{
	struct termios modes;
	struct winsize size = {};

	if (tcgetattr(STDOUT_FILENO, &modes))
		return pipe2(ends, O_CLOEXEC);

	/* The real terminal will do the processing. */
	modes.c_oflag &= ~OPOST;
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	if (openpty(&ends[0], &ends[1], NULL, &modes, &size))
		return -1;
	return fcntl(ends[0], F_SETFD, FD_CLOEXEC) ?: fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

static _Noreturn void wait_and_exec(char **argv, int gate, int output, const sigset_t *mask)
{
	char go;
	int cause;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);

	dup2(output, STDOUT_FILENO);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(argv[0], argv);

	cause = errno;
	send(gate, &cause, sizeof(cause), MSG_NOSIGNAL);
	_exit(EXIT_FAILURE);
}

int child_create(struct child *child, char **argv, const sigset_t *mask)
{
	int gate[2], output[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) || open_output(output))
		return fail_errno("cannot prepare to run %s", argv[0]);

	/* Its orphans become our children, so that they can be ended with it. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	*child =
		(struct child){ .pid = fork(), .output = output[0], .gate = gate[0], .argv = argv };
	if (!child->pid) {
		close(gate[0]);
		wait_and_exec(argv, gate[1], output[1], mask);
	}
	if (child->pid < 0) {
		child->pid = 0;
		return fail_errno("cannot run %s", argv[0]);
	}
	close(gate[1]);
	close(output[1]);
	fcntl(child->output, F_SETFL, O_NONBLOCK);
	return 0;
}

int child_run(struct child *child)
{
	int cause;

	if (send(child->gate, "", 1, MSG_NOSIGNAL) != 1 ||
	    read(child->gate, &cause, sizeof(cause)) != sizeof(cause))
		return 0;
	child->status = cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return fail(cause, "cannot run %s: %s", child->argv[0], strerror(cause));
}

static void close_output(struct child *child)
{
	close_fd(&child->output);
	child->output = -1;
}

bool child_relay(struct child *child)
{
	static char buffer[TAIL_SIZE];
	const ssize_t len = child->output < 0 ? 0 : read(child->output, buffer, sizeof(buffer));

	if (len <= 0) {
		/* A terminal tells of its end with EIO. */
		if (!len || errno != EAGAIN)
			close_output(child);
		return false;
	}

	/* If our reader has gone, the command gets the SIGPIPE that it would have had. */
	if (fwrite(buffer, 1, len, stdout) != (size_t)len || fflush(stdout)) {
		clearerr(stdout);
		close_output(child);
	}

	if (child->tail.len > 2 * TAIL_SIZE) {
		memmove(child->tail.items, child->tail.items + child->tail.len - TAIL_SIZE,
			TAIL_SIZE);
		child->tail.len = TAIL_SIZE;
		child->tail_is_cut = true;
	}
	vec_append(&child->tail, buffer, len);
	return true;
}

void child_reap(struct child *child)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid != child->pid)
			continue;
		child->pid = 0;
		child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
}

bool child_signal_all(const struct child *child, int signal)
{
	char *children __free = read_line("/proc/self/task/%d/children", getpid());
	bool any = child->pid && !kill(child->pid, signal);
	char *next = children;
	long pid;

	while (next && (pid = strtol(next, &next, 10)) > 0)
		any |= pid != child->pid && !kill(pid, signal);
	return any;
}

void child_describe(const struct child *child, struct profile *profile)
{
	char *text __free = xcalloc(child->tail.len + 1, 1);
	char *rest = text, *line;
	VEC(char) command = {};

	for (char **arg = child->argv; arg && *arg; arg++) {
		vec_append(&command, *arg, strlen(*arg));
		*vec_push(&command) = arg[1] ? ' ' : '\0';
	}
	profile->meta.command = profile_add_str(profile, command.items);
	vec_free(&command);

	for (u32 i = 0; i < child->tail.len; i++)
		text[i] = child->tail.items[i] && child->tail.items[i] != '\t' ?
				  child->tail.items[i] :
				  ' ';
	if (child->tail_is_cut)
		strsep(&rest, "\n");
	while (rest && (line = strtok_r(NULL, "\r\n", &rest)))
		*vec_push(&profile->output) = profile_add_str(profile, line);
}

/* What the command left in the background may still print: a cat carries that on. */
static void hand_over_output(struct child *child)
{
	struct pollfd ended = { .fd = child->output };
	sigset_t none;

	if (child->output < 0 || child->pid || poll(&ended, 1, 0) || fork())
		return;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	fcntl(child->output, F_SETFL, 0);
	dup2(child->output, STDIN_FILENO);
	closefrom(STDERR_FILENO);
	execlp("cat", "cat", NULL);
	_exit(EXIT_FAILURE);
}

void child_destroy(struct child *child)
{
	hand_over_output(child);
	close_output(child);
	close_fd(&child->gate);
	vec_free(&child->tail);
}
