/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_TYPES_EXPORT_H
#define KC2C_TYPES_EXPORT_H

#include "profile/profile.h"
#include "types/ctype.h"

/* Copies @type and the types of its members into @profile, once, and returns its row. */
u32 export_type(struct profile *profile, struct ctype *type);

#endif
