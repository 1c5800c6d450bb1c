/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's harness, with a time limit that an emulated guest on a busy host can keep. */
#ifndef KC2C_SELFTESTS_HARNESS_H
#define KC2C_SELFTESTS_HARNESS_H

#include_next <kselftest_harness.h>

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 200

#endif
