/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads memory that may have been freed, or may never have existed. Any context.
 *
 * The handler makes half a dozen such reads for a slab object, and a call of
 * copy_from_kernel_nofault() costs several times what the read does inline.
 */
#ifndef KC2C_PEEK_H
#define KC2C_PEEK_H

#include <linux/sizes.h>
#include <linux/uaccess.h>

/*
 * Every kernel object lies here. Outside are the addresses whose faults x86
 * does not fix up quietly: the user's, the non-canonical and the vsyscall page.
 */
static __always_inline bool kc2c_may_peek(unsigned long addr)
{
	return addr >= PAGE_OFFSET && addr < -(unsigned long)SZ_16M;
}

/* @size is a constant: that of a u32, or of some words. */
static __always_inline bool kc2c_peek_bytes(void *to, unsigned long from, size_t size)
{
	if (!kc2c_may_peek(from))
		return false;

	pagefault_disable();
	if (size == sizeof(u32))
		__get_kernel_nofault(to, from, u32, fault);
	for (size_t at = 0; at + sizeof(u64) <= size; at += sizeof(u64))
		__get_kernel_nofault(to + at, from + at, u64, fault);
	pagefault_enable();
	return true;

fault:
	pagefault_enable();
	return false;
}

/* Reads @value from @offset bytes past @base, and says whether it could. */
#define kc2c_peek(value, base, offset) \
	kc2c_peek_bytes(&(value), (unsigned long)(base) + (offset), sizeof(value))

#endif
