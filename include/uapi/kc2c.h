/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink interface of kc2c. docs/abi.md describes the protocol.
 *
 * Requests are made of ordinary attributes. Samples and the tables of a
 * snapshot run to tens of thousands of rows, so they travel as arrays of the
 * records below, none of which has implicit padding.
 */
#ifndef _UAPI_KC2C_H
#define _UAPI_KC2C_H

#include <linux/types.h>

#define KC2C_VERSION "0.1.0"

#define KC2C_GENL_NAME "kc2c"
#define KC2C_GENL_VERSION 1

#define KC2C_MAX_CPUS 8192
#define KC2C_MAX_EVENTS 16 /* in one request */
#define KC2C_MAX_PIDS 64
#define KC2C_MAX_FRAMES 64 /* in one call stack */
#define KC2C_MAX_CONTEXT 8192 /* bytes */
#define KC2C_MAX_FREQ 100000
#define KC2C_MIN_MEMORY (1ULL << 20)
#define KC2C_MAX_MEMORY (4ULL << 30)
#define KC2C_COMM_LEN 16

enum kc2c_cmd {
	KC2C_CMD_UNSPEC,
	KC2C_CMD_START,
	KC2C_CMD_STOP,
	KC2C_CMD_RELEASE,
	KC2C_CMD_STATUS,
	KC2C_CMD_SNAPSHOT,
	KC2C_CMD_SUBMIT,
	KC2C_CMD_LOOKUP,
};

enum kc2c_attr {
	KC2C_A_UNSPEC,
	KC2C_A_PAD,

	/* START */
	KC2C_A_EVENT, /* nest of enum kc2c_event_attr; repeats */
	KC2C_A_FLAGS, /* u32, enum kc2c_flags */
	KC2C_A_MEMORY, /* u64, bytes for all tables */
	KC2C_A_MIN_LATENCY, /* u32, filters loads */
	KC2C_A_PID, /* u32, filter; repeats */
	KC2C_A_CGROUP_FD, /* u32, filter */
	KC2C_A_OFFSETS, /* struct kc2c_offsets */
	KC2C_A_CONTEXT, /* the client's own bytes, returned by STATUS */

	/* STOP and RELEASE */
	KC2C_A_ID, /* u64, from STATUS: act only on this recording */
	KC2C_A_KEEP, /* flag: the recording outlives its owner */

	/* SUBMIT */
	KC2C_A_SAMPLES, /* struct kc2c_sample, each followed by its frames */
	KC2C_A_LOST, /* u64, samples that the source lost */

	/* STATUS, and the first message of SNAPSHOT */
	KC2C_A_STATE, /* u32, enum kc2c_state */
	KC2C_A_OWNER_PID, /* u32 */
	KC2C_A_DURATION, /* u64, nanoseconds */
	KC2C_A_LINE_SIZE, /* u32 */
	KC2C_A_STATS, /* struct kc2c_stats */

	/* SNAPSHOT: each table is the concatenation of its attributes */
	KC2C_A_CPUS, /* struct kc2c_cpu, by CPU number */
	KC2C_A_LINES, /* struct kc2c_line */
	KC2C_A_LINE_CPUS, /* u64 words, one CPU mask for each line */
	KC2C_A_SITES, /* struct kc2c_site */
	KC2C_A_FRAMES, /* u64: stacks, each a length and its frames */
	KC2C_A_OWNERS, /* struct kc2c_owner */
	KC2C_A_SYMBOLS, /* struct kc2c_symbol */

	/* LOOKUP, which replies with SYMBOLS of one row or none */
	KC2C_A_ADDRESS, /* u64 */

	__KC2C_A_MAX
};

#define KC2C_A_MAX (__KC2C_A_MAX - 1)

/* One kernel counter on each of a set of CPUs: fields of perf_event_attr. */
enum kc2c_event_attr {
	KC2C_EVENT_A_UNSPEC,
	KC2C_EVENT_A_PAD,
	KC2C_EVENT_A_TYPE, /* u32 */
	KC2C_EVENT_A_CONFIG, /* u64 */
	KC2C_EVENT_A_CONFIG1, /* u64 */
	KC2C_EVENT_A_CONFIG2, /* u64 */
	KC2C_EVENT_A_PERIOD, /* u64; either this */
	KC2C_EVENT_A_FREQ, /* u32; or this */
	KC2C_EVENT_A_PRECISE, /* u32, precise_ip */
	KC2C_EVENT_A_FLAGS, /* u32, enum kc2c_event_flags */
	KC2C_EVENT_A_DATA_SRC, /* u64: what every sample of this event means */
	KC2C_EVENT_A_CPUS, /* u64 words, a CPU mask; default all */

	__KC2C_EVENT_A_MAX
};

#define KC2C_EVENT_A_MAX (__KC2C_EVENT_A_MAX - 1)

enum kc2c_flags {
	KC2C_F_STACKS = 1 << 0,
	KC2C_F_NO_KERNEL = 1 << 1, /* filter out samples in kernel mode */
	KC2C_F_NO_USER = 1 << 2,
	KC2C_F_OWNED = 1 << 3, /* ends when the starting socket closes */
	KC2C_F_SUBMIT = 1 << 4, /* the starting socket submits samples */
	KC2C_F_KEEP = 1 << 5, /* that end stops it, but does not release it */
	KC2C_F_ALL = (1 << 6) - 1,
};

enum kc2c_event_flags {
	/* The PMU takes exclude_user and exclude_kernel; IBS does not. */
	KC2C_EVENT_F_EXCLUDE = 1 << 0,
	/* The PMU reports physical addresses itself, as IBS does. */
	KC2C_EVENT_F_PHYS = 1 << 1,
	KC2C_EVENT_F_ALL = (1 << 2) - 1,
};

enum kc2c_state {
	KC2C_STATE_IDLE,
	KC2C_STATE_RUNNING,
	KC2C_STATE_STOPPED, /* and not yet released */
};

/*
 * What is true of an access. A "kind" is a mask with one bit for each class,
 * and counts are kept by class. They are perf c2c's, and overlap as those do.
 */
enum kc2c_class {
	KC2C_LOAD,
	KC2C_STORE,
	KC2C_LOCKED,
	KC2C_LOCAL_HITM,
	KC2C_REMOTE_HITM,
	KC2C_LOCAL_PEER,
	KC2C_REMOTE_PEER,
	KC2C_INFERRED, /* contended, on the word of the software source */
	KC2C_LOAD_LFB,
	KC2C_LOAD_L1,
	KC2C_LOAD_L2,
	KC2C_LOAD_LLC,
	KC2C_LOAD_REMOTE_HIT,
	KC2C_LOAD_LOCAL_DRAM,
	KC2C_LOAD_REMOTE_DRAM,
	KC2C_LOAD_SHARED,
	KC2C_LOAD_EXCLUSIVE,
	KC2C_LOAD_MISS,
	KC2C_LOAD_UNCACHED,
	KC2C_LOAD_IO,
	KC2C_LOAD_NO_ADDRESS,
	KC2C_STORE_L1_HIT,
	KC2C_STORE_L1_MISS,
	KC2C_STORE_NO_LEVEL,
	KC2C_STORE_UNCACHED,
	KC2C_STORE_NO_ADDRESS,
	KC2C_BLOCKED_DATA,
	KC2C_BLOCKED_ADDRESS,
	KC2C_NR_CLASSES
};

#define KC2C_KIND(class) (1U << (class))
#define KC2C_KIND_HITM (KC2C_KIND(KC2C_LOCAL_HITM) | KC2C_KIND(KC2C_REMOTE_HITM))
#define KC2C_KIND_PEER (KC2C_KIND(KC2C_LOCAL_PEER) | KC2C_KIND(KC2C_REMOTE_PEER))
#define KC2C_KIND_CONTENDED (KC2C_KIND_HITM | KC2C_KIND_PEER | KC2C_KIND(KC2C_INFERRED))
#define KC2C_KIND_WRITE (KC2C_KIND(KC2C_STORE) | KC2C_KIND(KC2C_LOCKED))

/* Why a sample was not kept. */
enum kc2c_discard {
	KC2C_FILTER_NOT_MEMORY,
	KC2C_FILTER_MODE,
	KC2C_FILTER_TASK,
	KC2C_FILTER_LATENCY,
	KC2C_FILTER_OWN, /* the module's own contention, for its tables */
	KC2C_DROP_NO_ADDRESS,
	KC2C_DROP_NESTED,
	KC2C_DROP_TABLE_FULL,
	KC2C_DROP_SOURCE, /* lost before it reached kc2c */
	KC2C_DROP_INVALID,
	KC2C_NR_DISCARDS
};

#define KC2C_FIRST_DROP KC2C_DROP_NO_ADDRESS

/* seen = kept + the sum of discarded[]. */
struct kc2c_stats {
	__u64 seen;
	__u64 kept;
	__u64 discarded[KC2C_NR_DISCARDS];
	/* Exact: these include the module's own samples, and those with no address or room. */
	__u64 counts[KC2C_NR_CLASSES];
	__u64 contended;
	__u64 throttled; /* times that perf paused an event until the next tick */
	__u64 stacks_lost; /* kept samples whose stack found no room */
};

enum kc2c_cpu_flags {
	KC2C_CPU_ONLINE = 1 << 0, /* at some time in the recording */
	KC2C_CPU_SAMPLED = 1 << 1, /* an event was opened here */
	KC2C_CPU_FAILED = 1 << 2, /* one could not be opened after hotplug */
	KC2C_CPU_STARVED = 1 << 3, /* one found no free counter for a while */
};

struct kc2c_cpu {
	__u64 seen;
	__u32 flags;
	__u32 node;
};

enum kc2c_sample_flags {
	KC2C_SAMPLE_INFERRED = 1 << 0, /* count it as KC2C_INFERRED too */
	KC2C_SAMPLE_ALL = (1 << 1) - 1,
};

struct kc2c_sample {
	__u64 addr;
	__u64 phys; /* 0 if unknown */
	__u64 ip;
	__u64 data_src; /* union perf_mem_data_src */
	__u32 pid;
	__u32 tid;
	__u32 latency; /* cycles */
	__u16 cpu;
	__u8 size; /* bytes accessed, 0 if unknown */
	__u8 flags;
	char comm[KC2C_COMM_LEN];
	__u64 nr_frames; /* innermost first; PERF_CONTEXT_* marks are allowed */
};

/* Tables rank and bound the two tiers apart, so that hits never evict HITM. */
enum kc2c_tier {
	KC2C_PLAIN,
	KC2C_CONTENDED,
	KC2C_NR_TIERS
};

/* A line with no physical address lies in the kernel's space or in a pid's. */
#define KC2C_SPACE_PHYSICAL 0U
#define KC2C_SPACE_KERNEL 0xffffffffU
#define KC2C_SPACE_OF_PID(pid) ((pid) | 0x80000000U)

#define KC2C_NO_NODE 0xffffU
#define KC2C_MANY_CPUS 0xffffU
#define KC2C_MANY_TASKS 0xffffffffU

/* A true count lies between the one given and that plus its tier's error. */
struct kc2c_line {
	__u64 addr; /* within @space */
	__u32 space;
	__u32 node; /* of the memory */
	__u64 samples[KC2C_NR_TIERS];
	__u64 error[KC2C_NR_TIERS];
	__u64 counts[KC2C_NR_CLASSES];
};

/*
 * The samples of a line that agree in everything but latency. When room runs
 * short, cold sites first merge across the tasks and CPUs of a node, and then
 * go: a line's counts less those of its sites are its "other" counts.
 */
struct kc2c_site {
	__u64 addr; /* virtual */
	__u64 ip;
	__u32 line; /* index */
	__u32 kind;
	__u32 stack; /* index of its length among the frames; 0 is empty */
	__u32 owner; /* index; 0 is unknown */
	__u32 owner_offset; /* of @addr in the object */
	__u32 pid; /* or KC2C_MANY_TASKS, but never for a user @ip or @addr */
	__u32 tid; /* or KC2C_MANY_TASKS */
	__u16 cpu; /* or KC2C_MANY_CPUS */
	__u16 node; /* of the CPU */
	__u64 size; /* bytes accessed, 0 if unknown */
	__u64 count;
	__u64 latency; /* sum */
	char comm[KC2C_COMM_LEN];
};

#define KC2C_SYMBOL_LEN 128
#define KC2C_MODULE_LEN 64

/*
 * What kallsyms says of the code and the globals in a snapshot. Symbols of a
 * module that left during the recording are included, so two may overlap: the
 * addresses that they share have no certain name.
 */
struct kc2c_symbol {
	__u64 start;
	__u64 size; /* to the next symbol */
	char name[KC2C_SYMBOL_LEN];
	char module[KC2C_MODULE_LEN];
};

#endif /* _UAPI_KC2C_H */
