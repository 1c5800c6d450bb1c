// SPDX-License-Identifier: GPL-2.0
#include "lib/client.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>

#define EVENT_LOADS 0x01cd
#define EVENT_STORES 0x82d0
#define LOAD_LATENCY 30

static void forget_reply(struct client *client)
{
	for (u32 type = 0; type <= KC2C_A_MAX; type++) {
		free(client->reply[type].data);
		client->reply[type] = (struct payload){};
	}
	client->message[0] = '\0';
}

struct nlmsghdr *client_request(struct client *client, u8 cmd)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(client->request);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = client->family;
	request->nlmsg_flags = NLM_F_REQUEST | (cmd == KC2C_CMD_SNAPSHOT ? NLM_F_DUMP : NLM_F_ACK);
	request->nlmsg_seq = ++client->seq;
	header->cmd = cmd;
	header->version = KC2C_GENL_VERSION;
	return request;
}

int client_send(struct client *client)
{
	const struct nlmsghdr *request = (void *)client->request;

	forget_reply(client);
	return mnl_socket_sendto(client->socket, request, request->nlmsg_len) < 0 ? -errno : 0;
}

static int keep_attribute(const struct nlattr *attr, void *data)
{
	const size_t size = mnl_attr_get_payload_len(attr);
	struct client *client = data;
	struct payload *payload;

	if (mnl_attr_get_type(attr) > KC2C_A_MAX)
		return MNL_CB_OK;
	payload = &client->reply[mnl_attr_get_type(attr)];
	payload->data = realloc(payload->data, payload->size + size + 1);
	if (!payload->data)
		err(EXIT_FAILURE, "realloc");
	memcpy(payload->data + payload->size, mnl_attr_get_payload(attr), size);
	payload->size += size;
	return MNL_CB_OK;
}

static int keep_message(const struct nlattr *attr, void *data)
{
	struct client *client = data;

	if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG)
		snprintf(client->message, sizeof(client->message), "%s", mnl_attr_get_str(attr));
	return MNL_CB_OK;
}

int client_read(struct client *client)
{
	static __thread char buffer[CLIENT_BUFFER_SIZE] __attribute__((__aligned__(8)));
	int left = mnl_socket_recvfrom(client->socket, buffer, sizeof(buffer));

	if (left < 0)
		return -errno;
	for (struct nlmsghdr *msg = (void *)buffer; mnl_nlmsg_ok(msg, left);
	     msg = mnl_nlmsg_next(msg, &left)) {
		if (msg->nlmsg_seq != client->seq)
			continue;
		if (msg->nlmsg_type != NLMSG_ERROR && msg->nlmsg_type != NLMSG_DONE) {
			mnl_attr_parse(msg, GENL_HDRLEN, keep_attribute, client);
			continue;
		}
		/* Both kinds begin with an error number. */
		if (msg->nlmsg_flags & NLM_F_ACK_TLVS)
			mnl_attr_parse(msg,
				       msg->nlmsg_type == NLMSG_DONE ? sizeof(int) :
								       sizeof(struct nlmsgerr),
				       keep_message, client);
		return *(int *)mnl_nlmsg_get_payload(msg);
	}
	return 1;
}

int client_call(struct client *client)
{
	int result = client_send(client) ?: 1;

	while (result > 0)
		result = client_read(client);
	return result;
}

int client_command(struct client *client, u8 cmd)
{
	client_request(client, cmd);
	return client_call(client);
}

u64 client_number(const struct client *client, enum kc2c_attr attr)
{
	const struct payload *payload = &client->reply[attr];
	u64 number = 0;

	if (payload->size)
		memcpy(&number, payload->data, min(payload->size, sizeof(number)));
	return number;
}

int client_state(struct client *client)
{
	return client_command(client, KC2C_CMD_STATUS) ? -1 :
							 (int)client_number(client, KC2C_A_STATE);
}

struct client *client_open(void)
{
	struct client *client = calloc(1, sizeof(*client));
	int on = 1;

	if (!client)
		err(EXIT_FAILURE, "calloc");
	client->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	if (!client->socket || mnl_socket_bind(client->socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(client->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(client->socket, NETLINK_CAP_ACK, &on, sizeof(on)))
		err(EXIT_FAILURE, "netlink socket");

	client->family = GENL_ID_CTRL;
	mnl_attr_put_strz(client_request(client, CTRL_CMD_GETFAMILY), CTRL_ATTR_FAMILY_NAME,
			  KC2C_GENL_NAME);
	if (client_call(client)) {
		client_close(client);
		return NULL;
	}
	client->family = client_number(client, (enum kc2c_attr)CTRL_ATTR_FAMILY_ID);
	return client;
}

void client_close(struct client *client)
{
	if (!client)
		return;
	forget_reply(client);
	mnl_socket_close(client->socket);
	free(client);
}

static void put_event(struct nlmsghdr *request, u64 config, u64 config1, u32 freq)
{
	struct nlattr *nest = mnl_attr_nest_start(request, KC2C_A_EVENT);

	mnl_attr_put_u32(request, KC2C_EVENT_A_TYPE, PERF_TYPE_RAW);
	mnl_attr_put_u64(request, KC2C_EVENT_A_CONFIG, config);
	mnl_attr_put_u64(request, KC2C_EVENT_A_CONFIG1, config1);
	mnl_attr_put_u32(request, KC2C_EVENT_A_FREQ, freq);
	mnl_attr_put_u32(request, KC2C_EVENT_A_PRECISE, 2);
	mnl_attr_nest_end(request, nest);
}

struct nlmsghdr *client_start_events(struct client *client, u32 flags, u32 freq)
{
	struct nlmsghdr *request = client_request(client, KC2C_CMD_START);

	mnl_attr_put_u32(request, KC2C_A_FLAGS, flags);
	put_event(request, EVENT_LOADS, LOAD_LATENCY, freq);
	put_event(request, EVENT_STORES, 0, freq);
	return request;
}

int client_start_submitted(struct client *client, u32 flags)
{
	mnl_attr_put_u32(client_request(client, KC2C_CMD_START), KC2C_A_FLAGS,
			 KC2C_F_SUBMIT | KC2C_F_OWNED | flags);
	return client_call(client);
}

int client_submit(struct client *client, const void *samples, size_t size)
{
	mnl_attr_put(client_request(client, KC2C_CMD_SUBMIT), KC2C_A_SAMPLES, size, samples);
	return client_call(client);
}
