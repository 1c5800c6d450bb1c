/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* What the module knows of the memory behind a sampled address. */
#ifndef _UAPI_KC2C_OWNER_H
#define _UAPI_KC2C_OWNER_H

#include <linux/types.h>

/* Where private structures keep what the module reads, from the kernel's BTF. */
struct kc2c_offsets {
	__u32 valid;
};

/* A kind of object, such as a slab cache, or one object, such as a memcg. */
struct kc2c_owner {
	__u32 class;
	__u32 size;
};

#endif /* _UAPI_KC2C_OWNER_H */
