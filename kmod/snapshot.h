/* SPDX-License-Identifier: GPL-2.0 */
/* A copy of a recording at one moment, which a dump reads with no lock. */
#ifndef KC2C_SNAPSHOT_H
#define KC2C_SNAPSHOT_H

#include "recording.h"

#define KC2C_FIRST_SECTION KC2C_A_CPUS
#define KC2C_NR_SECTIONS (KC2C_A_SYMBOLS - KC2C_FIRST_SECTION + 1)

/* One table of rows. */
struct kc2c_section {
	void *rows;
	size_t row_size;
	size_t len;
};

struct kc2c_snapshot {
	struct kc2c_status status;
	struct kc2c_section sections[KC2C_NR_SECTIONS]; /* by attribute */
};

/* Needs the recording lock. */
struct kc2c_snapshot *kc2c_snapshot_create(struct kc2c_recording *recording,
					   struct netlink_ext_ack *extack);
void kc2c_snapshot_destroy(struct kc2c_snapshot *snapshot);

#endif
