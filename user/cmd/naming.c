// SPDX-License-Identifier: GPL-2.0
#include "cmd/naming.h"

#include "record/naming.h"

enum {
	OPT_SYSTEM_MAP = 0x100,
	OPT_NO_SOURCE,
};

static const struct argp_option options_table[] = {
	{ .doc = "Where names come from:", .group = 9 },
	{ "vmlinux", 'k', "FILE", 0, "Take symbols, types and source lines from this kernel" },
	{ "system-map", OPT_SYSTEM_MAP, "FILE", 0, "Take kernel symbols from this System.map" },
	{ "no-source", OPT_NO_SOURCE, NULL, 0, "Leave out source lines, which is quicker" },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct naming_options *options = state->input;

	switch (key) {
	case 'k':
		options->vmlinux = arg;
		return 0;
	case OPT_SYSTEM_MAP:
		options->system_map = arg;
		return 0;
	case OPT_NO_SOURCE:
		options->no_source = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp naming_argp = { .options = options_table, .parser = parse_option };
