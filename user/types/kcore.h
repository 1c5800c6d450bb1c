/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the memory of the running kernel. */
#ifndef KC2C_TYPES_KCORE_H
#define KC2C_TYPES_KCORE_H

#include "util/base.h"

#define KCORE_PATH "/proc/kcore"

struct kcore;

/* NULL and errno without CONFIG_PROC_KCORE or CAP_SYS_RAWIO, or under lockdown. */
struct kcore *kcore_open(void);
/* Takes NULL. */
void kcore_close(struct kcore *kcore);

/* Copies up to @len bytes at @addr, and returns how many. */
size_t kcore_read(const struct kcore *kcore, u64 addr, void *buf, size_t len);

#endif
