/* SPDX-License-Identifier: GPL-2.0 */
/* Reads what perf c2c record and perf mem record write. */
#ifndef KC2C_PERFDATA_PERFDATA_H
#define KC2C_PERFDATA_PERFDATA_H

#include "record/naming.h"

#define PERFDATA_MAGIC "PERFILE2"
#define PERFDATA_MAGIC_LEN 8

/*
 * Reads what follows the magic, into a profile fresh from profile_init(). @file
 * may be a pipe. @name is for errors, and for finding the other files of a
 * recording that perf made as a directory.
 */
int perfdata_read(FILE *file, const char *name, const struct naming_options *naming,
		  struct profile *profile);

/* Fails if @magic is that of a perf.data which cannot be read, and else returns 0. */
int perfdata_refuse(const char *magic, const char *name);

#endif
