/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_PROFILE_FILE_H
#define KC2C_PROFILE_FILE_H

#include "profile/profile.h"

#define PROFILE_DEFAULT_PATH "kc2c.data"
#define PROFILE_MAGIC "KC2CPROF"
#define PROFILE_MAGIC_LEN 8

/* Replaces @path atomically, with mode 0600, or leaves it as it was. */
int profile_save(const struct profile *profile, const char *path);

/* Writes the whole of a file, magic included. Errors stay with @file. */
void profile_write(const struct profile *profile, FILE *file);

/* Fails now if profile_save() plainly would later. */
int profile_check_path(const char *path);

/*
 * Reads what follows the magic, into a profile fresh from profile_init().
 * @name is for errors.
 */
int profile_read(FILE *file, const char *name, struct profile *profile);

#endif
