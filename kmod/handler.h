/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_HANDLER_H
#define KC2C_HANDLER_H

#include <linux/perf_event.h>

#include "collector.h"

/* One event on one CPU: the context of its handler, which only reads it. */
struct kc2c_counter {
	struct perf_event *event;
	const struct kc2c_collector *collector;
	struct kc2c_cpu_tables *tables;
	u64 data_src;
};

void kc2c_handle_sample(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs);

#endif
