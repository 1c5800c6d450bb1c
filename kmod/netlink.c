// SPDX-License-Identifier: GPL-2.0
#include <linux/security.h>
#include <linux/slab.h>
#include <net/genetlink.h>

#include "netlink.h"
#include "snapshot.h"
#include "submit.h"
#include "symbols.h"

/* Each status, at most, with room for its context. */
#define STATUS_SIZE (KC2C_MAX_CONTEXT + sizeof(struct kc2c_stats) + 256)
#define DUMP_MESSAGE_SIZE SKB_WITH_OVERHEAD(SZ_32K)

static struct genl_family family;

struct dump_cursor {
	struct kc2c_snapshot *snapshot;
	bool sent_status;
	u32 section;
	size_t row;
};

/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, which has nothing to do with this. */
static int check_access(const struct sk_buff *skb, enum kc2c_cmd cmd,
			struct netlink_ext_ack *extack)
{
	if (!netlink_capable(skb, CAP_PERFMON) && !netlink_capable(skb, CAP_SYS_ADMIN)) {
		NL_SET_ERR_MSG(extack, "this needs CAP_PERFMON or CAP_SYS_ADMIN: run as root");
		return -EPERM;
	}
	/* Lockdown can be raised during a recording, which must still be able to end. */
	if (cmd != KC2C_CMD_STOP && cmd != KC2C_CMD_RELEASE &&
	    security_locked_down(LOCKDOWN_PERF)) {
		NL_SET_ERR_MSG(extack,
			       "lockdown hides kernel addresses: boot with lockdown=integrity");
		return -EPERM;
	}
	return 0;
}

static struct kc2c_client client_of(struct genl_info *info)
{
	return (struct kc2c_client){ genl_info_net(info), info->snd_portid };
}

static int check_exists(const struct kc2c_recording *recording, const struct nlattr *id,
			struct netlink_ext_ack *extack)
{
	if (recording && (!id || nla_get_u64(id) == recording->start_ns))
		return 0;
	NL_SET_ERR_MSG(extack, "there is no such recording");
	return -ENOENT;
}

static void set_context(struct kc2c_recording *recording, const struct nlattr *attr)
{
	if (attr)
		recording->context_len = nla_memcpy(recording->context, attr, KC2C_MAX_CONTEXT);
}

static int start(struct kc2c_recording *recording, struct genl_info *info)
{
	struct kc2c_request *request;

	if (recording) {
		GENL_SET_ERR_MSG(info, "there is a recording already");
		return -EEXIST;
	}
	request = kc2c_request_parse(info);
	if (IS_ERR(request))
		return PTR_ERR(request);
	recording = kc2c_recording_start(request, client_of(info), info->extack);
	if (IS_ERR(recording))
		return PTR_ERR(recording);
	set_context(recording, info->attrs[KC2C_A_CONTEXT]);
	return 0;
}

static int stop(struct kc2c_recording *recording, struct genl_info *info)
{
	const int err = check_exists(recording, info->attrs[KC2C_A_ID], info->extack);

	if (err)
		return err;
	kc2c_recording_stop(recording);
	set_context(recording, info->attrs[KC2C_A_CONTEXT]);
	if (info->attrs[KC2C_A_KEEP])
		kc2c_recording_disown(recording);
	return 0;
}

static int release(struct kc2c_recording *recording, struct genl_info *info)
{
	const int err = check_exists(recording, info->attrs[KC2C_A_ID], info->extack);

	if (err)
		return err;
	if (recording->sampler) {
		GENL_SET_ERR_MSG(info, "the recording is still running");
		return -EBUSY;
	}
	kc2c_recording_release(recording);
	return 0;
}

static int submit(struct kc2c_recording *recording, struct genl_info *info)
{
	const struct nlattr *lost = info->attrs[KC2C_A_LOST];

	if (!recording || !recording->sampler || !recording->collector->submitted ||
	    !kc2c_recording_is_owned_by(recording, client_of(info))) {
		GENL_SET_ERR_MSG(info, "no recording takes samples from this socket");
		return -ENOENT;
	}
	return kc2c_submit(recording->collector, info->attrs[KC2C_A_SAMPLES],
			   lost ? nla_get_u64(lost) : 0, info->extack);
}

static int put_status(struct sk_buff *skb, const struct kc2c_status *status)
{
	if (nla_put_u32(skb, KC2C_A_STATE, status->state))
		return -EMSGSIZE;
	if (status->state == KC2C_STATE_IDLE)
		return 0;

	if (nla_put_u64_64bit(skb, KC2C_A_ID, status->id, KC2C_A_PAD) ||
	    nla_put_u64_64bit(skb, KC2C_A_DURATION, status->duration_ns, KC2C_A_PAD) ||
	    nla_put_u64_64bit(skb, KC2C_A_MEMORY, status->memory, KC2C_A_PAD) ||
	    nla_put_u32(skb, KC2C_A_FLAGS, status->flags) ||
	    nla_put_u32(skb, KC2C_A_LINE_SIZE, status->line_size) ||
	    nla_put_u32(skb, KC2C_A_OWNER_PID, status->owner_pid) ||
	    nla_put(skb, KC2C_A_STATS, sizeof(status->stats), &status->stats) ||
	    nla_put(skb, KC2C_A_CONTEXT, status->context_len, status->context))
		return -EMSGSIZE;
	return 0;
}

static int reply_status(const struct kc2c_status *status, struct genl_info *info)
{
	struct sk_buff *skb = genlmsg_new(STATUS_SIZE, GFP_KERNEL);
	void *header;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &family, 0, KC2C_CMD_STATUS);
	if (!header || put_status(skb, status)) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

static int get_status(struct kc2c_recording *recording, struct genl_info *info)
{
	struct kc2c_status *status = kvzalloc(sizeof(*status), GFP_KERNEL);
	int err;

	if (!status)
		return -ENOMEM;
	if (recording) {
		mutex_lock(&recording->collector->lock);
		kc2c_recording_status(recording, status);
		mutex_unlock(&recording->collector->lock);
	}
	err = reply_status(status, info);
	kvfree(status);
	return err;
}

static int lookup(struct kc2c_recording *recording, struct genl_info *info)
{
	struct kc2c_symbol symbol;
	struct sk_buff *skb;
	void *header;
	int found;

	if (GENL_REQ_ATTR_CHECK(info, KC2C_A_ADDRESS))
		return -EINVAL;
	found = kc2c_symbols_find(nla_get_u64(info->attrs[KC2C_A_ADDRESS]), &symbol);
	if (found < 0)
		return found;

	skb = genlmsg_new(nla_total_size(sizeof(symbol)), GFP_KERNEL);
	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &family, 0, KC2C_CMD_LOOKUP);
	if (!header || nla_put(skb, KC2C_A_SYMBOLS, found * sizeof(symbol), &symbol)) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

static int act(struct kc2c_recording *recording, struct genl_info *info)
{
	switch (info->genlhdr->cmd) {
	case KC2C_CMD_START:
		return start(recording, info);
	case KC2C_CMD_STOP:
		return stop(recording, info);
	case KC2C_CMD_RELEASE:
		return release(recording, info);
	case KC2C_CMD_STATUS:
		return get_status(recording, info);
	case KC2C_CMD_SUBMIT:
		return submit(recording, info);
	case KC2C_CMD_LOOKUP:
		return lookup(recording, info);
	default:
		return -EOPNOTSUPP;
	}
}

/* Every request but a dump: checks the sender, and acts under the lock. */
static int dispatch(struct sk_buff *skb, struct genl_info *info)
{
	int err = check_access(skb, info->genlhdr->cmd, info->extack);

	if (err)
		return err;
	err = act(kc2c_recording_lock(), info);
	kc2c_recording_unlock();
	return err;
}

static struct dump_cursor *cursor_of(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct dump_cursor) > sizeof(cb->ctx));
	return (struct dump_cursor *)cb->ctx;
}

static int dump_start(struct netlink_callback *cb)
{
	struct kc2c_recording *recording;
	struct kc2c_snapshot *snapshot;
	int err = check_access(cb->skb, KC2C_CMD_SNAPSHOT, cb->extack);

	if (err)
		return err;
	recording = kc2c_recording_lock();
	err = check_exists(recording, NULL, cb->extack);
	snapshot = err ? ERR_PTR(err) : kc2c_snapshot_create(recording, cb->extack);
	kc2c_recording_unlock();
	if (IS_ERR(snapshot))
		return PTR_ERR(snapshot);

	cursor_of(cb)->snapshot = snapshot;
	cb->min_dump_alloc = DUMP_MESSAGE_SIZE;
	return 0;
}

/* Puts as many whole rows as fit. */
static void put_rows(struct sk_buff *skb, struct dump_cursor *cursor)
{
	for (; cursor->section < KC2C_NR_SECTIONS; cursor->section++, cursor->row = 0) {
		const struct kc2c_section *section = &cursor->snapshot->sections[cursor->section];
		const size_t room = clamp(skb_tailroom(skb) - NLA_HDRLEN, 0, SZ_32K);
		size_t rows = section->len - cursor->row;

		if (!rows)
			continue;
		rows = min(rows, room / section->row_size);
		if (!rows ||
		    nla_put(skb, KC2C_FIRST_SECTION + cursor->section, rows * section->row_size,
			    section->rows + cursor->row * section->row_size))
			return;
		cursor->row += rows;
		if (cursor->row < section->len)
			return;
	}
}

static int dump_next(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump_cursor *cursor = cursor_of(cb);
	void *header;

	if (cursor->section == KC2C_NR_SECTIONS)
		return 0;

	header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &family,
			     NLM_F_MULTI, KC2C_CMD_SNAPSHOT);
	if (!header)
		return -EMSGSIZE;
	if (!cursor->sent_status && put_status(skb, &cursor->snapshot->status)) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	cursor->sent_status = true;
	put_rows(skb, cursor);
	genlmsg_end(skb, header);
	return skb->len;
}

static int dump_done(struct netlink_callback *cb)
{
	kc2c_snapshot_destroy(cursor_of(cb)->snapshot);
	return 0;
}

static const struct nla_policy stop_policy[KC2C_A_KEEP + 1] = {
	[KC2C_A_CONTEXT] = NLA_POLICY_RANGE(NLA_BINARY, 0, KC2C_MAX_CONTEXT),
	[KC2C_A_ID] = { .type = NLA_U64 },
	[KC2C_A_KEEP] = { .type = NLA_FLAG },
};

static const struct nla_policy release_policy[KC2C_A_ID + 1] = {
	[KC2C_A_ID] = { .type = NLA_U64 },
};

static const struct nla_policy submit_policy[KC2C_A_LOST + 1] = {
	[KC2C_A_SAMPLES] = { .type = NLA_BINARY },
	[KC2C_A_LOST] = { .type = NLA_U64 },
};

static const struct nla_policy lookup_policy[KC2C_A_ADDRESS + 1] = {
	[KC2C_A_ADDRESS] = { .type = NLA_U64 },
};

/* A command with no policy takes no attributes. */
static const struct genl_ops ops[] = {
	{
		.cmd = KC2C_CMD_START,
		.doit = dispatch,
		.policy = kc2c_start_policy,
		.maxattr = ARRAY_SIZE(kc2c_start_policy) - 1,
	},
	{
		.cmd = KC2C_CMD_STOP,
		.doit = dispatch,
		.policy = stop_policy,
		.maxattr = ARRAY_SIZE(stop_policy) - 1,
	},
	{
		.cmd = KC2C_CMD_RELEASE,
		.doit = dispatch,
		.policy = release_policy,
		.maxattr = ARRAY_SIZE(release_policy) - 1,
	},
	{
		.cmd = KC2C_CMD_STATUS,
		.doit = dispatch,
	},
	{
		.cmd = KC2C_CMD_SNAPSHOT,
		.start = dump_start,
		.dumpit = dump_next,
		.done = dump_done,
	},
	{
		.cmd = KC2C_CMD_SUBMIT,
		.doit = dispatch,
		.policy = submit_policy,
		.maxattr = ARRAY_SIZE(submit_policy) - 1,
	},
	{
		.cmd = KC2C_CMD_LOOKUP,
		.doit = dispatch,
		.policy = lookup_policy,
		.maxattr = ARRAY_SIZE(lookup_policy) - 1,
	},
};

static struct genl_family family __ro_after_init = {
	.name = KC2C_GENL_NAME,
	.version = KC2C_GENL_VERSION,
	.module = THIS_MODULE,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.netnsok = true,
	/* Starting and stopping sleep for long: keep that off the global genl lock. */
	.parallel_ops = true,
};

int __init kc2c_netlink_init(void)
{
	return genl_register_family(&family);
}

void kc2c_netlink_exit(void)
{
	genl_unregister_family(&family);
}
