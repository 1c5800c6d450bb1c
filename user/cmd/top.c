// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "cmd/naming.h"
#include "cmd/sampling.h"
#include "record/load.h"
#include "top/browser.h"
#include "top/window.h"
#include "util/text.h"

#define DEFAULT_INTERVAL 2.0
/* A resize just before poll() does not interrupt it. */
#define MAX_WAIT_MS 250

enum {
	OPT_INTERVAL = 0x100,
};

static const struct argp_option options[] = {
	{ "input", 'i', "FILE", 0, "The same as FILE" },
	{ "interval", OPT_INTERVAL, "SECONDS", 0, "The length of a window (default 2)" },
	{},
};

/* A profile with its analyses. */
struct frame {
	struct profile profile;
	struct profile window;
	struct analysis total;
	struct analysis latest;
};

struct top {
	const char *path;
	double interval;
	struct naming_options naming;
	struct record_options record;
	struct session *session; /* NULL for a saved profile */
	struct frame *frame;
	struct browser *browser;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct top *top = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &top->record;
		state->child_inputs[1] = &top->naming;
		return 0;
	case 'i':
	case ARGP_KEY_ARG:
		if (top->path)
			return usage_check(state, fail(EINVAL, "one file at a time"));
		top->path = arg;
		return 0;
	case OPT_INTERVAL:
		return usage_check(state,
				   parse_double("--interval", arg, 0.1, 3600, &top->interval));
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_child children[] = {
	{ &sampling_argp },
	{ &naming_argp },
	{},
};

static const struct argp argp = {
	options,
	parse,
	"[FILE]",
	"Watch contention live, or browse the profile in FILE. Joins the recording that is "
	"running, or else starts its own, with the options that choose samples. "
	"Press ? for the keys.\v"
	"Examples:\n"
	"  kc2c top -g          live, with stacks\n"
	"  kc2c top kc2c.data",
	children,
};

static void frame_free(struct frame *frame)
{
	if (!frame)
		return;
	analysis_free(&frame->latest);
	analysis_free(&frame->total);
	window_free(&frame->window);
	profile_free(&frame->profile);
	free(frame);
}

static void show(struct top *top)
{
	browser_show(top->browser, &top->frame->total, top->session ? &top->frame->latest : NULL);
}

static int next_frame(struct top *top)
{
	static const struct analysis_options by_instruction = { .coalesce = COALESCE_IADDR };
	struct frame *frame = xcalloc(1, sizeof(*frame)), *old = top->frame;
	int err = 0;

	/* A live view starts empty: the first names take a moment to load. */
	profile_init(&frame->profile);
	if (!top->session)
		err = profile_load(top->path, &top->naming, &frame->profile);
	else if (old)
		err = session_profile(top->session, &top->naming, &frame->profile);
	if (err) {
		frame_free(frame);
		return err;
	}
	analysis_init(&frame->total, &frame->profile, &by_instruction);
	if (top->session) {
		window_init(&frame->window, &frame->profile, &(old ?: frame)->profile);
		analysis_init(&frame->latest, &frame->window, &by_instruction);
	}
	top->frame = frame;
	if (top->browser)
		show(top);
	frame_free(old);
	return 0;
}

static bool has_record_options(const struct record_options *record)
{
	return record->events.len || record->ldlat || record->period || record->freq ||
	       record->no_kernel || record->no_user || record->stacks || record->has_cpus ||
	       record->pids.len || record->cgroup || record->memory;
}

static int open_session(struct top *top)
{
	int err;

	/* Options ask for a recording of its own, which fails clearly if one is running. */
	if (!has_record_options(&top->record) && !session_attach(&top->session))
		return 0;
	top->session = NULL;
	err = session_create(&top->record, 0, 0, &top->session);
	return err ?: sampling_start(top->session);
}

static int browse(struct top *top, int signals)
{
	const u64 interval = top->interval * NSEC_PER_SEC;
	u64 due = monotonic_ns() + min(interval, NSEC_PER_SEC);
	int err = 0;

	show(top);
	while (err >= 0) {
		struct pollfd fds[] = { { STDIN_FILENO, POLLIN }, { signals, POLLIN } };
		const u64 now = monotonic_ns();
		int wait_ms = MAX_WAIT_MS;

		if (top->session && !browser_is_paused(top->browser)) {
			if (now >= due) {
				err = next_frame(top);
				due = monotonic_ns() + interval;
				continue;
			}
			wait_ms = min_t(u64, wait_ms, DIV_ROUND_UP(due - now, NSEC_PER_MSEC));
		}
		if (top->session)
			err = session_poll(top->session, fds, ARRAY_SIZE(fds), wait_ms);
		else
			poll(fds, ARRAY_SIZE(fds), wait_ms);
		if (fds[1].revents || (fds[0].revents & ~POLLIN) ||
		    !browser_handle_input(top->browser))
			return 0;
	}
	return err;
}

static int run(struct top *top)
{
	int signals __close = -1;
	sigset_t quit;
	int err;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return fail(ENOTTY, "top needs a terminal; \"kc2c report\" prints text");
	err = top->path ? 0 : open_session(top);
	err = err ?: next_frame(top);
	if (err)
		return err;

	sigemptyset(&quit);
	sigaddset(&quit, SIGHUP);
	sigaddset(&quit, SIGINT);
	sigaddset(&quit, SIGQUIT);
	sigaddset(&quit, SIGTERM);
	sigprocmask(SIG_BLOCK, &quit, NULL);
	signals = signalfd(-1, &quit, SFD_CLOEXEC);
	if (signals < 0)
		return fail_errno("cannot wait for signals");

	err = browser_create(&top->browser);
	if (err)
		return err;
	err = browse(top, signals);
	browser_destroy(top->browser);
	return err;
}

int cmd_top(int argc, char **argv)
{
	struct top top = { .interval = DEFAULT_INTERVAL };
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &top);
	err = run(&top);
	frame_free(top.frame);
	session_destroy(top.session);
	record_options_free(&top.record);
	return err;
}
