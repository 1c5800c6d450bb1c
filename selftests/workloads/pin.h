/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_SELFTESTS_PIN_H
#define KC2C_SELFTESTS_PIN_H

#include <err.h>
#include <sched.h>

/* Moves the calling thread, or ends the program. */
static inline void pin_to_cpu(int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	if (sched_setaffinity(0, sizeof(only), &only))
		err(1, "CPU %d", cpu);
}

/* The member of @cpus at @index, which wraps around. */
static inline int nth_cpu(const cpu_set_t *cpus, long index)
{
	int cpu = -1;

	for (long skip = index % CPU_COUNT(cpus); skip >= 0;) {
		cpu++;
		skip -= !!CPU_ISSET(cpu, cpus);
	}
	return cpu;
}

#endif
