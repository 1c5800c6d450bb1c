/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_RECORD_OFFSETS_H
#define KC2C_RECORD_OFFSETS_H

#include <uapi/kc2c_owner.h>

/*
 * From the BTF of the running kernel. Fails only if there is none: what this
 * kernel lacks stays 0, and the module then does without it.
 */
int offsets_read(struct kc2c_offsets *offsets);

#endif
