/* SPDX-License-Identifier: GPL-2.0 */
/* Build IDs, as strings of lower-case hex. The caller frees each that is returned. */
#ifndef KC2C_SYMBOLS_BUILD_ID_H
#define KC2C_SYMBOLS_BUILD_ID_H

#include <libelf.h>

#include "util/base.h"

char *build_id_format(const u8 *id, size_t len);

/* These give NULL if there is none. The last reads the bare notes that sysfs has. */
char *build_id_of_elf(Elf *elf);
char *build_id_of_fd(int fd);
char *build_id_of_notes(const char *path);

/* @recorded may be padded with zeroes, as older versions of perf leave it. */
bool build_id_matches(const char *id, const char *recorded);

#endif
