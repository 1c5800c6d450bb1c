/* SPDX-License-Identifier: GPL-2.0 */
/* A start request, checked and in the kernel's terms. */
#ifndef KC2C_REQUEST_H
#define KC2C_REQUEST_H

#include <linux/cpumask.h>
#include <linux/perf_event.h>
#include <net/genetlink.h>

#include <kc2c/insert.h>
#include <uapi/kc2c_owner.h>

struct kc2c_event {
	struct perf_event_attr attr;
	u64 data_src; /* 0 trusts the PMU's */
	struct cpumask cpus;
};

/* Constant once parsed. */
struct kc2c_request {
	u32 flags;
	u64 memory;
	struct cgroup *cgroup; /* holds a reference */
	struct kc2c_filter filter;
	bool has_offsets;
	struct kc2c_offsets offsets;
	u32 nr_events;
	struct kc2c_event events[KC2C_MAX_EVENTS];
};

extern const struct nla_policy kc2c_start_policy[KC2C_A_CONTEXT + 1];

/* Runs in the context of the sender, whose pids and descriptors it resolves. */
struct kc2c_request *kc2c_request_parse(struct genl_info *info);
void kc2c_request_free(struct kc2c_request *request);

#endif
