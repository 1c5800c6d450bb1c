// SPDX-License-Identifier: GPL-2.0
#include "record/link.h"

#include <fcntl.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

/* Enough for any message either way; libnl's send buffer allows no more. */
#define MESSAGE_SIZE (48 << 10)
#define BATCH_SIZE (32 << 10)

struct link {
	struct nl_sock *socket;
	int family;
	int err; /* of the request under way */

	struct sink sink;
	VEC(u8) batch;
	u64 lost;
	int sink_err;
};

struct reply {
	struct link *link;
	struct link_status *status;
	struct snapshot *snapshot;
};

/* libnl has no parser for extended acks. With NETLINK_CAP_ACK they follow the error. */
static int on_error(struct sockaddr_nl *peer, struct nlmsgerr *error, void *arg)
{
	const struct nlmsghdr *header = (void *)error - NLMSG_HDRLEN;
	const struct nlattr *words = NULL;
	struct link *link = arg;

	if (header->nlmsg_flags & NLM_F_ACK_TLVS)
		words = nla_find((void *)(error + 1), nlmsg_datalen(header) - sizeof(*error),
				 NLMSGERR_ATTR_MSG);
	link->err = fail(-error->error, "%s",
			 words ? nla_get_string(words) : strerror(-error->error));
	return NL_STOP;
}

static int mismatch(void)
{
	return fail(EPROTO, "the loaded module is of another version of kc2c: rmmod kc2c");
}

static int read_status(const struct nlattr *attr, struct link_status *status)
{
	switch (nla_type(attr)) {
	case KC2C_A_STATE:
		status->state = nla_get_u32(attr);
		break;
	case KC2C_A_ID:
		status->id = nla_get_u64(attr);
		break;
	case KC2C_A_DURATION:
		status->duration_ns = nla_get_u64(attr);
		break;
	case KC2C_A_MEMORY:
		status->memory = nla_get_u64(attr);
		break;
	case KC2C_A_FLAGS:
		status->flags = nla_get_u32(attr);
		break;
	case KC2C_A_OWNER_PID:
		status->owner = nla_get_u32(attr);
		break;
	case KC2C_A_CONTEXT:
		status->context_len = nla_memcpy(status->context, attr, sizeof(status->context));
		break;
	case KC2C_A_STATS:
		nla_memcpy(&status->stats, attr, sizeof(status->stats));
		return nla_len(attr) == sizeof(status->stats) ? 0 : mismatch();
	}
	return 0;
}

static int append_rows(struct vec *rows, size_t row_size, const struct nlattr *attr)
{
	if (nla_len(attr) % row_size)
		return mismatch();
	vec_copy_in(rows, row_size, nla_data(attr), nla_len(attr) / row_size);
	return 0;
}

#define APPEND_ROWS(v, attr) append_rows((struct vec *)(v), sizeof(*(v)->items), attr)

static int read_rows(const struct nlattr *attr, struct snapshot *snapshot)
{
	switch (nla_type(attr)) {
	case KC2C_A_LINE_SIZE:
		snapshot->line_size = nla_get_u32(attr);
		return 0;
	case KC2C_A_CPUS:
		return APPEND_ROWS(&snapshot->cpus, attr);
	case KC2C_A_LINES:
		return APPEND_ROWS(&snapshot->lines, attr);
	case KC2C_A_LINE_CPUS:
		return APPEND_ROWS(&snapshot->line_cpus, attr);
	case KC2C_A_SITES:
		return APPEND_ROWS(&snapshot->sites, attr);
	case KC2C_A_FRAMES:
		return APPEND_ROWS(&snapshot->frames, attr);
	case KC2C_A_OWNERS:
		return APPEND_ROWS(&snapshot->owners, attr);
	case KC2C_A_SYMBOLS:
		return APPEND_ROWS(&snapshot->symbols, attr);
	default:
		return 0;
	}
}

static int on_reply(struct nl_msg *msg, void *arg)
{
	struct reply *reply = arg;
	int *err = &reply->link->err;
	struct nlattr *attr;
	int left;

	nlmsg_for_each_attr(attr, nlmsg_hdr(msg), GENL_HDRLEN, left) {
		if (!*err && reply->status)
			*err = read_status(attr, reply->status);
		if (!*err && reply->snapshot)
			*err = read_rows(attr, reply->snapshot);
	}
	return NL_OK;
}

static int on_end(struct nl_msg *msg, void *done)
{
	*(bool *)done = true;
	return NL_STOP;
}

static struct nl_msg *new_request(const struct link *link, enum kc2c_cmd cmd)
{
	struct nl_msg *msg = nlmsg_alloc_size(MESSAGE_SIZE);

	if (!msg)
		out_of_memory();
	genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, link->family, 0,
		    cmd == KC2C_CMD_SNAPSHOT ? NLM_F_DUMP : 0, cmd, KC2C_GENL_VERSION);
	return msg;
}

/* Sends and frees @msg, and reads up to its ack or the end of its dump. */
static int transact(struct link *link, struct nl_msg *msg, struct link_status *status,
		    struct snapshot *snapshot)
{
	struct reply reply = { link, status, snapshot };
	bool done = false;
	int err;

	nl_socket_modify_cb(link->socket, NL_CB_VALID, NL_CB_CUSTOM, on_reply, &reply);
	nl_socket_modify_cb(link->socket, NL_CB_ACK, NL_CB_CUSTOM, on_end, &done);
	nl_socket_modify_cb(link->socket, NL_CB_FINISH, NL_CB_CUSTOM, on_end, &done);

	link->err = 0;
	err = nl_send_auto(link->socket, msg);
	nlmsg_free(msg);
	while (err >= 0 && !done)
		err = nl_recvmsgs_default(link->socket);

	if (err < 0 && !link->err)
		return fail(EIO, "cannot talk to the module: %s", nl_geterror(err));
	return link->err;
}

static void put_event(struct nl_msg *msg, const struct plan_event *event)
{
	struct nlattr *nest = nla_nest_start(msg, KC2C_A_EVENT | NLA_F_NESTED);

	nla_put_u32(msg, KC2C_EVENT_A_TYPE, event->type);
	nla_put_u64(msg, KC2C_EVENT_A_CONFIG, event->config);
	nla_put_u64(msg, KC2C_EVENT_A_CONFIG1, event->config1);
	nla_put_u64(msg, KC2C_EVENT_A_CONFIG2, event->config2);
	if (event->freq)
		nla_put_u32(msg, KC2C_EVENT_A_FREQ, event->freq);
	else
		nla_put_u64(msg, KC2C_EVENT_A_PERIOD, event->period);
	nla_put_u32(msg, KC2C_EVENT_A_PRECISE, event->precise);
	nla_put_u32(msg, KC2C_EVENT_A_FLAGS, event->flags);
	nla_put_u64(msg, KC2C_EVENT_A_DATA_SRC, event->data_src);
	nla_put(msg, KC2C_EVENT_A_CPUS, sizeof(event->cpus), &event->cpus);
	nla_nest_end(msg, nest);
}

static_assert(KC2C_MAX_EVENTS * (sizeof(struct cpus) + 128) + KC2C_MAX_CONTEXT +
			      sizeof(struct kc2c_offsets) + 1024 <
		      MESSAGE_SIZE,
	      "no nla_put() of a request can fail");

int link_start(struct link *link, const struct link_request *request)
{
	const struct record_options *options = request->options;
	const int cgroup __close = options->cgroup ? open(options->cgroup, O_RDONLY | O_CLOEXEC) :
						     -1;
	struct nl_msg *msg;

	if (options->cgroup && cgroup < 0)
		return fail_errno("cannot open %s", options->cgroup);
	if (request->plan->events.len > KC2C_MAX_EVENTS)
		return fail(E2BIG, "at most %d events", KC2C_MAX_EVENTS);

	msg = new_request(link, KC2C_CMD_START);
	nla_put_u32(msg, KC2C_A_FLAGS, request->flags | record_flags(options));
	nla_put_u32(msg, KC2C_A_MIN_LATENCY, request->plan->min_latency);
	nla_put(msg, KC2C_A_CONTEXT, request->context.len, request->context.data);
	vec_for_each(event, &request->plan->events)
		put_event(msg, event);
	vec_for_each(pid, &options->pids)
		nla_put_u32(msg, KC2C_A_PID, *pid);
	if (options->cgroup)
		nla_put_u32(msg, KC2C_A_CGROUP_FD, cgroup);
	if (options->memory)
		nla_put_u64(msg, KC2C_A_MEMORY, options->memory);
	if (request->offsets)
		nla_put(msg, KC2C_A_OFFSETS, sizeof(*request->offsets), request->offsets);
	return transact(link, msg, NULL, NULL);
}

int link_status(struct link *link, struct link_status *status)
{
	memset(status, 0, sizeof(*status));
	return transact(link, new_request(link, KC2C_CMD_STATUS), status, NULL);
}

int link_stop(struct link *link, u64 id, bool keep, const struct link_context *context)
{
	struct nl_msg *msg = new_request(link, KC2C_CMD_STOP);

	nla_put_u64(msg, KC2C_A_ID, id);
	if (context->len)
		nla_put(msg, KC2C_A_CONTEXT, context->len, context->data);
	if (keep)
		nla_put_flag(msg, KC2C_A_KEEP);
	return transact(link, msg, NULL, NULL);
}

int link_release(struct link *link, u64 id)
{
	struct nl_msg *msg = new_request(link, KC2C_CMD_RELEASE);

	nla_put_u64(msg, KC2C_A_ID, id);
	return transact(link, msg, NULL, NULL);
}

bool link_lookup(struct link *link, u64 addr, struct kc2c_symbol *symbol)
{
	struct nl_msg *msg = new_request(link, KC2C_CMD_LOOKUP);
	struct snapshot reply = {};
	bool found;

	nla_put_u64(msg, KC2C_A_ADDRESS, addr);
	found = !transact(link, msg, NULL, &reply) && reply.symbols.len;
	if (found)
		*symbol = reply.symbols.items[0];
	snapshot_free(&reply);
	return found;
}

int link_snapshot(struct link *link, struct link_status *status, struct snapshot *snapshot)
{
	int err;

	memset(status, 0, sizeof(*status));
	*snapshot = (struct snapshot){};
	err = transact(link, new_request(link, KC2C_CMD_SNAPSHOT), status, snapshot);
	snapshot->stats = status->stats;
	/* A dump that fails on the way says so only in its last message, which libnl hides. */
	if (!err && !snapshot->owners.len)
		err = fail(EIO, "the module's dump ended early");
	if (err)
		snapshot_free(snapshot);
	return err;
}

static void send_batch(struct link *link)
{
	struct nl_msg *msg = new_request(link, KC2C_CMD_SUBMIT);
	const u64 lost = min_t(u64, link->lost, UINT32_MAX);
	int err;

	nla_put(msg, KC2C_A_SAMPLES, link->batch.len, link->batch.items);
	nla_put_u64(msg, KC2C_A_LOST, lost);
	link->batch.len = 0;
	link->lost -= lost;
	err = transact(link, msg, NULL, NULL);
	link->sink_err = link->sink_err ?: err;
}

static void submit_sample(struct sink *sink, const struct kc2c_sample *sample, const u64 *frames)
{
	struct link *link = container_of(sink, struct link, sink);

	vec_append(&link->batch, (const u8 *)sample, sizeof(*sample));
	vec_append(&link->batch, (const u8 *)frames, sample->nr_frames * sizeof(*frames));
	if (link->batch.len >= BATCH_SIZE)
		send_batch(link);
}

static void submit_lost(struct sink *sink, u64 count)
{
	container_of(sink, struct link, sink)->lost += count;
}

struct sink *link_sink(struct link *link)
{
	return &link->sink;
}

int link_flush(struct link *link)
{
	if (link->batch.len || link->lost)
		send_batch(link);
	return link->sink_err;
}

static int connect_family(struct link *link)
{
	const int err = genl_connect(link->socket);
	const int on = 1;

	if (err)
		return fail(EIO, "cannot open a netlink socket: %s", nl_geterror(err));
	link->family = genl_ctrl_resolve(link->socket, KC2C_GENL_NAME);
	if (link->family < 0)
		return fail(EIO, "the module does not answer (%s): try again once it has loaded",
			    nl_geterror(link->family));

	setsockopt(nl_socket_get_fd(link->socket), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(link->socket), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	nl_socket_set_msg_buf_size(link->socket, MESSAGE_SIZE);
	nl_socket_disable_msg_peek(link->socket);
	nl_socket_modify_err_cb(link->socket, NL_CB_CUSTOM, on_error, link);
	return 0;
}

int link_open(struct link **result)
{
	struct link *link = xcalloc(1, sizeof(*link));
	int err;

	link->sink = (struct sink){ .add = submit_sample, .lost = submit_lost };
	link->socket = nl_socket_alloc();
	if (!link->socket)
		out_of_memory();
	err = connect_family(link);
	if (err) {
		link_close(link);
		return err;
	}
	*result = link;
	return 0;
}

void link_close(struct link *link)
{
	if (!link)
		return;
	nl_socket_free(link->socket);
	vec_free(&link->batch);
	free(link);
}
