/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recording: there is at most one. It runs, then it is stopped, and it
 * stays until it is released, so that a client that fails to save it can try
 * again.
 *
 * Locks nest in this order: the recording lock, the CPU hotplug lock, the
 * sampler's, the collector's. The thread that ends epochs takes only the last two.
 */
#ifndef KC2C_RECORDING_H
#define KC2C_RECORDING_H

#include "collector.h"
#include "symbols.h"

/* A netlink socket. @net is only compared, and outlives the socket. */
struct kc2c_client {
	const struct net *net;
	u32 portid;
};

struct kc2c_status {
	u64 id;
	u64 duration_ns;
	u64 memory;
	u32 state;
	u32 flags;
	u32 line_size;
	u32 owner_pid;
	struct kc2c_stats stats;
	u32 context_len;
	u8 context[KC2C_MAX_CONTEXT];
};

/* The recording lock guards all of this. */
struct kc2c_recording {
	struct kc2c_request *request;
	struct kc2c_collector *collector;
	struct kc2c_sampler *sampler; /* NULL once stopped */
	struct task_struct *thread; /* ends the epochs, while there is a sampler */
	struct kc2c_client owner;
	struct pid *owner_pid; /* NULL if it has no owner */
	struct kc2c_symbols departed; /* of modules that have left since */
	u64 start_ns; /* also its id */
	u64 stop_ns;
	u32 context_len;
	u8 context[KC2C_MAX_CONTEXT];
};

int kc2c_recording_init(void);
void kc2c_recording_exit(void);

/* Returns the recording, or NULL. All below need the lock. */
struct kc2c_recording *kc2c_recording_lock(void);
void kc2c_recording_unlock(void);

/* There must be none. Takes over @request, even if it fails. */
struct kc2c_recording *kc2c_recording_start(struct kc2c_request *request, struct kc2c_client client,
					    struct netlink_ext_ack *extack);
void kc2c_recording_stop(struct kc2c_recording *recording);
void kc2c_recording_disown(struct kc2c_recording *recording);
void kc2c_recording_release(struct kc2c_recording *recording);

bool kc2c_recording_is_owned_by(const struct kc2c_recording *recording, struct kc2c_client client);

/* Brings the summary up to this moment. */
void kc2c_recording_flush(struct kc2c_recording *recording);

/* Needs the collector's lock too. */
void kc2c_recording_status(const struct kc2c_recording *recording, struct kc2c_status *status);

#endif
