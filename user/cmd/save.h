/* SPDX-License-Identifier: GPL-2.0 */
/* How record and stop end: from a stopped session to a file. */
#ifndef KC2C_CMD_SAVE_H
#define KC2C_CMD_SAVE_H

#include <argp.h>

#include "record/child.h"
#include "record/session.h"

struct save_options {
	const char *path;
	bool quiet;
	struct naming_options naming;
};

/* A child parser, whose input is a struct save_options. */
extern const struct argp save_argp;

/* Fails now, while nothing is at stake, for a file that will be of no use later. */
int save_check(const struct save_options *options);

/* Whatever fails, the recording is not lost, and the error says where it is. */
int save_session(struct session *session, const struct save_options *options,
		 const struct child *child);

#endif
