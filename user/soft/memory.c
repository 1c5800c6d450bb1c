// SPDX-License-Identifier: GPL-2.0
#include "soft/memory.h"

#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>

bool memory_read(const struct memory *memory, u64 addr, void *buf, size_t len)
{
	/* Unlike /proc/PID/mem, this never reaches through to a device. */
	const struct iovec local = { buf, len }, remote = { (void *)(uintptr_t)addr, len };

	if (kc2c_is_kernel(addr))
		return memory->kcore && kcore_read(memory->kcore, addr, buf, len) == len;
	return process_vm_readv(memory->pid, &local, 1, &remote, 1, 0) == len;
}

/* Stacks are aligned to their size, and their lowest word is a mark. */
bool memory_is_kernel_stack(const struct memory *memory, u64 addr)
{
	for (u64 size = KERNEL_STACK_BYTES; size <= 2 * KERNEL_STACK_BYTES; size *= 2) {
		u64 mark;

		if (memory_read(memory, addr - addr % size, &mark, sizeof(mark)) &&
		    mark == STACK_END_MAGIC)
			return true;
	}
	return false;
}

struct mapping {
	u64 start;
	u64 end;
	struct shared_byte first;
};

static FILE *open_maps(u32 pid)
{
	char *path __free = xasprintf("/proc/%u/maps", pid);

	return fopen(path, "re");
}

static bool next_shared(FILE *maps, struct mapping *map)
{
	u32 major, minor;
	char sharing;

	while (maps &&
	       fscanf(maps, "%llx-%llx %*3c%c %llx %x:%x %llu%*[^\n]", &map->start, &map->end,
		      &sharing, &map->first.offset, &major, &minor, &map->first.inode) == 7) {
		map->first.device = makedev(major, minor);
		if (sharing == 's')
			return true;
	}
	return false;
}

bool memory_find_shared(u32 pid, u64 addr, struct shared_byte *byte)
{
	FILE *maps __fclose = open_maps(pid);
	struct mapping map;

	while (next_shared(maps, &map) && map.start <= addr) {
		if (addr < map.end) {
			*byte = map.first;
			byte->offset += addr - map.start;
			return true;
		}
	}
	return false;
}

u64 memory_address_of(u32 pid, const struct shared_byte *byte)
{
	FILE *maps __fclose = open_maps(pid);
	struct mapping map;

	while (next_shared(maps, &map)) {
		const u64 into = byte->offset - map.first.offset;

		if (map.first.device == byte->device && map.first.inode == byte->inode &&
		    into < map.end - map.start)
			return map.start + into;
	}
	return 0;
}
