/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A second client of the module, on libmnl. It shares nothing but the ABI header
 * with the controller, so a mistake cannot cancel out between the two sides.
 */
#ifndef KC2C_SELFTESTS_CLIENT_H
#define KC2C_SELFTESTS_CLIENT_H

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <linux/perf_event.h>

#include <kc2c/port.h>

#include "lib/data_src.h"

#define CLIENT_BUFFER_SIZE (72 << 10)

/* The payloads of all attributes of one type in a reply, end to end. */
struct payload {
	void *data;
	size_t size;
};

struct client {
	struct mnl_socket *socket;
	u16 family;
	u32 seq;
	char message[256]; /* of the last extended ack */
	struct payload reply[KC2C_A_MAX + 1];
	char request[CLIENT_BUFFER_SIZE] __attribute__((__aligned__(8)));
};

/* NULL if the module is not loaded. */
struct client *client_open(void);
void client_close(struct client *client);

/* Begins a request, to which the caller adds attributes with libmnl. */
struct nlmsghdr *client_request(struct client *client, u8 cmd);

/* Each returns 0 or a negative error number. A call is a send and then reads to the end. */
int client_send(struct client *client);
int client_call(struct client *client);
int client_command(struct client *client, u8 cmd);

/* Reads one batch of messages. Returns 1 if more will follow. */
int client_read(struct client *client);

/* Begins a START of loads and stores, by the encodings of Skylake. */
struct nlmsghdr *client_start_events(struct client *client, u32 flags, u32 freq);
int client_start_submitted(struct client *client, u32 flags);
int client_submit(struct client *client, const void *samples, size_t size);

/* An attribute of the last reply: 0 if it had none. */
u64 client_number(const struct client *client, enum kc2c_attr attr);

/* From a STATUS of its own; -1 if that fails. */
int client_state(struct client *client);

#endif
