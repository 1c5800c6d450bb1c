// SPDX-License-Identifier: GPL-2.0
/* kc2c record: runs a recording for the life of a command, for a time, or until a signal. */
#include <sys/signalfd.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "cmd/sampling.h"
#include "cmd/save.h"
#include "util/text.h"

#define MAX_SECONDS 1e7
#define PROGRESS_NS (500 * NSEC_PER_MSEC)
#define NEVER UINT64_MAX
#define MAX_WAIT_NS (3600 * NSEC_PER_SEC) /* so that it fits the timeout of poll() */

/* How long a command has to end by itself, and then after SIGTERM. */
#define INTERRUPT_GRACE_NS NSEC_PER_SEC
#define TERMINATE_GRACE_NS (3 * NSEC_PER_SEC)
#define REAP_NS (20 * NSEC_PER_MSEC)

enum {
	OPT_DURATION = 0x100,
	OPT_DELAY,
};

struct record {
	struct record_options what;
	struct save_options save;
	double duration;
	double delay;
	char **command;

	struct session *session;
	struct child child;
	int signals;
	struct signalfd_siginfo interrupt; /* the signal that ended it, if one did */
	bool shows_progress;
};

static const struct argp_option options_table[] = {
	{ .doc = "When:", .group = 4 },
	{ "duration", OPT_DURATION, "SECONDS", 0, "Stop after this long, and end the command" },
	{ "delay", OPT_DELAY, "SECONDS", 0, "Let the command warm up for this long first" },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct record *record = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &record->what;
		state->child_inputs[1] = &record->save;
		return 0;
	case OPT_DURATION:
		return usage_check(state, parse_double("--duration", arg, 0.001, MAX_SECONDS,
						       &record->duration));
	case OPT_DELAY:
		return usage_check(state,
				   parse_double("--delay", arg, 0, MAX_SECONDS, &record->delay));
	case ARGP_KEY_ARGS:
		record->command = state->argv + state->next;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp parser = {
	.options = options_table,
	.parser = parse_option,
	.children = (const struct argp_child[]){ { &sampling_argp }, { &save_argp }, {} },
	.args_doc = "[-- COMMAND...]",
	.doc = "Record the whole machine while COMMAND runs, or until Ctrl-C, and save a profile. "
	       "The exit status is that of COMMAND.\v"
	       "Examples:\n"
	       "  kc2c record -- ./page_fault1_processes -t 64 -s 10\n"
	       "  kc2c record -g --delay 5 --duration 10 -o before.data -- ./bench\n"
	       "  kc2c record -k --cgroup /bench --duration 30",
};

static void clear_progress(const struct record *record)
{
	if (record->shows_progress)
		fputs("\r\033[K", stderr);
}

/* Also how a recording that went away is noticed. */
static int show_progress(const struct record *record)
{
	struct session_status status;
	const int err = session_status(record->session, &status);

	if (!err)
		fprintf(stderr,
			"\r\033[Kkc2c: %.0f s, %llu samples, %llu contended; Ctrl-C ends it\r",
			(double)status.duration_ns / NSEC_PER_SEC, status.stats.seen,
			status.stats.contended);
	return err;
}

static void take_signals(struct record *record)
{
	struct signalfd_siginfo info;

	while (read(record->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			child_reap(&record->child);
		else if (info.ssi_signo != SIGPIPE && info.ssi_signo != SIGXFSZ)
			record->interrupt = info;
	}
}

/* Waits once, no later than @deadline, and deals with whatever came. */
static int serve(struct record *record, u64 deadline)
{
	struct pollfd fds[] = {
		{ .fd = record->signals, .events = POLLIN },
		{ .fd = record->child.output, .events = POLLIN },
	};
	const u64 now = monotonic_ns();
	const u64 left = deadline > now ? min(deadline - now, MAX_WAIT_NS) : 0;
	const int ready = session_poll(record->session, fds, ARRAY_SIZE(fds),
				       DIV_ROUND_UP(left, NSEC_PER_MSEC));

	if (ready < 0)
		return ready;
	if (fds[1].revents) {
		clear_progress(record);
		child_relay(&record->child);
	}
	if (fds[0].revents)
		take_signals(record);
	return 0;
}

static bool is_over(const struct record *record)
{
	return record->interrupt.ssi_signo || (record->command && !record->child.pid);
}

static u64 deadline_in(double seconds)
{
	return monotonic_ns() + (u64)(seconds * NSEC_PER_SEC);
}

static int serve_until(struct record *record, u64 deadline)
{
	u64 progress_due = record->shows_progress ? 0 : NEVER;
	int err = 0;

	while (!err && !is_over(record) && monotonic_ns() < deadline) {
		if (monotonic_ns() >= progress_due) {
			progress_due = monotonic_ns() + PROGRESS_NS;
			err = show_progress(record);
		}
		err = err ?: serve(record, min(deadline, progress_due));
	}
	clear_progress(record);
	return err;
}

/* Sends @signal to each process in turn as it becomes our child, until none is left. */
static void signal_until(struct record *record, int signal, u64 deadline)
{
	while (child_signal_all(&record->child, signal) && monotonic_ns() < deadline)
		serve(record, monotonic_ns() + REAP_NS);
}

/* Returns the exit status to pass on: 0 if it was we who had the command end. */
static int end_command(struct record *record)
{
	const struct signalfd_siginfo interrupt = record->interrupt;
	struct child *child = &record->child;
	u64 deadline = monotonic_ns() + INTERRUPT_GRACE_NS;
	bool ended_by_itself;

	/* The terminal has sent its signal to the command as well. */
	if (child->pid && interrupt.ssi_signo && interrupt.ssi_code != SI_KERNEL)
		kill(child->pid, interrupt.ssi_signo);
	while (child->pid && interrupt.ssi_signo && monotonic_ns() < deadline)
		serve(record, deadline);

	ended_by_itself = !child->pid;
	if (record->command && (child->pid || interrupt.ssi_signo)) {
		signal_until(record, SIGTERM, monotonic_ns() + TERMINATE_GRACE_NS);
		signal_until(record, SIGKILL, monotonic_ns() + TERMINATE_GRACE_NS);
	}

	/* What is left in the background may go on printing for ever. */
	deadline = monotonic_ns() + INTERRUPT_GRACE_NS;
	while (child_relay(child) && monotonic_ns() < deadline)
		;
	return ended_by_itself ? child->status : 0;
}

static int run_command(struct record *record)
{
	return record->command ? child_run(&record->child) : 0;
}

static int begin(struct record *record)
{
	int err;

	if (!record->delay)
		return sampling_start(record->session) ?: run_command(record);

	err = run_command(record) ?: serve_until(record, deadline_in(record->delay));
	if (!err && is_over(record))
		err = fail(ECANCELED,
			   "it ended within the --delay of %g s, so nothing was recorded",
			   record->delay);
	return err ?: sampling_start(record->session);
}

static int run(struct record *record)
{
	char *why __free = NULL;
	int status, err;

	err = begin(record);
	if (err) {
		notice("%s", failure());
		status = record->child.status;
		signal_until(record, SIGKILL, monotonic_ns() + TERMINATE_GRACE_NS);
		return status ?: EXIT_FAILURE;
	}

	record->shows_progress = !record->save.quiet && isatty(STDERR_FILENO);
	if (serve_until(record, record->duration ? deadline_in(record->duration) : NEVER))
		why = xstrdup(failure());
	record->shows_progress = false;

	/* A source that failed on the way has still recorded something. */
	err = session_stop(record->session);
	status = end_command(record);
	err = err ?: save_session(record->session, &record->save, &record->child);
	if (!err && why)
		err = fail(EIO, "the recording ended early: %s", why);
	return err ?: status;
}

/* They stay blocked to the end, so that a second Ctrl-C cannot lose the recording. */
static int catch_signals(struct record *record, sigset_t *previous)
{
	static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGPIPE, SIGXFSZ };
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&set, caught[i]);
	/* A blocked signal arrives even if it is ignored, which would defeat nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler == SIG_IGN)
		sigdelset(&set, SIGHUP);
	signal(SIGCHLD, SIG_DFL);

	sigprocmask(SIG_BLOCK, &set, previous);
	record->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return record->signals < 0 ? fail_errno("signalfd") : 0;
}

int cmd_record(int argc, char **argv)
{
	struct record record = { .child = NO_CHILD, .signals = -1 };
	sigset_t previous;
	int err;

	argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &record);

	err = save_check(&record.save) ?: catch_signals(&record, &previous);
	if (!err && record.command)
		err = child_create(&record.child, record.command, &previous);
	err = err ?: session_create(&record.what, record.child.pid, 0, &record.session);
	err = err ?: run(&record);

	session_destroy(record.session);
	child_destroy(&record.child);
	close_fd(&record.signals);
	record_options_free(&record.what);
	return err;
}
