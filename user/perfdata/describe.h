/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_PERFDATA_DESCRIBE_H
#define KC2C_PERFDATA_DESCRIBE_H

#include "perfdata/reader.h"

/* Adds to the tables of @profile the machine, the source and the notes on both. */
void describe_recording(const struct reader *reader, struct profile *profile);

#endif
