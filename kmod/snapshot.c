// SPDX-License-Identifier: GPL-2.0
#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "snapshot.h"

/* A client can leave a dump unread for ever, and each may be as large as the summary. */
#define MAX_SNAPSHOTS 8

static atomic_t nr_snapshots;

static struct kc2c_section *section(struct kc2c_snapshot *snapshot, enum kc2c_attr attr)
{
	return &snapshot->sections[attr - KC2C_FIRST_SECTION];
}

/* Makes room for a section, and fills it if @rows are given. */
static void *add_section(struct kc2c_snapshot *snapshot, enum kc2c_attr attr, const void *rows,
			 size_t len, size_t row_size)
{
	void *copy = kvmalloc_array(len, row_size, KC2C_GFP);

	if (copy && rows && len)
		memcpy(copy, rows, len * row_size);
	*section(snapshot, attr) = (struct kc2c_section){ copy, row_size, len };
	return copy;
}

static int copy_summary(struct kc2c_snapshot *snapshot, struct kc2c_collector *collector)
{
	struct kc2c_summary *summary = collector->summary;
	u32 nr_lines, nr_sites, nr_owners;
	const struct kc2c_owner *owners;
	struct kc2c_line *lines;
	struct kc2c_site *sites;
	u64 *line_cpus;

	lockdep_assert_held(&collector->lock);
	kc2c_summary_select(summary, &nr_lines, &nr_sites);
	owners = kc2c_owners_table(collector->owners, &nr_owners);

	lines = add_section(snapshot, KC2C_A_LINES, NULL, nr_lines, sizeof(*lines));
	sites = add_section(snapshot, KC2C_A_SITES, NULL, nr_sites, sizeof(*sites));
	line_cpus = add_section(snapshot, KC2C_A_LINE_CPUS, NULL,
				(size_t)nr_lines * summary->cpu_words, sizeof(u64));
	if (!lines || !sites || !line_cpus ||
	    !add_section(snapshot, KC2C_A_CPUS, summary->cpus, nr_cpu_ids,
			 sizeof(*summary->cpus)) ||
	    !add_section(snapshot, KC2C_A_FRAMES, summary->stacks.words, summary->stacks.len,
			 sizeof(u64)) ||
	    !add_section(snapshot, KC2C_A_OWNERS, owners, nr_owners, sizeof(*owners)))
		return -ENOMEM;

	kc2c_summary_export(summary, lines, line_cpus, sites);
	return 0;
}

static void add_nodes(struct kc2c_snapshot *snapshot)
{
	const struct kc2c_section *lines = section(snapshot, KC2C_A_LINES);

	for (size_t i = 0; i < lines->len; i++) {
		struct kc2c_line *line = (struct kc2c_line *)lines->rows + i;
		const struct page *page;

		if (line->space != KC2C_SPACE_PHYSICAL)
			continue;
		/* NULL for device memory, and for whatever a client has made up. */
		page = pfn_to_online_page(PHYS_PFN(line->addr));
		if (page)
			line->node = page_to_nid(page);
	}
}

static int add_symbols(struct kc2c_snapshot *snapshot, const struct kc2c_symbols *departed)
{
	const struct kc2c_symbol_query query = {
		.sites = section(snapshot, KC2C_A_SITES)->rows,
		.nr_sites = section(snapshot, KC2C_A_SITES)->len,
		.owners = section(snapshot, KC2C_A_OWNERS)->rows,
		.frames = section(snapshot, KC2C_A_FRAMES)->rows,
		.nr_frames = section(snapshot, KC2C_A_FRAMES)->len,
		.line_size = snapshot->status.line_size,
	};
	struct kc2c_symbols symbols = {};
	const int err = kc2c_symbols_add(&symbols, &query) ?:
							     kc2c_symbols_append(&symbols, departed);

	*section(snapshot, KC2C_A_SYMBOLS) =
		(struct kc2c_section){ symbols.items, sizeof(*symbols.items), symbols.len };
	return err;
}

struct kc2c_snapshot *kc2c_snapshot_create(struct kc2c_recording *recording,
					   struct netlink_ext_ack *extack)
{
	struct kc2c_collector *collector = recording->collector;
	struct kc2c_snapshot *snapshot;
	int err;

	/* Only the holder of the recording lock adds to this. */
	if (atomic_read(&nr_snapshots) >= MAX_SNAPSHOTS) {
		NL_SET_ERR_MSG(extack, "at most " __stringify(MAX_SNAPSHOTS) " dumps at a time");
		return ERR_PTR(-EBUSY);
	}
	snapshot = kvzalloc(sizeof(*snapshot), GFP_KERNEL);
	if (!snapshot)
		return ERR_PTR(-ENOMEM);
	atomic_inc(&nr_snapshots);

	kc2c_recording_flush(recording);
	mutex_lock(&collector->lock);
	kc2c_recording_status(recording, &snapshot->status);
	err = copy_summary(snapshot, collector);
	mutex_unlock(&collector->lock);

	err = err ?: add_symbols(snapshot, &recording->departed);
	if (err) {
		kc2c_snapshot_destroy(snapshot);
		return ERR_PTR(err);
	}
	add_nodes(snapshot);
	return snapshot;
}

void kc2c_snapshot_destroy(struct kc2c_snapshot *snapshot)
{
	for (u32 i = 0; i < KC2C_NR_SECTIONS; i++)
		kvfree(snapshot->sections[i].rows);
	kvfree(snapshot);
	atomic_dec(&nr_snapshots);
}
