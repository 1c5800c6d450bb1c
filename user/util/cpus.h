/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPU numbers, which may be sparse. */
#ifndef KC2C_UTIL_CPUS_H
#define KC2C_UTIL_CPUS_H

#include "util/base.h"

struct cpus {
	u64 words[KC2C_MAX_CPUS / 64];
};

static inline bool cpus_has(const struct cpus *cpus, u32 cpu)
{
	return cpu < KC2C_MAX_CPUS && cpus->words[cpu / 64] >> (cpu % 64) & 1;
}

static inline void cpus_add(struct cpus *cpus, u32 cpu)
{
	if (cpu < KC2C_MAX_CPUS)
		cpus->words[cpu / 64] |= 1ULL << (cpu % 64);
}

/* The first member that is not below @cpu, or KC2C_MAX_CPUS. */
u32 cpus_next(const struct cpus *cpus, u32 cpu);
u32 cpus_count(const struct cpus *cpus);
void cpus_and(struct cpus *cpus, const struct cpus *other);

/* Declares @cpu. */
#define cpus_for_each(cpu, cpus)                                  \
	for (u32 cpu = cpus_next(cpus, 0); (cpu) < KC2C_MAX_CPUS; \
	     (cpu) = cpus_next(cpus, (cpu) + 1))

/* Lists are the kernel's: "0-3,8". The caller frees the formatted one. */
int cpus_parse(const char *list, struct cpus *cpus);
char *cpus_format(const struct cpus *cpus);
int cpus_read(const char *path, struct cpus *cpus);
int cpus_online(struct cpus *cpus);

#endif
