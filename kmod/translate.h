/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a virtual address, which may be anything, to a physical one, or 0.
 * Both only read page tables, and are safe in NMI. Interrupts must be off,
 * which keeps the tables from being freed.
 */
#ifndef KC2C_TRANSLATE_H
#define KC2C_TRANSLATE_H

#include <linux/types.h>

u64 kc2c_kernel_phys(unsigned long addr);

/* In the address space of the current task. */
u64 kc2c_user_phys(unsigned long addr);

#endif
