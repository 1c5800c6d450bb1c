/* SPDX-License-Identifier: GPL-2.0 */
/* The options that say where names come from. */
#ifndef KC2C_CMD_NAMING_H
#define KC2C_CMD_NAMING_H

#include <argp.h>

/*
 * A child parser, whose input is a struct naming_options. As in perf, -k is
 * --vmlinux unless the command samples: list sampling_argp first, and it wins.
 */
extern const struct argp naming_argp;

#endif
