/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* What the module knows of the memory behind a sampled address. */
#ifndef _UAPI_KC2C_OWNER_H
#define _UAPI_KC2C_OWNER_H

#include <linux/types.h>

/* Those that end in _CPU have a copy for each CPU. */
enum kc2c_owner_kind {
	KC2C_OWNER_UNKNOWN,

	/* The offset is 0: kallsyms tells the rest. */
	KC2C_OWNER_IMAGE,
	KC2C_OWNER_MODULE,
	/* Add @base to the address for the one that kallsyms knows. The offset is 0. */
	KC2C_OWNER_STATIC_CPU,
	KC2C_OWNER_DYNAMIC_CPU,

	KC2C_OWNER_VMALLOC, /* an area of @size, which is 0 if unknown */
	KC2C_OWNER_STACK, /* of the task @id; if that is 0, of the sampled task */
	KC2C_OWNER_SLAB, /* an object of the cache @name */

	/* Whole pages, seen through the linear map. */
	KC2C_OWNER_PAGE,
	KC2C_OWNER_PAGE_TABLE,
	KC2C_OWNER_ANON_PAGE,
	KC2C_OWNER_FILE_PAGE, /* of the inode @id, on the file system @name */

	/* The memory map. */
	KC2C_OWNER_STRUCT_PAGE,
	KC2C_OWNER_STRUCT_FOLIO,
	KC2C_OWNER_STRUCT_SLAB,

	/* Of @node. Zones and their parts have a @name. */
	KC2C_OWNER_PGDAT,
	KC2C_OWNER_NODE_STATS_CPU,
	KC2C_OWNER_ZONE,
	KC2C_OWNER_ZONE_PAGES_CPU,
	KC2C_OWNER_ZONE_STATS_CPU,

	/* Of the cgroup @id at @path, and of the controller @name, if any. */
	KC2C_OWNER_CGROUP,
	KC2C_OWNER_CGROUP_RSTAT_CPU,
	KC2C_OWNER_CGROUP_BASE_STATS_CPU,
	KC2C_OWNER_PSI,
	KC2C_OWNER_PSI_CPU,
	KC2C_OWNER_CSS, /* all that is known of a state without its layout */
	KC2C_OWNER_CSS_RSTAT_CPU,
	KC2C_OWNER_STATE, /* the controller's own structure, such as a mem_cgroup */
	KC2C_OWNER_MEMCG_STATS,
	KC2C_OWNER_MEMCG_STATS_CPU,
	KC2C_OWNER_MEMCG_NODE,
	KC2C_OWNER_LRUVEC_STATS,
	KC2C_OWNER_LRUVEC_STATS_CPU,
	KC2C_OWNER_CFS_RQ,
	KC2C_OWNER_SCHED_ENTITY,
	KC2C_OWNER_CFS_RQ_CPU,

	KC2C_NR_OWNER_KINDS
};

enum kc2c_owner_flags {
	KC2C_OWNER_F_MERGED = 1 << 0, /* the cache serves others under its name */

	/* Entry 0 alone has these, and they hold for the whole recording. */
	KC2C_OWNER_F_FULL = 1 << 1, /* some objects found no room, and have a vaguer name */
	KC2C_OWNER_F_NO_SLABS = 1 << 2, /* the offsets of slabs were missing or wrong */
};

#define KC2C_OWNER_NAME_LEN 40
#define KC2C_OWNER_PATH_LEN 184
#define KC2C_OWNER_NONE 0xffffU

/* A kind of object, such as a slab cache, or one object, such as a memcg. */
struct kc2c_owner {
	__u16 kind;
	__u16 flags;
	__u16 node; /* or KC2C_OWNER_NONE */
	__u16 cpu; /* or KC2C_OWNER_NONE */
	__u64 size;
	union {
		__u64 id;
		__u64 base;
	};
	__u32 stride; /* from one object of a slab to the next */
	__u32 first; /* the offset of the first one */
	char name[KC2C_OWNER_NAME_LEN];
	char path[KC2C_OWNER_PATH_LEN]; /* a longer one has "..." for its start */
};

#define KC2C_MAX_CONTROLLERS 32
#define KC2C_MAX_PART_SIZE (1U << 20)
#define KC2C_MAX_PART_OFFSET 16384U
#define KC2C_MAX_PRIVATE_OFFSET 256U

/* A size of 0 means that this kernel has no such thing. */
struct kc2c_extent {
	__u32 offset;
	__u32 size;
};

/* Where private structures keep what the module reads, from the kernel's BTF. */
struct kc2c_offsets {
	/* In struct slab; 0 if slabs are not to be named. */
	__u32 slab_cache;
	/* In struct kmem_cache. */
	__u32 cache_name;
	__u32 cache_size;
	__u32 cache_object_size;
	__u32 cache_red_left_pad;
	__u32 cache_refcount;
	/* In struct pcpu_chunk; 0 if unknown. */
	__u32 chunk_base_addr;
	/* Of the variable kstat in the static per-CPU area, and the size of that area. */
	struct kc2c_extent percpu;
	/* By enum cgroup_subsys_id: of the css in the controller's state, and the state's size. */
	struct kc2c_extent states[KC2C_MAX_CONTROLLERS];
	/* By kind: of the pointer to a part in its holder, and the part's size. */
	struct kc2c_extent parts[KC2C_NR_OWNER_KINDS];
};

#endif /* _UAPI_KC2C_OWNER_H */
