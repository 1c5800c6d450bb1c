/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registers of the simulated PMU.
 *
 * The QEMU plugin is the hardware and simpmu.ko is its driver. They meet in
 * an ivshmem file, laid out as struct sim_device. The plugin's callbacks run
 * on the thread of the CPU that they describe, between two of its
 * instructions, so a struct sim_cpu needs no barriers: to the driver, the
 * plugin looks like an interrupt.
 */
#ifndef SIM_REGISTERS_H
#define SIM_REGISTERS_H

#include <linux/types.h>

#define SIM_MAGIC 0x756d706d6973ULL
#define SIM_DEVICE_SIZE (4 << 20)
#define SIM_LINE_SHIFT 6
#define SIM_MAX_RAM (1ULL << 32)
#define SIM_MAX_CPUS 16
#define SIM_MAX_NODES 8
#define SIM_COUNTERS 4
#define SIM_MAX_RECORDS 512
#define SIM_MAX_LINES 65536

/* What a counter counts. */
enum sim_event {
	SIM_EVENT_NOTHING,
	SIM_EVENT_LOADS, /* those slower than ldlat */
	SIM_EVENT_STORES,
	SIM_EVENT_LOCAL_HITM,
	SIM_EVENT_REMOTE_HITM,
	SIM_EVENT_OPS, /* every operation, whether it touches memory or not */
};

enum sim_op {
	SIM_OP_OTHER,
	SIM_OP_LOAD,
	SIM_OP_STORE,
};

/* Where an access found its line. */
enum sim_source {
	SIM_L1,
	SIM_FILL_BUFFER,
	SIM_L2,
	SIM_LOCAL_CLEAN,
	SIM_LOCAL_HITM,
	SIM_REMOTE_CLEAN,
	SIM_REMOTE_HITM,
	SIM_LOCAL_RAM,
	SIM_REMOTE_RAM,
	SIM_SOURCES,
};

#define SIM_MODE_USER 1
#define SIM_MODE_KERNEL 2

/* The driver's half of a counter. It has no padding: memcmp() compares two. */
struct sim_config {
	__u64 period; /* the mean; 0 for a counter that takes no samples */
	__u32 freq; /* samples a second; overrides the period */
	__u16 ldlat;
	__u8 event;
	__u8 modes;
};

/* Zeroed by the driver when it writes a new config. */
struct sim_counter {
	struct sim_config config;
	__u64 count;
	__u64 left; /* events up to the next sample; 0 when not yet drawn */
	__u64 period; /* the one in force */
	__u64 window_start; /* in freq mode: the time and count at the last adjustment */
	__u64 window_count;
	__u32 tick_samples;
	__u32 throttled;
};

struct sim_record {
	__u64 ip;
	__u64 virt;
	__u64 phys;
	__u64 period;
	__u16 latency;
	__u8 op;
	__u8 source;
	__u8 locked;
	__u8 counter;
	__u8 throttled; /* the counter now pauses until the next tick */
};

enum sim_nmi {
	SIM_NMI_NONE,
	SIM_NMI_RAISED, /* by the plugin, which samples nothing from the NMI's entry... */
	SIM_NMI_HANDLED, /* ...to the first iret after the driver has written this */
};

/* Whom an instruction or a transfer is charged to. */
enum sim_account {
	SIM_ACCOUNT_OTHER,
	SIM_ACCOUNT_FIRST, /* tasks that are watched, by name */
	SIM_ACCOUNT_SECOND,
	SIM_ACCOUNT_DRIVER, /* NMI entry and exit, and the driver itself */
	SIM_ACCOUNT_UNWIND,
	SIM_ACCOUNT_HANDLER, /* the overflow handlers of kernel counters */
	SIM_ACCOUNT_RING, /* perf's own, which writes a ring buffer */
	SIM_ACCOUNTS,
};

struct sim_cost {
	__u64 instructions;
	__u64 transfers;
};

struct sim_cpu {
	__u32 node;
	__u32 enabled; /* a bit for each counter */
	__u32 paused; /* perf_pmu_disable() */
	__u32 nmi;
	__u32 account; /* outside the NMI */
	__u32 nmi_account;
	__u32 nr_records;
	__u32 hidden; /* neither caches nor counters see what the CPU does */
	__u64 blocks; /* run in their sight; the driver resets it */
	struct sim_counter counters[SIM_COUNTERS];

	/* These five advance only while sim_device.counting is set. */
	struct sim_cost costs[SIM_ACCOUNTS];
	__u64 samples;
	__u64 sampled_hitm;
	__u64 lost;
	__u64 throttles;

	struct sim_record records[SIM_MAX_RECORDS];
} __attribute__((aligned(128)));

/*
 * A node's memory. What QEMU 7.2 calls a physical address is an offset into
 * its own RAM blocks, so the driver reads @virt once and the plugin learns the
 * difference from that access.
 */
struct sim_memory {
	__u64 phys;
	__u64 size;
	__u64 virt;
};

/* Exact counts for one line. Accesses made inside the sampling NMI are left out. */
struct sim_line {
	__u64 phys;
	__u64 virt; /* of the latest transfer */
	__u32 transfers; /* loads and stores that found it modified in another CPU's cache */
	__u32 local_hitm; /* the loads among those */
	__u32 remote_hitm;
	__u32 sampled_hitm; /* the samples taken of those loads */
};

/* Carried out when the commanding CPU next halts, and then set back to none. */
enum sim_command {
	SIM_COMMAND_NONE,
	SIM_COMMAND_POWER_ON, /* retranslate all guest code with callbacks */
	SIM_COMMAND_POWER_OFF,
	SIM_COMMAND_CLEAR, /* zero the exact counts and the costs */
	SIM_COMMAND_LIST, /* fill lines[], most transfers first */
};

struct sim_device {
	__u64 magic;
	__u32 command;
	__u32 commander;
	__u32 counting; /* keep exact counts */
	__u32 sampling; /* how many events hold a counter */
	__u32 gated; /* take samples only while counting */
	__u32 probing; /* the driver is reading each sim_memory.virt */
	__u32 watching; /* the caches see overflow handlers too */
	__u32 exempt; /* the counters do not see watched tasks */
	__u32 nmi_percent; /* the most of a CPU that freq mode may take */
	__u32 tick_ns;
	__u32 max_tick_samples;
	__u32 nr_nodes;
	__u32 nr_lines;
	struct sim_memory memory[SIM_MAX_NODES];
	struct sim_cpu cpus[SIM_MAX_CPUS];
	struct sim_line total; /* over all lines, listed or not */
	struct sim_line lines[SIM_MAX_LINES];
};

_Static_assert(sizeof(struct sim_device) <= SIM_DEVICE_SIZE, "the device outgrew its file");

#endif /* SIM_REGISTERS_H */
