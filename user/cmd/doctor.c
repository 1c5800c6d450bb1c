// SPDX-License-Identifier: GPL-2.0
/* kc2c doctor: says what this machine offers, and tries it out. */
#include "cmd/cmd.h"
#include "doctor/trial.h"
#include "output/table.h"

static const struct argp parser = {
	.doc = "Say what this machine offers kc2c, and what to do about each lack. Then plant false "
	       "sharing in a child process, and record that process alone for up to 5 seconds.\v"
	       "The exit status is 0 if the planted sharing was seen, whatever is lacking.\n\n"
	       "Example:\n"
	       "  kc2c doctor && kc2c record -- ./bench",
};

static void print_checks(struct checkup *checkup)
{
	static const char *const labels[] = {
		[HEALTH_OK] = "ok",
		[HEALTH_NOTE] = "note",
		[HEALTH_LACK] = "LACK",
	};

	vec_for_each(check, &checkup->checks) {
		char *lead __free = xasprintf("%-10s %-5s", check->subject, labels[check->health]);

		print_wrapped(stdout, lead, check->text, TEXT_WIDTH);
	}
	checkup_free(checkup);
	fflush(stdout);
}

int cmd_doctor(int argc, char **argv)
{
	struct checkup offers = {}, trial = {};
	struct machine machine;
	bool seen;
	int err;

	argp_parse(&parser, argc, argv, 0, NULL, NULL);
	err = machine_read("", &machine);
	if (err)
		return err;

	check_processor(&offers, &machine);
	check_kernel(&offers);
	check_restrictions(&offers, &machine);
	print_checks(&offers);

	seen = check_planted_sharing(&trial);
	print_checks(&trial);
	return seen ? EXIT_SUCCESS : EXIT_FAILURE;
}
