/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_OWNER_H
#define KC2C_OWNER_H

#include <linux/types.h>
#include <net/netlink.h>

#include <kc2c/summary.h>
#include <uapi/kc2c_owner.h>

struct kc2c_owners;

/* @offsets is untrusted, and NULL without BTF. Returns an ERR_PTR on failure. */
struct kc2c_owners *kc2c_owners_create(const struct kc2c_offsets *offsets, size_t max_bytes,
				       struct netlink_ext_ack *extack);
void kc2c_owners_destroy(struct kc2c_owners *owners);

/*
 * With interrupts off, NMI included, for every sample of a kernel address: whatever
 * must be read at the time of the access, because the page may have another
 * use by the time that the collector runs. @phys is 0 if unknown.
 */
u64 kc2c_owner_tag(const struct kc2c_owners *owners, u64 addr, u64 phys);

/* The rest run in process context, one at a time, and may sleep. */

/* Called once after each epoch has ended, before its samples are identified. */
void kc2c_owners_refresh(struct kc2c_owners *owners);

/* Called after the last epoch: lets go of the cgroups that a refresh holds. */
void kc2c_owners_stop(struct kc2c_owners *owners);

/* For a summary, whose @context is the owners. Owner 0 is unknown. */
struct kc2c_identity kc2c_owner_identify(void *context, const struct kc2c_entry *entry);

/* Entry 0 stands for "unknown". */
const struct kc2c_owner *kc2c_owners_table(const struct kc2c_owners *owners, u32 *count);

#endif
