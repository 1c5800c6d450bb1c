/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the events of a request open on each CPU that is online. */
#ifndef KC2C_SAMPLER_H
#define KC2C_SAMPLER_H

#include "collector.h"

struct kc2c_sampler;

int kc2c_sampler_init(void);
void kc2c_sampler_exit(void);

/* Runs in the context of the sender, whose privileges the PMU's driver may check. */
struct kc2c_sampler *kc2c_sampler_start(struct kc2c_collector *collector,
					struct netlink_ext_ack *extack);

/* Frees @sampler. None of its handlers runs after this. */
void kc2c_sampler_stop(struct kc2c_sampler *sampler);

/* Notes the events that found no free counter, and has them try again. */
void kc2c_sampler_check(struct kc2c_sampler *sampler);

#endif
