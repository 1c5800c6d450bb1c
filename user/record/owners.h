/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_RECORD_OWNERS_H
#define KC2C_RECORD_OWNERS_H

#include "record/snapshot.h"

/* The detail of a slab object whose cache served others when it was sampled. */
#define MERGED_CACHE "merged cache"

/*
 * Gives each site with a kernel address an object, one for each instance. Site
 * n must be the same in @profile and @snapshot.
 *
 * Where the bounds of the object are unknown, it has no size and starts with
 * its line. So it is with globals and static per-CPU variables, which are left
 * for the symbol tables to split up: a site's address in those is the object's
 * symbol_addr plus the site's object_offset. Without the module, all objects are
 * of that sort, and of class OBJECT_KERNEL.
 */
void owners_to_objects(struct profile *profile, const struct snapshot *snapshot);

#endif
