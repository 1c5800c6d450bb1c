/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Commands parse with argp, and argv[0] is "kc2c NAME". Each returns an exit
 * status, or the negative result of fail(), which main() prints.
 */
#ifndef KC2C_CMD_CMD_H
#define KC2C_CMD_CMD_H

#include <argp.h>

#include "util/base.h"

#define EXIT_USAGE 2
#define EXIT_REGRESSED 3 /* diff --fail-over */

/* For parsers: ends with the message of fail() if @err says that it was called. */
static inline error_t usage_check(const struct argp_state *state, int err)
{
	if (err)
		argp_failure(state, EXIT_USAGE, 0, "%s", failure());
	return 0;
}

int cmd_record(int argc, char **argv);
int cmd_start(int argc, char **argv);
int cmd_status(int argc, char **argv);
int cmd_stop(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_layout(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_doctor(int argc, char **argv);

#endif
