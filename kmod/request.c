// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/pid.h>
#include <linux/slab.h>

#include "request.h"

/* Leaves room for the marks between kernel and user frames. */
#define MAX_STACK_DEPTH (KC2C_MAX_FRAMES - 2)

static const struct nla_policy event_policy[KC2C_EVENT_A_MAX + 1] = {
	[KC2C_EVENT_A_TYPE] = { .type = NLA_U32 },
	[KC2C_EVENT_A_CONFIG] = { .type = NLA_U64 },
	[KC2C_EVENT_A_CONFIG1] = { .type = NLA_U64 },
	[KC2C_EVENT_A_CONFIG2] = { .type = NLA_U64 },
	[KC2C_EVENT_A_PERIOD] = { .type = NLA_U64 },
	[KC2C_EVENT_A_FREQ] = { .type = NLA_U32 },
	[KC2C_EVENT_A_PRECISE] = NLA_POLICY_MAX(NLA_U32, 3),
	[KC2C_EVENT_A_FLAGS] = NLA_POLICY_MASK(NLA_U32, KC2C_EVENT_F_ALL),
	[KC2C_EVENT_A_DATA_SRC] = { .type = NLA_U64 },
	[KC2C_EVENT_A_CPUS] = NLA_POLICY_RANGE(NLA_BINARY, sizeof(u64), KC2C_MAX_CPUS / 8),
};

const struct nla_policy kc2c_start_policy[KC2C_A_CONTEXT + 1] = {
	[KC2C_A_EVENT] = NLA_POLICY_NESTED(event_policy),
	[KC2C_A_FLAGS] = NLA_POLICY_MASK(NLA_U32, KC2C_F_ALL),
	[KC2C_A_MEMORY] = { .type = NLA_U64 },
	[KC2C_A_MIN_LATENCY] = { .type = NLA_U32 },
	[KC2C_A_PID] = { .type = NLA_U32 },
	[KC2C_A_CGROUP_FD] = { .type = NLA_U32 },
	[KC2C_A_OFFSETS] = NLA_POLICY_EXACT_LEN(sizeof(struct kc2c_offsets)),
	[KC2C_A_CONTEXT] = NLA_POLICY_RANGE(NLA_BINARY, 0, KC2C_MAX_CONTEXT),
};

static u32 get_u32(const struct nlattr *attr)
{
	return attr ? nla_get_u32(attr) : 0;
}

static u64 get_u64(const struct nlattr *attr)
{
	return attr ? nla_get_u64(attr) : 0;
}

static void parse_cpus(const struct nlattr *attr, struct cpumask *cpus)
{
	const u8 *bytes = attr ? nla_data(attr) : NULL;
	unsigned int cpu;

	/* Every supported machine is little-endian, so the words can be read as bytes. */
	for_each_possible_cpu(cpu)
		if (!attr || (cpu / 8 < nla_len(attr) && bytes[cpu / 8] & BIT(cpu % 8)))
			cpumask_set_cpu(cpu, cpus);
}

/* A kernel counter skips the checks of perf_event_open(), so they are made here. */
static int parse_rate(struct nlattr **tb, struct perf_event_attr *attr,
		      struct netlink_ext_ack *extack)
{
	const u64 period = get_u64(tb[KC2C_EVENT_A_PERIOD]);
	const u32 freq = get_u32(tb[KC2C_EVENT_A_FREQ]);

	if (!period == !freq) {
		NL_SET_ERR_MSG(extack, "an event needs either a period or a frequency");
		return -EINVAL;
	}
	if (freq > KC2C_MAX_FREQ) {
		NL_SET_ERR_MSG_ATTR(extack, tb[KC2C_EVENT_A_FREQ],
				    "the highest frequency is " __stringify(KC2C_MAX_FREQ));
		return -ERANGE;
	}
	if (period > S64_MAX) {
		NL_SET_ERR_MSG_ATTR(extack, tb[KC2C_EVENT_A_PERIOD],
				    "a period has at most 63 bits");
		return -ERANGE;
	}
	attr->freq = !!freq;
	attr->sample_period = freq ?: period;
	return 0;
}

static void choose_fields(struct kc2c_event *event, u32 event_flags, u32 flags)
{
	struct perf_event_attr *attr = &event->attr;

	attr->size = sizeof(*attr);
	attr->pinned = 1;
	attr->disabled = 1;
	/* Else PEBS batches records, and only the last of a batch reaches a handler. */
	attr->wakeup_events = 1;

	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_STRUCT;
	if (!event->data_src)
		attr->sample_type |= PERF_SAMPLE_DATA_SRC;
	if (event_flags & KC2C_EVENT_F_PHYS)
		attr->sample_type |= PERF_SAMPLE_PHYS_ADDR;
	if (flags & KC2C_F_STACKS) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->sample_max_stack = MAX_STACK_DEPTH;
	}
	if (event_flags & KC2C_EVENT_F_EXCLUDE) {
		attr->exclude_kernel = !!(flags & KC2C_F_NO_KERNEL);
		attr->exclude_user = !!(flags & KC2C_F_NO_USER);
		attr->exclude_guest = 1;
	}
}

static int add_event(struct kc2c_request *request, const struct nlattr *nest,
		     struct netlink_ext_ack *extack)
{
	struct nlattr *tb[KC2C_EVENT_A_MAX + 1];
	struct kc2c_event *event;
	int err;

	if (request->nr_events == KC2C_MAX_EVENTS) {
		NL_SET_ERR_MSG(extack, "at most " __stringify(KC2C_MAX_EVENTS) " events");
		return -E2BIG;
	}
	err = nla_parse_nested(tb, KC2C_EVENT_A_MAX, nest, event_policy, extack);
	if (err)
		return err;
	if (!tb[KC2C_EVENT_A_TYPE]) {
		NL_SET_ERR_MSG_ATTR(extack, nest, "an event needs a type");
		return -EINVAL;
	}

	event = &request->events[request->nr_events++];
	event->attr.type = nla_get_u32(tb[KC2C_EVENT_A_TYPE]);
	event->attr.config = get_u64(tb[KC2C_EVENT_A_CONFIG]);
	event->attr.config1 = get_u64(tb[KC2C_EVENT_A_CONFIG1]);
	event->attr.config2 = get_u64(tb[KC2C_EVENT_A_CONFIG2]);
	event->attr.precise_ip = get_u32(tb[KC2C_EVENT_A_PRECISE]);
	event->data_src = get_u64(tb[KC2C_EVENT_A_DATA_SRC]);
	parse_cpus(tb[KC2C_EVENT_A_CPUS], &event->cpus);
	choose_fields(event, get_u32(tb[KC2C_EVENT_A_FLAGS]), request->flags);
	return parse_rate(tb, &event->attr, extack);
}

static int add_pid(struct kc2c_request *request, const struct nlattr *attr,
		   struct netlink_ext_ack *extack)
{
	struct kc2c_filter *filter = &request->filter;
	struct task_struct *task;
	pid_t pid = 0;

	if (filter->nr_pids == KC2C_MAX_PIDS) {
		NL_SET_ERR_MSG(extack, "at most " __stringify(KC2C_MAX_PIDS) " pids");
		return -E2BIG;
	}

	/* The handler sees global pids; submitted samples have the sender's. */
	rcu_read_lock();
	task = pid_task(find_vpid(nla_get_u32(attr)), PIDTYPE_PID);
	if (task)
		pid = request->flags & KC2C_F_SUBMIT ? task_tgid_vnr(task) : task_tgid_nr(task);
	rcu_read_unlock();
	if (!pid) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "no process has that pid");
		return -ESRCH;
	}
	filter->pids[filter->nr_pids++] = pid;
	return 0;
}

static int get_cgroup(struct kc2c_request *request, const struct nlattr *attr,
		      struct netlink_ext_ack *extack)
{
	struct cgroup *cgroup = ERR_PTR(-EOPNOTSUPP);

#ifdef CONFIG_CGROUPS
	cgroup = cgroup_get_from_fd(nla_get_u32(attr));
#endif
	if (IS_ERR(cgroup)) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "the cgroup is not a directory of cgroup2");
		return PTR_ERR(cgroup);
	}
	request->cgroup = cgroup;
	return 0;
}

static int check_request(const struct kc2c_request *request, struct genl_info *info)
{
	const u32 flags = request->flags;

	if (!request->nr_events == !(flags & KC2C_F_SUBMIT)) {
		GENL_SET_ERR_MSG(info, "a recording has either events or submitted samples");
		return -EINVAL;
	}
	if (flags & (KC2C_F_SUBMIT | KC2C_F_KEEP) && !(flags & KC2C_F_OWNED)) {
		GENL_SET_ERR_MSG(info, "those flags need an owner");
		return -EINVAL;
	}
	if (flags & KC2C_F_NO_KERNEL && flags & KC2C_F_NO_USER) {
		GENL_SET_ERR_MSG(info, "both kernel and user mode are filtered out");
		return -EINVAL;
	}
	if (info->attrs[KC2C_A_MEMORY] &&
	    (request->memory < KC2C_MIN_MEMORY || request->memory > KC2C_MAX_MEMORY)) {
		GENL_SET_ERR_MSG(info, "the tables take from 1 MiB to 4 GiB");
		return -ERANGE;
	}
	return 0;
}

static int parse(struct kc2c_request *request, struct genl_info *info)
{
	struct nlattr **attrs = info->attrs;
	const struct nlattr *attr;
	int err = 0, left;

	request->flags = get_u32(attrs[KC2C_A_FLAGS]);
	request->memory = get_u64(attrs[KC2C_A_MEMORY]);
	request->filter.flags = request->flags;
	request->filter.min_latency = get_u32(attrs[KC2C_A_MIN_LATENCY]);
	request->has_offsets = attrs[KC2C_A_OFFSETS];
	if (request->has_offsets)
		nla_memcpy(&request->offsets, attrs[KC2C_A_OFFSETS], sizeof(request->offsets));

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) == KC2C_A_EVENT)
			err = add_event(request, attr, info->extack);
		else if (nla_type(attr) == KC2C_A_PID)
			err = add_pid(request, attr, info->extack);
		if (err)
			return err;
	}

	if (attrs[KC2C_A_CGROUP_FD])
		err = get_cgroup(request, attrs[KC2C_A_CGROUP_FD], info->extack);
	return err ?: check_request(request, info);
}

struct kc2c_request *kc2c_request_parse(struct genl_info *info)
{
	struct kc2c_request *request = kvzalloc(sizeof(*request), GFP_KERNEL);
	int err;

	if (!request)
		return ERR_PTR(-ENOMEM);
	err = parse(request, info);
	if (err) {
		kc2c_request_free(request);
		return ERR_PTR(err);
	}
	return request;
}

void kc2c_request_free(struct kc2c_request *request)
{
#ifdef CONFIG_CGROUPS
	if (request->cgroup)
		cgroup_put(request->cgroup);
#endif
	kvfree(request);
}
