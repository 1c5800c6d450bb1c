// SPDX-License-Identifier: GPL-2.0
#include "cmd/save.h"

#include <unistd.h>

#include "cmd/cmd.h"
#include "cmd/naming.h"
#include "output/text.h"
#include "profile/file.h"
#include "symbols/symbols.h"

static const struct argp_option options_table[] = {
	{ .doc = "The profile:", .group = 3 },
	{ "output", 'o', "FILE", 0, "Save it here (default: " PROFILE_DEFAULT_PATH ")" },
	{ "quiet", 'q', NULL, 0, "Print no progress, summary or report" },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct save_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		options->path = PROFILE_DEFAULT_PATH;
		state->child_inputs[0] = &options->naming;
		return 0;
	case 'o':
		options->path = arg;
		return 0;
	case 'q':
		options->quiet = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp save_argp = {
	.options = options_table,
	.parser = parse_option,
	.children = (const struct argp_child[]){ { &naming_argp }, {} },
};

int save_check(const struct save_options *options)
{
	return profile_check_path(options->path) ?: symbols_check_options(&options->naming);
}

/* Without the module to hold the recording, another file system must. */
static int rescue(struct session *session, const struct profile *profile, int err)
{
	static const char *const refuges[] = { "/var/tmp", "/tmp", "/dev/shm" };
	char *why __free = xstrdup(failure());

	if (!session_keep(session))
		return fail(-err, "%s; the recording is kept: save it with kc2c stop -o FILE", why);

	for (size_t i = 0; profile && i < ARRAY_SIZE(refuges); i++) {
		char *path __free = xasprintf("%s/kc2c-XXXXXX.data", refuges[i]);
		const int fd __close = mkstemps(path, strlen(".data"));

		if (fd < 0)
			continue;
		if (!profile_save(profile, path))
			return fail(-err, "%s; the recording is in %s instead", why, path);
		unlink(path);
	}
	return fail(-err, "%s", why);
}

static void print_report(FILE *out, const struct profile *profile)
{
	struct analysis analysis;

	analysis_init(&analysis, profile, NULL);
	text_report(out, &analysis, &(struct report_options){});
	fputc('\n', out);
	analysis_free(&analysis);
}

/* Standard output belongs to the command, and a script wants no report. */
static void tell(const struct profile *profile, const char *path)
{
	if (isatty(STDERR_FILENO))
		print_report(stderr, profile);
	notice("%llu samples, %llu contended, in %.1f s: saved as %s", profile->stats.seen,
	       profile->stats.contended, (double)profile->meta.duration_ns / NSEC_PER_SEC, path);
}

/* Replaces the last such text, on a terminal. */
static void show_activity(const struct save_options *options, const char *text)
{
	if (!options->quiet && isatty(STDERR_FILENO))
		fprintf(stderr, "\r\033[K%s", text);
}

int save_session(struct session *session, const struct save_options *options,
		 const struct child *child)
{
	struct profile profile __cleanup(profile_free);
	int err;

	profile_init(&profile);
	show_activity(options, "kc2c: naming the lines");
	err = session_profile(session, &options->naming, &profile);
	show_activity(options, "");
	if (err)
		return rescue(session, NULL, err);
	if (child)
		child_describe(child, &profile);

	err = profile_save(&profile, options->path);
	if (err)
		return rescue(session, &profile, err);
	/* It fails only if the recording is gone already. */
	session_release(session);

	if (!options->quiet)
		tell(&profile, options->path);
	return 0;
}
