// SPDX-License-Identifier: GPL-2.0
#include <locale.h>

#include "cmd/cmd.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "record", cmd_record, "Record while a command runs, and save a profile" },
	{ "start", cmd_start, "Start a recording, and return" },
	{ "status", cmd_status, "Say whether a recording is running" },
	{ "stop", cmd_stop, "Stop the recording, and save it" },
	{ "report", cmd_report, "Print the contended lines of a profile or a perf.data" },
	{ "top", cmd_top, "Watch contention live, or browse a profile" },
	{ "layout", cmd_layout, "Print a struct with its heat, and propose a better order" },
	{ "diff", cmd_diff, "Compare two profiles, by name" },
	{ "doctor", cmd_doctor, "Say what this machine offers, and try it out" },
};

const char *argp_program_version = "kc2c " KC2C_VERSION;

static void usage(FILE *out)
{
	fputs("Usage: kc2c COMMAND [OPTION...]\n"
	      "Find the cache lines that CPUs fight over.\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s%s\n", commands[i].name, commands[i].summary);
	fputs("\nExample:\n"
	      "  kc2c record -- ./benchmark && kc2c report\n\n"
	      "kc2c COMMAND --help describes a command.\n",
	      out);
}

static int run(const char *name, int argc, char **argv)
{
	static char title[32];

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(name, commands[i].name))
			continue;
		snprintf(title, sizeof(title), "kc2c %s", name);
		argv[0] = title;
		return commands[i].run(argc, argv);
	}
	notice("there is no command '%s': see kc2c --help", name);
	return EXIT_USAGE;
}

static int dispatch(int argc, char **argv)
{
	const bool wants_help = argc > 1 && (!strcmp(argv[1], "help") ||
					     !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"));

	if (wants_help && argc > 2)
		return run(argv[2], 2, (char *[]){ NULL, (char[]){ "--help" }, NULL });
	if (argc < 2 || wants_help) {
		usage(wants_help ? stdout : stderr);
		return wants_help ? EXIT_SUCCESS : EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
		puts(argp_program_version);
		return EXIT_SUCCESS;
	}
	return run(argv[1], argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status;

	/* For the width of names; numbers are written the same everywhere. */
	setlocale(LC_CTYPE, "");
	argp_err_exit_status = EXIT_USAGE;

	status = dispatch(argc, argv);
	if (status >= 0 && (fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		status = fail_errno("cannot write to standard output");
	if (status >= 0)
		return status;
	notice("%s", failure());
	return EXIT_FAILURE;
}
