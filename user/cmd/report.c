// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "cmd/naming.h"
#include "output/html.h"
#include "output/json.h"
#include "output/text.h"
#include "profile/file.h"
#include "record/load.h"
#include "util/text.h"

enum {
	OPT_BY = 0x100,
	OPT_DOUBLE_CL,
	OPT_FULL_SYMBOLS,
	OPT_HTML,
	OPT_JSON,
	OPT_SHOW_ALL,
	OPT_STATS,
	OPT_STDIO,
};

static const struct argp_option options[] = {
	{ .doc = "What to read:" },
	{ "input", 'i', "FILE", 0, "The same as FILE" },
	{ "force", 'f', NULL, OPTION_HIDDEN },

	{ .doc = "What to count:" },
	{ "by", OPT_BY, "VIEW", 0, "line (default), type or function" },
	{ "display", 'd', "KIND", 0, "Rank by tot, lcl or rmt HITM, or by peer loads" },
	{ "double-cl", OPT_DOUBLE_CL, NULL, 0, "Join adjacent lines, as a prefetcher may" },

	{ .doc = "How much to show:" },
	{ "top", 'n', "N", 0, "List and explain the first N findings" },
	{ "show-all", OPT_SHOW_ALL, NULL, 0, "Every contended line, and every access to it" },
	{ "call-graph", 'g', "none", OPTION_ARG_OPTIONAL, "Call stacks, if they were recorded" },
	{ "verbose", 'v', NULL, 0, "Every figure of every instruction, in a wide table" },
	{ "coalesce", 'c', "KEYS", 0, "That table by any of pid,tid,iaddr,dso" },
	{ "node-info", 'N', NULL, 0, "That table with shares by node; twice for CPU lists" },
	{ "stats", OPT_STATS, NULL, 0, "Only the counts of the whole recording" },
	{ "full-symbols", OPT_FULL_SYMBOLS, NULL, 0, "Do not shorten names to fit" },

	{ .doc = "In what form:" },
	{ "stdio", OPT_STDIO, NULL, 0, "Text (default)" },
	{ "json", OPT_JSON, NULL, 0, "JSON, with every contended line" },
	{ "html", OPT_HTML, NULL, 0, "One self-contained page" },
	{},
};

struct request {
	const char *path;
	struct naming_options naming;
	struct analysis_options analysis;
	struct report_options report;
	void (*print)(FILE *out, const struct analysis *analysis,
		      const struct report_options *options);
};

/* The position of @word among the @choices, which commas separate; or -1. */
static int find_word(const char *choices, const char *word, size_t len)
{
	for (int i = 0; *choices; i++) {
		const size_t choice_len = strcspn(choices, ",");

		if (choice_len == len && !strncmp(choices, word, len))
			return i;
		choices += choice_len + !!choices[choice_len];
	}
	return -1;
}

static u32 choose(struct argp_state *state, const char *option, const char *choices,
		  const char *word, size_t len)
{
	const int index = find_word(choices, word, len);

	if (index < 0)
		usage_check(state, fail(EINVAL, "%s takes %s, not '%.*s'", option, choices,
					(int)len, word));
	return max(index, 0); /* analysers cannot tell that usage_check() exits */
}

static u32 parse_coalesce(struct argp_state *state, const char *list)
{
	u32 keys = 0;

	do {
		const size_t len = strcspn(list, ",");

		keys |= 1U << choose(state, "--coalesce", "pid,tid,iaddr,dso", list, len);
		list += len + strspn(list + len, ", ");
	} while (*list);
	return keys;
}

/* perf takes the style as the next word, too. Ours has one style, or none. */
static bool parse_call_graph(struct argp_state *state, const char *style)
{
	const char *next = state->next < state->argc ? state->argv[state->next] : "";

	if (!style && find_word("none,graph,flat,fractal,folded,caller,callee", next,
				strcspn(next, ",")) >= 0)
		style = state->argv[state->next++];
	return !style || find_word("none", style, strcspn(style, ",")) < 0;
}

static error_t parse_appearance(int key, const char *arg, struct argp_state *state,
				struct report_options *report)
{
	u64 value;

	switch (key) {
	case OPT_BY:
		report->view = choose(state, "--by", "line,type,function", arg, strlen(arg));
		break;
	case 'n':
		usage_check(state, parse_u64("--top", arg, 1, UINT32_MAX, &value));
		report->top = value;
		break;
	case OPT_SHOW_ALL:
		report->show_all = true;
		break;
	case 'g':
		report->stacks = parse_call_graph(state, arg);
		break;
	case 'N':
		report->node_info++;
		fallthrough;
	case 'v':
		report->verbose = true;
		break;
	case OPT_STATS:
		report->stats = true;
		break;
	case OPT_FULL_SYMBOLS:
		report->full_symbols = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->naming;
		break;
	case 'i':
	case ARGP_KEY_ARG:
		if (request->path)
			usage_check(state, fail(EINVAL, "one file at a time; diff compares two"));
		request->path = arg;
		break;
	case 'd':
		request->analysis.display = DISPLAY_HITM + choose(state, "--display",
								  "tot,lcl,rmt,peer", arg,
								  strlen(arg));
		break;
	case OPT_DOUBLE_CL:
		request->analysis.double_line = true;
		break;
	case 'c':
		request->analysis.coalesce = parse_coalesce(state, arg);
		request->report.verbose = true;
		break;
	case OPT_JSON:
		request->print = json_report;
		break;
	case OPT_HTML:
		request->print = html_report;
		break;
	case OPT_STDIO:
		request->print = text_report;
		break;
	case 'f':
		break;
	default:
		return parse_appearance(key, arg, state, &request->report);
	}
	return 0;
}

static const struct argp argp = {
	options,
	parse,
	"[FILE]",
	"Print the contended cache lines of a profile (default: " PROFILE_DEFAULT_PATH
	"), of a perf.data, or of - for standard input.\v"
	"Examples:\n"
	"  kc2c report --by type           add up the instances of each type\n"
	"  kc2c report -g -k vmlinux       with stacks and source lines\n"
	"  kc2c report --html >report.html",
	(const struct argp_child[]){ { &naming_argp }, {} },
};

int cmd_report(int argc, char **argv)
{
	struct request request = { .print = text_report };
	struct analysis analysis;
	struct profile profile;
	int err;

	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &request);
	request.report.no_source = request.naming.no_source;
	if (!request.analysis.coalesce && (request.report.verbose || request.print == json_report))
		request.analysis.coalesce = COALESCE_IADDR;

	profile_init(&profile);
	err = profile_load(request.path ?: PROFILE_DEFAULT_PATH, &request.naming, &profile);
	if (!err) {
		analysis_init(&analysis, &profile, &request.analysis);
		request.print(stdout, &analysis, &request.report);
		analysis_free(&analysis);
	}
	profile_free(&profile);
	return err;
}
