// SPDX-License-Identifier: GPL-2.0
/* Two threads each count in a member of their own: two_counters [shared|padded] [SECONDS]. */
#include <err.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <kc2c/port.h>

#include "pin.h"

/* Two lines, since some CPUs fetch them in pairs. */
#define APART __attribute__((__aligned__(128)))

struct counters {
	volatile long a;
	volatile long b;
};

struct padded_counters {
	volatile long a APART;
	volatile long b APART;
};

static struct counters counters APART;
static struct padded_counters padded_counters;

static noinline void count_a(volatile long *a)
{
	for (;;)
		++*a; /* the line of a */
}

static noinline void count_b(volatile long *b)
{
	for (;;)
		*b += 2; /* the line of b */
}

/* Moves the caller to the CPU that is @index among those it may use. */
static void pin(int index)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_getaffinity");
	pin_to_cpu(nth_cpu(&cpus, index));
}

static void *thread_a(void *padded)
{
	pin(0);
	count_a(padded ? &padded_counters.a : &counters.a);
	return NULL;
}

static void *thread_b(void *padded)
{
	pin(1);
	count_b(padded ? &padded_counters.b : &counters.b);
	return NULL;
}

int main(int argc, char **argv)
{
	void *padded = argc > 1 && !strcmp(argv[1], "padded") ? argv : NULL;
	pthread_t thread;

	if (pthread_create(&thread, NULL, thread_a, padded) ||
	    pthread_create(&thread, NULL, thread_b, padded))
		errx(1, "cannot start the threads");
	usleep(1e6 * (argc > 2 ? strtod(argv[2], NULL) : 1));
	return 0;
}
