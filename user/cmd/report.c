// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "output/json.h"
#include "profile/file.h"
#include "record/load.h"
#include "util/text.h"

enum {
	OPT_JSON = 0x100,
	OPT_SYSTEM_MAP,
	OPT_SHOW_ALL,
	OPT_BY,
};

static const struct argp_option options[] = {
	{ "input", 'i', "FILE", 0, "The same as FILE" },
	{ "by", OPT_BY, "VIEW", 0, "line (default) or type" },
	{ "top", 'n', "N", 0, "List and explain the first N findings" },
	{ "show-all", OPT_SHOW_ALL, NULL, 0, "Every contended line, and every access to it" },
	{ "json", OPT_JSON, NULL, 0, "Print JSON, with every contended line" },
	{ "vmlinux", 'k', "FILE", 0, "Take symbols, types and source lines from this kernel" },
	{ "system-map", OPT_SYSTEM_MAP, "FILE", 0, "Take kernel symbols from this System.map" },
	{},
};

struct request {
	const char *path;
	struct naming_options naming;
	struct analysis_options analysis;
	struct report_options report;
	bool json;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;
	u64 value;

	switch (key) {
	case 'i':
	case ARGP_KEY_ARG:
		if (request->path)
			argp_error(state, "one file at a time; \"kc2c diff\" compares two");
		request->path = arg;
		break;
	case 'n':
		usage_check(state, parse_u64("--top", arg, 1, UINT32_MAX, &value));
		request->report.top = value;
		break;
	case OPT_BY:
		request->report.view = strcmp(arg, "type") ? VIEW_LINE : VIEW_TYPE;
		break;
	case OPT_SHOW_ALL:
		request->report.show_all = true;
		break;
	case OPT_JSON:
		request->json = true;
		request->analysis.coalesce = COALESCE_IADDR;
		break;
	case 'k':
		request->naming.vmlinux = arg;
		break;
	case OPT_SYSTEM_MAP:
		request->naming.system_map = arg;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	options,
	parse,
	"[FILE]",
	"Print the contended cache lines of a profile (default: " PROFILE_DEFAULT_PATH ").",
};

int cmd_report(int argc, char **argv)
{
	struct request request = {};
	struct analysis analysis;
	struct profile profile;
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &request);
	profile_init(&profile);
	err = profile_load(request.path ?: PROFILE_DEFAULT_PATH, &request.naming, &profile);
	if (!err) {
		analysis_init(&analysis, &profile, &request.analysis);
		(request.json ? json_report : text_report)(stdout, &analysis, &request.report);
		analysis_free(&analysis);
	}
	profile_free(&profile);
	return err;
}
