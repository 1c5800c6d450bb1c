// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "cmd/naming.h"
#include "layout/print.h"
#include "profile/file.h"
#include "record/load.h"
#include "util/text.h"

enum {
	OPT_JSON = 0x100,
};

static const struct argp_option options[] = {
	{ "json", OPT_JSON, NULL, 0, "Print JSON" },
	{},
};

struct request {
	const char *path;
	char *type;
	struct naming_options naming;
	bool json;
};

static bool is_keyword(const char *word)
{
	return !strcmp(word, "struct") || !strcmp(word, "union") || !strcmp(word, "class");
}

/* FILE may be left out, and "struct file" may come as one argument or as two. */
static void take_arguments(struct request *request, const struct argp_state *state, char **args,
			   int count)
{
	const int words = count > 1 && is_keyword(args[count - 2]) ? 2 : 1;
	char *type __free = words == 2 ? xasprintf("%s %s", args[count - 2], args[count - 1]) :
					 xstrdup(args[count - 1]);

	if (count > words + 1)
		argp_error(state, "give one file and one type");
	request->path = count > words ? args[0] : PROFILE_DEFAULT_PATH;
	request->type = text_printable(type);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->naming;
		break;
	case ARGP_KEY_ARGS:
		take_arguments(request, state, state->argv + state->next,
			       state->argc - state->next);
		break;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name a type; \"kc2c report --by type\" lists them");
		break;
	case OPT_JSON:
		request->json = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	options,
	parse,
	"[FILE] TYPE",
	"Print a struct with the heat, readers and writers of its members, and propose a better order.\v"
	"TYPE is a struct, a typedef or a variable, and may be embedded in other structs.\n\n"
	"Example:\n"
	"  kc2c layout " PROFILE_DEFAULT_PATH " struct file",
	(const struct argp_child[]){ { &naming_argp }, {} },
};

static int show(const struct request *request, const struct profile *profile)
{
	struct analysis analysis;
	struct proposal proposal;
	struct layout layout;
	int err;

	analysis_init(&analysis, profile, NULL);
	err = layout_init(&layout, &analysis, request->type);
	if (!err) {
		proposal_init(&proposal, &layout);
		(request->json ? layout_print_json : layout_print_text)(stdout, &layout, &proposal);
		proposal_free(&proposal);
	}
	layout_free(&layout);
	analysis_free(&analysis);
	return err;
}

int cmd_layout(int argc, char **argv)
{
	struct request request = { .naming.no_source = true };
	struct profile profile;
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &request);
	profile_init(&profile);
	err = profile_load(request.path, &request.naming, &profile) ?: show(&request, &profile);
	profile_free(&profile);
	free(request.type);
	return err;
}
