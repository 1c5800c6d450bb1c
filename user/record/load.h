/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_RECORD_LOAD_H
#define KC2C_RECORD_LOAD_H

#include "record/naming.h"

/*
 * Opens a saved profile or a perf.data, whichever @path holds, into a profile
 * fresh from profile_init(). "-" is standard input. A saved profile keeps its
 * names unless @naming gives files to take them from.
 */
int profile_load(const char *path, const struct naming_options *naming, struct profile *profile);

#endif
