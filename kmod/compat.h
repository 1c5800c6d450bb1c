/* SPDX-License-Identifier: GPL-2.0 */
/* All that differs between the kernels that kc2c supports. */
#ifndef KC2C_COMPAT_H
#define KC2C_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "kc2c needs Linux 6.1 or later"
#endif

#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64) && !defined(CONFIG_PPC64)
#error "kc2c runs on x86-64, arm64 and ppc64"
#endif

#ifndef CONFIG_PERF_EVENTS
#error "kc2c needs CONFIG_PERF_EVENTS"
#endif

#endif
