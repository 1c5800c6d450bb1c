// SPDX-License-Identifier: GPL-2.0
/* The barriers pair with those in kernel/events/ring_buffer.c. */
#include "pmu/ring.h"

#include <sys/mman.h>
#include <unistd.h>

int ring_map(struct ring *ring, int fd, size_t size)
{
	const size_t page_size = getpagesize();
	const size_t total = page_size + max(size, page_size);
	void *page = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		return -1;
	*ring = (struct ring){ page, total };
	return 0;
}

void ring_unmap(struct ring *ring)
{
	if (ring->page)
		munmap(ring->page, ring->size);
	free(ring->whole);
	*ring = (struct ring){};
}

const struct perf_event_header *ring_next(struct ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;
	const void *data = (void *)page + page->data_offset;
	const size_t offset = ring->next & (page->data_size - 1);
	const size_t until_wrap = page->data_size - offset;
	const struct perf_event_header *record = data + offset;

	__atomic_store_n(&page->data_tail, ring->next, __ATOMIC_RELEASE);
	if (ring->next == __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE))
		return NULL;
	ring->next += record->size;
	if (record->size <= until_wrap)
		return record;
	ring->whole = xreallocarray(ring->whole, record->size, 1);
	memcpy(mempcpy(ring->whole, record, until_wrap), data, record->size - until_wrap);
	return ring->whole;
}
