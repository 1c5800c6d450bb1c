/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of the kernel and of other processes, read in ways that cannot harm them. */
#ifndef KC2C_SOFT_MEMORY_H
#define KC2C_SOFT_MEMORY_H

#include "types/kcore.h"

struct memory {
	struct kcore *kcore; /* or NULL */
	u32 pid; /* whose user addresses these are */
};

/* All of it or nothing. */
bool memory_read(const struct memory *memory, u64 addr, void *buf, size_t len);

/* That of a task, and twice this with KASAN. */
#define KERNEL_STACK_BYTES (16 << 10)

/* Whether @addr is in the kernel stack of any task. False if that cannot be read. */
bool memory_is_kernel_stack(const struct memory *memory, u64 addr);

/* A byte of a shared mapping, which every process that maps it calls the same. */
struct shared_byte {
	u64 device;
	u64 inode;
	u64 offset;
};

/* False if @addr is private to @pid. */
bool memory_find_shared(u32 pid, u64 addr, struct shared_byte *byte);

/* Where @pid has @byte, or 0. */
u64 memory_address_of(u32 pid, const struct shared_byte *byte);

#endif
