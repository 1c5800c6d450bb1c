// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "diff/print.h"
#include "util/text.h"

#define MAX_PERCENT 1e6

enum {
	OPT_COMMIT_MSG = 0x100,
	OPT_FAIL_OVER,
	OPT_JSON,
	OPT_NOISE,
	OPT_OPS,
};

static const struct argp_option options[] = {
	{ "ops", OPT_OPS, "REGEX", 0,
	  "Rates per operation: the count is the last match in the command's output" },
	{ "noise", OPT_NOISE, "PERCENT", 0, "How far two equal runs may differ (default 50)" },
	{ "fail-over", OPT_FAIL_OVER, "PERCENT", 0,
	  "Exit with 3 if contention, or false sharing, grew by more, and beyond noise" },
	{ "commit-msg", OPT_COMMIT_MSG, NULL, 0, "Print 72 columns for a commit message" },
	{ "json", OPT_JSON, NULL, 0, "Print JSON" },
	{},
};

struct request {
	const char *paths[NR_SIDES];
	const char *ops;
	double noise;
	double limit;
	bool gate;
	void (*print)(FILE *out, const struct comparison *comparison);
};

static error_t parse_percent(struct argp_state *state, const char *option, char *arg, double *value)
{
	char *sign = strchr(arg, '%');

	if (sign && !sign[1])
		*sign = '\0';
	return usage_check(state, parse_double(option, arg, 0, MAX_PERCENT, value));
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case OPT_OPS:
		request->ops = arg;
		return 0;
	case OPT_NOISE:
		return parse_percent(state, "--noise", arg, &request->noise);
	case OPT_FAIL_OVER:
		request->gate = true;
		return parse_percent(state, "--fail-over", arg, &request->limit);
	case OPT_COMMIT_MSG:
		request->print = diff_commit_message;
		return 0;
	case OPT_JSON:
		request->print = diff_json;
		return 0;
	case ARGP_KEY_ARG:
		if (state->arg_num < NR_SIDES)
			request->paths[state->arg_num] = arg;
		return 0;
	case ARGP_KEY_END:
		if (state->arg_num == NR_SIDES)
			return 0;
		return usage_check(state, fail(EINVAL, "name two profiles: before and after"));
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	options,
	parse,
	"BEFORE AFTER",
	"Say which contention went, which stayed and which is new. Fields are matched by name, "
	"so the profiles may be of different boots and kernels.\v"
	"Examples:\n"
	"  kc2c diff old.data new.data --commit-msg\n"
	"  kc2c diff old.data new.data --ops 'loops: ([0-9]+)' --fail-over 50",
};

int cmd_diff(int argc, char **argv)
{
	struct request request = { .noise = DEFAULT_NOISE, .print = diff_text };
	struct comparison comparison;
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &request);
	err = comparison_init(&comparison, request.paths, request.ops, request.noise);
	if (!err)
		request.print(stdout, &comparison);
	if (!err && request.gate && comparison_regressed(&comparison, request.limit)) {
		fflush(stdout);
		notice("contention grew by more than %g%%", request.limit);
		err = EXIT_REGRESSED;
	}
	comparison_free(&comparison);
	return err;
}
