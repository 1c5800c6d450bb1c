// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads fight over lines of every degree of heat: a few hot ones, each a
 * fifth cooler than the last, a long cold tail, and one struct file.
 *
 * usage: graded SECONDS [COLD_LINES]
 *
 * With 0 seconds it stops itself once its memory is in place, and runs from
 * SIGCONT until it is killed.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pin.h"

#define LINE_SIZE 64
#define HOT_LINES 32
#define THREADS 2

/* Work between accesses, so that the other thread usually has its turn in between. */
#define SPINS 100

static char *lines;
static uint64_t cold_lines = 4096;
static int zero_fd;

static uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

static uint64_t choose_line(uint64_t *state)
{
	uint64_t line = 0;

	if (next_random(state) % 4 == 0)
		return HOT_LINES + next_random(state) % cold_lines;
	while (line < HOT_LINES - 1 && next_random(state) % 5)
		line++;
	return line;
}

static void *work(void *arg)
{
	const uintptr_t self = (uintptr_t)arg;
	uint64_t state = self + 1;
	char byte;

	pin_to_cpu((int)self);
	for (;;) {
		uint64_t *word = (uint64_t *)(lines + choose_line(&state) * LINE_SIZE) + self;

		__atomic_store_n(word, __atomic_load_n(word, __ATOMIC_RELAXED) + 1,
				 __ATOMIC_RELAXED);
		if (next_random(&state) % 16 == 0 && pread(zero_fd, &byte, 1, 0) != 1)
			err(1, "pread");
		for (int i = 0; i < SPINS; i++)
			asm volatile("");
	}
}

int main(int argc, char **argv)
{
	double seconds = argc > 1 ? strtod(argv[1], NULL) : -1;
	pthread_t thread;

	if (argc > 2)
		cold_lines = strtoull(argv[2], NULL, 10);
	if (argc > 3 || seconds < 0 || !cold_lines)
		errx(2, "usage: graded SECONDS [COLD_LINES]");

	zero_fd = open("/dev/zero", O_RDONLY);
	lines = mmap(NULL, (HOT_LINES + cold_lines) * LINE_SIZE, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (zero_fd < 0 || lines == MAP_FAILED)
		err(1, "cannot set up");

	if (!seconds)
		raise(SIGSTOP);
	for (uintptr_t i = 0; i < THREADS; i++)
		if (pthread_create(&thread, NULL, work, (void *)i))
			errx(1, "cannot start a thread");
	if (seconds)
		usleep((useconds_t)(seconds * 1e6));
	else
		pause();
	return 0;
}
