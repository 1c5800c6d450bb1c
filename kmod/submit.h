/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_SUBMIT_H
#define KC2C_SUBMIT_H

#include "collector.h"

/*
 * Takes the samples in @attr, which may be NULL, and counts @lost more. Takes
 * none if they are not framed properly.
 */
int kc2c_submit(struct kc2c_collector *collector, const struct nlattr *attr, u64 lost,
		struct netlink_ext_ack *extack);

#endif
