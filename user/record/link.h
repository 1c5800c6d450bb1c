/* SPDX-License-Identifier: GPL-2.0 */
/* The connection to the module. Nothing else in the controller knows of netlink. */
#ifndef KC2C_RECORD_LINK_H
#define KC2C_RECORD_LINK_H

#include "record/plan.h"
#include "record/snapshot.h"

struct link;

struct link_status {
	enum kc2c_state state;
	u64 id;
	u64 duration_ns;
	u64 memory;
	u32 flags;
	pid_t owner;
	struct kc2c_stats stats;
	u32 context_len;
	u8 context[KC2C_MAX_CONTEXT];
};

/* Bytes that the module keeps with a recording, for whoever stops it. */
struct link_context {
	char *data;
	size_t len;
};

struct link_request {
	const struct record_options *options;
	const struct plan *plan;
	const struct kc2c_offsets *offsets; /* may be NULL */
	struct link_context context;
	u32 flags; /* beside those that the options give */
};

/* The module must be loaded. */
int link_open(struct link **link);
void link_close(struct link *link);

/* Each returns the module's own error number, and its words if it has any. */
int link_start(struct link *link, const struct link_request *request);
int link_status(struct link *link, struct link_status *status);
int link_stop(struct link *link, u64 id, bool keep, const struct link_context *context);
int link_release(struct link *link, u64 id);
int link_snapshot(struct link *link, struct link_status *status, struct snapshot *snapshot);

/* What kallsyms says of a kernel address, without reading all of it. False if nothing. */
bool link_lookup(struct link *link, u64 addr, struct kc2c_symbol *symbol);

/* The sink sends in batches. A flush sends the rest, and tells of any failure since. */
struct sink *link_sink(struct link *link);
int link_flush(struct link *link);

#endif
