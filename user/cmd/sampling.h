/* SPDX-License-Identifier: GPL-2.0 */
/* How record, start and top begin: from their options to a running session. */
#ifndef KC2C_CMD_SAMPLING_H
#define KC2C_CMD_SAMPLING_H

#include <argp.h>

#include "record/session.h"

/* A child parser, whose input is a struct record_options. */
extern const struct argp sampling_argp;

/* Starts @session, and tells the user if its source is not the best one. */
int sampling_start(struct session *session);

#endif
