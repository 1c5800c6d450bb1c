// SPDX-License-Identifier: GPL-2.0
/*
 * One line under three virtual addresses. Two processes map a page at different
 * places and update offsets 0 and 8, while the kernel reads offset 16 through
 * its own mapping. Prints the physical address, both pids and both addresses.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "pin.h"

#define PAGEMAP_PFN ((1ULL << 55) - 1)
#define KERNEL_OFFSET 16

static uint64_t physical_address(const void *address)
{
	const size_t page = getpagesize();
	const int fd = open("/proc/self/pagemap", O_RDONLY);
	uint64_t entry;

	if (pread(fd, &entry, sizeof(entry), (off_t)((uintptr_t)address / page * sizeof(entry))) <
	    0)
		err(1, "pagemap");
	return (entry & PAGEMAP_PFN) * page;
}

static pid_t start_worker(int self, int fd, uint64_t *word)
{
	const pid_t pid = fork();
	uint64_t copy;

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return pid;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	pin_to_cpu(self);
	/* Either access may be the first after the other CPU's write. */
	for (unsigned int seed = self;;) {
		if (rand_r(&seed) & 0x100)
			__atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
		else if (pread(fd, &copy, sizeof(copy), KERNEL_OFFSET) < 0)
			err(1, "pread");
	}
}

int main(int argc, char **argv)
{
	const int fd = memfd_create("shared-page", 0);
	const size_t page = getpagesize();
	uint64_t *maps[2];
	pid_t pids[2];

	if (argc != 2)
		errx(2, "usage: shared-page SECONDS");
	if (fd < 0 || ftruncate(fd, (off_t)page))
		err(1, "memfd");

	for (int i = 0; i < 2; i++) {
		maps[i] = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd,
			       0);
		if (maps[i] == MAP_FAILED)
			err(1, "mmap");
		pids[i] = start_worker(i, fd, maps[i] + i);
	}
	printf("{ \"phys\": \"%#lx\", \"pids\": [%d, %d], \"addresses\": [\"%p\", \"%p\"] }\n",
	       physical_address(maps[0]), pids[0], pids[1], maps[0], maps[1]);
	fflush(stdout);
	usleep((useconds_t)(strtod(argv[1], NULL) * 1e6));
	return 0;
}
