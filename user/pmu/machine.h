/* SPDX-License-Identifier: GPL-2.0 */
/* The processors of a machine, as its sysfs and procfs describe them. */
#ifndef KC2C_PMU_MACHINE_H
#define KC2C_PMU_MACHINE_H

#include "util/cpus.h"

enum vendor {
	VENDOR_OTHER,
	VENDOR_INTEL,
	VENDOR_AMD,
	VENDOR_ARM, /* any arm64 */
	VENDOR_POWER,
};

/* Needs no freeing. */
struct machine {
	const char *root;
	enum vendor vendor;
	u32 family; /* x86 */
	u32 model;
	char model_name[96];
	bool is_guest;
	u32 line_size;
	u32 nr_cpus; /* one more than the highest CPU number that is online */
	struct cpus online;
	u16 nodes[KC2C_MAX_CPUS]; /* by CPU number */
};

/* @root is what precedes /sys and /proc: "" for this machine. */
int machine_read(const char *root, struct machine *machine);

/* From CPUID's "GenuineIntel" and the like. */
enum vendor x86_vendor(const char *id);

/* @size, or the vendor's usual one if firmware gave none or nonsense. */
u32 usable_line_size(enum vendor vendor, u32 size);

/* The ID register of an arm64 CPU, or 0. */
u64 machine_midr(const struct machine *machine, u32 cpu);

/* The value of a sysctl in /proc/sys/kernel, or @otherwise. */
long machine_sysctl(const struct machine *machine, const char *name, long otherwise);

#endif
