/* SPDX-License-Identifier: GPL-2.0 */
/* What the -e options mean. */
#ifndef KC2C_PMU_CHOICE_H
#define KC2C_PMU_CHOICE_H

#include "pmu/catalog.h"

struct choice {
	VEC(struct offer) offers;
};

/* Adds the offers that the options name, or else the default ones. */
int choice_make(const struct catalog *catalog, struct choice *choice);

#endif
