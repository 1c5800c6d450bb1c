/* SPDX-License-Identifier: GPL-2.0 */
/* The buffers that a perf event shares with the kernel. */
#ifndef KC2C_PMU_RING_H
#define KC2C_PMU_RING_H

#include <linux/perf_event.h>

#include "util/base.h"

/* All zeroes is unmapped. */
struct ring {
	struct perf_event_mmap_page *page;
	size_t size; /* with that page */
	u64 next; /* where the record that was last given ends */
	void *whole; /* a record that wrapped around */
};

/* @size is a power of two, and is rounded up to a page. Returns -1 and errno on failure. */
int ring_map(struct ring *ring, int fd, size_t size);
void ring_unmap(struct ring *ring);

/* The next record, valid until the next call, or NULL. */
const struct perf_event_header *ring_next(struct ring *ring);

#endif
