/* SPDX-License-Identifier: GPL-2.0 */
/* A child process whose two threads share a line falsely. */
#ifndef KC2C_DOCTOR_PLANT_H
#define KC2C_DOCTOR_PLANT_H

#include <sys/types.h>

#include "util/base.h"

struct plant {
	pid_t pid;
	u32 cpus[2];
	u64 addr; /* of the line, in that process */
};

/* Returns once both threads run. They end with plant_stop(), or with the caller. */
int plant_start(struct plant *plant);
void plant_stop(const struct plant *plant);

#endif
