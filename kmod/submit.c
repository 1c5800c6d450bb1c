// SPDX-License-Identifier: GPL-2.0
/*
 * Samples from the controller, for sources that never call an overflow handler.
 * They are untrusted: an address is only looked up, and never read.
 */
#include <linux/irqflags.h>

#include "submit.h"
#include "translate.h"

/* A sample with its frames. An attribute is aligned to only four bytes. */
struct record {
	struct kc2c_sample sample;
	u64 frames[KC2C_MAX_FRAMES];
};

/* Returns the size of the record at @data, or 0 if there is no whole one. */
static size_t record_size(const void *data, size_t len)
{
	u64 nr_frames;
	size_t size;

	if (len < sizeof(struct kc2c_sample))
		return 0;
	memcpy(&nr_frames, data + offsetof(struct kc2c_sample, nr_frames), sizeof(nr_frames));
	size = sizeof(struct kc2c_sample) + nr_frames * sizeof(u64);
	return nr_frames <= KC2C_MAX_FRAMES && size <= len ? size : 0;
}

static bool is_framed(const void *data, size_t len)
{
	size_t size;

	while ((size = record_size(data, len))) {
		data += size;
		len -= size;
	}
	return !len;
}

static void take_record(struct kc2c_collector *collector, const struct record *record)
{
	struct kc2c_table *table = collector->submitted;
	const struct kc2c_sample *sample = &record->sample;
	struct kc2c_entry *draft;
	u32 kind;

	if (sample->cpu >= nr_cpu_ids || !cpu_possible(sample->cpu) ||
	    sample->flags & ~KC2C_SAMPLE_ALL) {
		kc2c_table_discard(table, KC2C_DROP_INVALID, 1);
		return;
	}
	collector->summary->cpus[sample->cpu].seen++;

	kind = kc2c_table_admit(table, &collector->request->filter, sample);
	if (!kind)
		return;

	draft = kc2c_table_draft(table, sample, kind);
	/* Only the sender can know the physical address of another task's page. */
	if (kc2c_is_kernel(draft->addr)) {
		local_irq_disable();
		draft->phys = kc2c_kernel_phys(draft->addr) ?: draft->phys;
		draft->tag = kc2c_owner_tag(collector->owners, draft->addr, draft->phys);
		local_irq_enable();
	}
	kc2c_table_set_stack(table, draft, record->frames, sample->nr_frames);
	kc2c_table_commit(table, draft, sample->comm);
}

int kc2c_submit(struct kc2c_collector *collector, const struct nlattr *attr, u64 lost,
		struct netlink_ext_ack *extack)
{
	const void *data = attr ? nla_data(attr) : NULL;
	size_t size, len = attr ? nla_len(attr) : 0;
	struct record record;

	if (!is_framed(data, len)) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "a sample is cut short or has too many frames");
		return -EINVAL;
	}
	if (lost > U32_MAX) {
		NL_SET_ERR_MSG(extack, "a count of lost samples has at most 32 bits");
		return -ERANGE;
	}

	mutex_lock(&collector->lock);
	kc2c_table_discard(collector->submitted, KC2C_DROP_SOURCE, lost);
	for (; len; data += size, len -= size) {
		if (kc2c_table_is_full(collector->submitted))
			kc2c_collector_merge_submitted(collector);
		size = record_size(data, len);
		memcpy(&record, data, size);
		take_record(collector, &record);
	}
	mutex_unlock(&collector->lock);
	return 0;
}
