// SPDX-License-Identifier: GPL-2.0
/*
 * Loops of system calls that are known to make CPUs fight over kernel cache lines, in the style
 * of will-it-scale. One worker is pinned to each CPU that the program may use.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "pin.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define CGROUP CGROUP_ROOT "/bench"
/* 24 characters: the end of the name shares a line with the members that follow it. */
#define STAT_FILE "/dev/shm/twenty-four-characters-x"
/* Each munmap() drains the LRU batches, so a small map takes the lruvec lock often. */
#define MAP_PAGES 4

struct worker {
	pthread_t thread;
	int cpu;
	unsigned long operations;
};

struct workload {
	const char *name;
	const char *summary;
	bool threads;
	const char *controller; /* of the cgroup to run in, if any */
	void (*prepare)(void); /* once, before there are workers */
	void (*start)(void); /* in each worker */
	void (*step)(void);
};

static const struct workload *workload;
static int zero_fd;

/* Shared with the workers, and only read while they run, so that it adds no contention. */
struct control {
	bool stop;
	struct worker workers[CPU_SETSIZE];
};

static struct control *shared;

static void open_zero(void)
{
	zero_fd = open("/dev/zero", O_RDONLY);
	if (zero_fd < 0)
		err(1, "/dev/zero");
}

static void read_zero(void)
{
	char byte;

	if (pread(zero_fd, &byte, 1, 0) != 1)
		err(1, "pread");
}

static void create_file(void)
{
	int fd = open(STAT_FILE, O_RDONLY | O_CREAT, 0600);

	if (fd < 0)
		err(1, STAT_FILE);
	close(fd);
}

static void stat_file(void)
{
	struct stat st;

	if (stat(STAT_FILE, &st))
		err(1, STAT_FILE);
}

static void fault_pages(void)
{
	size_t page = getpagesize(), size = MAP_PAGES * page;
	char *map = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (map == MAP_FAILED)
		err(1, "mmap");
	for (size_t at = 0; at < size; at += page)
		map[at] = 1;
	munmap(map, size);
}

static void drop_timer_slack(void)
{
	prctl(PR_SET_TIMERSLACK, 1);
}

static void nap(void)
{
	usleep(100);
}

static const struct workload workloads[] = {
	{ "file", "threads read one descriptor of /dev/zero", .threads = true, .prepare = open_zero,
	  .step = read_zero },
	{ "file-private", "processes read a descriptor each", .start = open_zero,
	  .step = read_zero },
	{ "dentry", "processes stat one file", .prepare = create_file, .step = stat_file },
	{ "memcg", "processes in one memory cgroup map, touch and unmap", .controller = "+memory",
	  .step = fault_pages },
	{ "task-group", "processes in one cpu cgroup sleep and wake", .controller = "+cpu",
	  .start = drop_timer_slack, .step = nap },
	{},
};

static void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "%s", path);
	close(fd);
}

/* Returns whether the cgroup is ours to remove. */
static bool create_cgroup(void)
{
	write_file(CGROUP_ROOT "/cgroup.subtree_control", workload->controller);
	if (!mkdir(CGROUP, 0755))
		return true;
	if (errno != EEXIST)
		err(1, CGROUP);
	return false;
}

static void *work(void *arg)
{
	struct worker *worker = arg;
	unsigned long operations = 0;

	pin_to_cpu(worker->cpu);
	if (workload->controller)
		write_file(CGROUP "/cgroup.procs", "0");
	if (workload->start)
		workload->start();
	for (; !__atomic_load_n(&shared->stop, __ATOMIC_RELAXED); operations++)
		workload->step();
	worker->operations = operations;
	return NULL;
}

static void start_worker(struct worker *worker)
{
	if (workload->threads) {
		errno = pthread_create(&worker->thread, NULL, work, worker);
		if (errno)
			err(1, "pthread_create");
		return;
	}
	switch (fork()) {
	case -1:
		err(1, "fork");
	case 0:
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		work(worker);
		exit(0);
	}
}

static void await_worker(struct worker *worker)
{
	int status;

	if (workload->threads)
		pthread_join(worker->thread, NULL);
	else if (wait(&status) < 0 || status)
		errx(1, "a worker failed");
}

static void run(double seconds)
{
	struct timespec duration = { seconds, (seconds - (time_t)seconds) * 1e9 };
	unsigned long operations = 0;
	cpu_set_t allowed;
	int count = 0;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (shared == MAP_FAILED || sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "cannot set up the workers");
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed)) {
			shared->workers[count].cpu = cpu;
			start_worker(&shared->workers[count++]);
		}
	}
	nanosleep(&duration, NULL);
	__atomic_store_n(&shared->stop, true, __ATOMIC_RELAXED);
	for (int i = 0; i < count; i++)
		await_worker(&shared->workers[i]);
	for (int i = 0; i < count; i++)
		operations += shared->workers[i].operations;
	printf("%s: %d workers, %.0f ops/s\n", workload->name, count, operations / seconds);
}

static int usage(void)
{
	fputs("usage: cases WORKLOAD [SECONDS]\n\n", stderr);
	for (const struct workload *w = workloads; w->name; w++)
		fprintf(stderr, "  %-14s%s\n", w->name, w->summary);
	return 2;
}

int main(int argc, char **argv)
{
	char *rest = "";
	double seconds = argc == 3 ? strtod(argv[2], &rest) : 3;
	bool own_cgroup;

	if (argc < 2 || argc > 3 || *rest || !(seconds > 0 && seconds < INT_MAX))
		return usage();
	for (workload = workloads; workload->name && strcmp(workload->name, argv[1]);)
		workload++;
	if (!workload->name)
		return usage();

	own_cgroup = workload->controller && create_cgroup();
	if (workload->prepare)
		workload->prepare();
	run(seconds);
	if (workload->prepare == create_file)
		unlink(STAT_FILE);
	if (own_cgroup && rmdir(CGROUP))
		err(1, CGROUP);
	return 0;
}
