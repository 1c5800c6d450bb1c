// SPDX-License-Identifier: GPL-2.0
/*
 * Lines move between CPUs only while the CPUs run together. On a busy or small
 * host their threads would take turns of milliseconds, and contention would
 * all but vanish. So a CPU that gets ahead waits for those that are not
 * halted, which makes a test's result independent of the host's load.
 */
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "plugin.h"

/* How many beats a CPU may make while another makes none. */
#define MAX_LEAD 4

/* The other CPU may itself be waiting for this one, to stop the world. */
static const struct timespec max_wait = { .tv_nsec = 1000000 };

static struct pacer {
	uint32_t beats; /* a futex; 0 while halted */
	uint32_t awaited;
	/* Private: each CPU's beats when last seen to change, and our own at that time. */
	struct {
		uint32_t theirs;
		uint32_t ours;
	} seen[SIM_MAX_CPUS] __attribute__((aligned(64)));
} pacers[SIM_MAX_CPUS];

static void publish(struct pacer *pacer, uint32_t beats)
{
	__atomic_store_n(&pacer->beats, beats, __ATOMIC_SEQ_CST);
	if (__atomic_load_n(&pacer->awaited, __ATOMIC_SEQ_CST)) {
		__atomic_store_n(&pacer->awaited, 0, __ATOMIC_SEQ_CST);
		syscall(SYS_futex, &pacer->beats, FUTEX_WAKE_PRIVATE, INT_MAX);
	}
}

void pace_halt(unsigned int self)
{
	publish(&pacers[self], 0);
}

void pace_beat(unsigned int self)
{
	struct pacer *pacer = &pacers[self];
	uint32_t ours = pacer->beats + 1;

	publish(pacer, ours);
	for (unsigned int i = 0; i < SIM_MAX_CPUS; i++) {
		uint32_t theirs = __atomic_load_n(&pacers[i].beats, __ATOMIC_RELAXED);

		if (!theirs)
			continue;
		if (theirs == pacer->seen[i].theirs) {
			if (ours - pacer->seen[i].ours < MAX_LEAD || i == self)
				continue;
			__atomic_store_n(&pacers[i].awaited, 1, __ATOMIC_SEQ_CST);
			syscall(SYS_futex, &pacers[i].beats, FUTEX_WAIT_PRIVATE, theirs, &max_wait);
		}
		pacer->seen[i].theirs = theirs;
		pacer->seen[i].ours = ours;
	}
}
