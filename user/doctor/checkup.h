/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine offers kc2c, and what to do about each lack. */
#ifndef KC2C_DOCTOR_CHECKUP_H
#define KC2C_DOCTOR_CHECKUP_H

#include "pmu/machine.h"
#include "util/vec.h"

enum health {
	HEALTH_OK,
	HEALTH_NOTE,
	HEALTH_LACK,
};

struct check {
	const char *subject;
	enum health health;
	char *text; /* printable; for a lack, it ends with the remedy */
};

/* All zeroes is empty. */
struct checkup {
	VEC(struct check) checks;
};

__printf(4, 5) void checkup_add(struct checkup *checkup, const char *subject, enum health health,
				const char *fmt, ...);
void checkup_free(struct checkup *checkup);

/* The processor, its source of samples and the CPUs that this covers. */
void check_processor(struct checkup *checkup, const struct machine *machine);
/* What may keep the module out: lockdown and signing. */
void check_restrictions(struct checkup *checkup, const struct machine *machine);
/* The running kernel's module, symbols and types. Loads the module if it can. */
void check_kernel(struct checkup *checkup);

#endif
