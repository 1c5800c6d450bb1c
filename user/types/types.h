/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_TYPES_TYPES_H
#define KC2C_TYPES_TYPES_H

#include "record/naming.h"

/*
 * Gives objects their types and sites their fields, and copies the layouts into
 * @profile. Runs after code and globals have their names, with the same maps.
 */
int types_resolve(struct profile *profile, const struct naming_input *input);

#endif
