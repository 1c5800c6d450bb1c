/* SPDX-License-Identifier: GPL-2.0 */
/* Recordings from real hardware, which are not part of kc2c. See docs/hardware.md. */
#ifndef KC2C_SELFTESTS_RECORDINGS_H
#define KC2C_SELFTESTS_RECORDINGS_H

#include <unistd.h>

#define RECORDINGS "../shared/recordings/"

static inline bool have_recordings(void)
{
	return !access(RECORDINGS, R_OK);
}

#define NO_RECORDINGS "there are no recordings of real hardware in " RECORDINGS

#endif
