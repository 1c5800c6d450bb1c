// SPDX-License-Identifier: GPL-2.0
/*
 * Patterns of sharing, and patterns that only resemble it:
 * sharing PATTERN [SECONDS] [WORKERS]. Prints how many rounds the workers did.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <kc2c/port.h>

#include "pin.h"

/* Two lines, since some CPUs fetch them in pairs. */
#define APART __attribute__((__aligned__(128)))
#define MAX_WORKERS 64
#define ROUND 1000
#define BIG (64 << 20)

#define READ(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define ADD(x, value) __atomic_fetch_add(&(x), value, __ATOMIC_SEQ_CST)

struct counters {
	long of[MAX_WORKERS];
};

struct object {
	int refs;
	int mode;
};

struct setting {
	long generation;
	long unused[6];
	long limit;
};

struct padded {
	long value APART;
};

static struct counters counters APART;
static struct object object APART;
static struct setting setting APART;
static struct padded padded[MAX_WORKERS], total, constant;

static struct {
	double seconds APART;
	long workers;
	cpu_set_t cpus;
	int memfd;
	int pipes[2][2];
	struct padded *rounds; /* shared, for workers that are processes */
	const struct pattern *pattern;
} run;

static __thread void *own;

static void pin(long index)
{
	pin_to_cpu(nth_cpu(&run.cpus, index));
}

static void *map(size_t size, int flags, int fd)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static noinline void count(long *counter)
{
	for (int i = 0; i < ROUND; i++)
		WRITE(*counter, READ(*counter) + 1);
}

static noinline void count_atomically(long *counter)
{
	for (int i = 0; i < ROUND; i++)
		ADD(*counter, 1);
}

static void two_counters(long id)
{
	count(&counters.of[id]);
}

static void two_atomics(long id)
{
	count_atomically(&counters.of[id]);
}

static void padded_counters(long id)
{
	count_atomically(&padded[id].value);
}

static void one_counter(long id)
{
	count_atomically(&total.value);
}

static noinline void get_and_put(int *refs)
{
	for (int i = 0; i < ROUND; i++) {
		ADD(*refs, 1);
		ADD(*refs, -1);
	}
}

static noinline void check_mode(int *mode)
{
	for (int i = 0; i < ROUND; i++) {
#ifdef __x86_64__
		int *pointer = mode;

		/* As compilers often do, load into the register that held the address. */
		asm volatile("movl (%0), %k0" : "+r"(pointer) : : "memory");
#else
		READ(*mode);
#endif
	}
}

static void refcount(long id)
{
	if (id % 2)
		check_mode(&object.mode);
	else
		get_and_put(&object.refs);
}

static void padded_refcount(long id)
{
	if (id % 2)
		check_mode((int *)&constant.value);
	else
		get_and_put((int *)&padded[id].value);
}

static void refcount_by_all(long id)
{
	for (int i = 0; i < ROUND; i++) {
		ADD(object.refs, 1);
		READ(object.mode);
		ADD(object.refs, -1);
	}
}

static noinline u64 stir(u64 state, int times)
{
	while (times--)
		state = kc2c_hash(state, times);
	asm volatile("" : "+r"(state));
	return state;
}

/* The writer never waits for its store, so no timer sample points at it. */
static void cheap_writer(long id)
{
	for (int i = 0; i < ROUND; i++) {
		if (id)
			READ(setting.limit);
		else
			WRITE(setting.generation, stir(i, 200));
	}
}

static void read_only(long id)
{
	for (int i = 0; i < ROUND; i++)
		READ(counters.of[(id + i) % 8]);
}

static void private_misses(long id)
{
	static __thread u64 state;

	if (!own)
		own = map(BIG, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);
	for (int i = 0; i < ROUND; i++) {
		state = kc2c_hash(state, i + 1);
		ADD(((long *)own)[(state >> 32) % (BIG / sizeof(long))], 1);
	}
}

static void compute(long id)
{
	stir(id, 10 * ROUND);
}

static void one_cpu(long id)
{
	pin(0);
	two_atomics(id);
}

static void migrate(long id)
{
	static __thread long hops;

	if (id)
		return compute(id);
	pin(hops++);
	count_atomically(&total.value);
}

static void shared_page(long id)
{
	/* Each process gets another address for it. */
	for (long i = own ? id + 1 : 0; i <= id; i++)
		own = map(getpagesize(), MAP_SHARED, run.memfd);
	count_atomically((long *)own + id);
}

static void ping_pong(long id)
{
	char byte = 0;

	/* Whoever stops first closes its end, which lets the other finish. */
	if (write(run.pipes[id % 2][1], &byte, 1) != 1 ||
	    read(run.pipes[!(id % 2)][0], &byte, 1) < 0)
		err(1, "pipe");
}

static const struct pattern {
	const char *name;
	void (*round)(long id);
	bool forks;
} patterns[] = {
	{ "counters", two_counters },
	{ "atomics", two_atomics },
	{ "refcount", refcount },
	{ "refcount-by-all", refcount_by_all },
	{ "cheap-writer", cheap_writer },
	{ "shared-page", shared_page, .forks = true },
	{ "one-counter", one_counter },
	{ "padded-counters", padded_counters },
	{ "padded-refcount", padded_refcount },
	{ "read-only", read_only },
	{ "private-misses", private_misses },
	{ "private-copies", two_atomics, .forks = true },
	{ "one-cpu", one_cpu },
	{ "migrate", migrate },
	{ "compute", compute },
	{ "ping-pong", ping_pong },
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static void *work(void *arg)
{
	const long id = (long)arg;
	const double end = now() + run.seconds;

	pin(id);
	do {
		for (int i = 0; i < 16; i++)
			run.pattern->round(id);
		run.rounds[id].value += 16;
	} while (now() < end);
	close(run.pipes[id % 2][1]);
	return NULL;
}

static void run_workers(void)
{
	pthread_t threads[MAX_WORKERS];
	const long workers = run.workers;
	const bool forks = run.pattern->forks;

	for (long id = 0; id < workers; id++) {
		if (!forks && pthread_create(&threads[id], NULL, work, (void *)id))
			errx(1, "cannot create a thread");
		if (forks && !fork())
			_exit(!!work((void *)id));
	}
	for (long id = 0; id < workers; id++)
		if (forks ? wait(NULL) < 0 : pthread_join(threads[id], NULL))
			errx(1, "cannot wait for a worker");
}

int main(int argc, char **argv)
{
	long rounds = 0;

	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(patterns); i++)
		if (!strcmp(argv[1], patterns[i].name))
			run.pattern = &patterns[i];
	run.seconds = argc > 2 ? strtod(argv[2], NULL) : 1;
	run.workers = argc > 3 ? strtol(argv[3], NULL, 10) : 2;
	if (!run.pattern || run.workers < 1 || run.workers > MAX_WORKERS)
		errx(2, "usage: sharing PATTERN [SECONDS] [WORKERS]");

	run.rounds = map(sizeof(padded), MAP_SHARED | MAP_ANONYMOUS, -1);
	run.memfd = memfd_create("counters", 0);
	if (run.memfd < 0 || ftruncate(run.memfd, getpagesize()) || pipe(run.pipes[0]) ||
	    pipe(run.pipes[1]) || sched_getaffinity(0, sizeof(run.cpus), &run.cpus))
		err(1, "cannot set up");

	run_workers();
	for (long id = 0; id < run.workers; id++)
		rounds += run.rounds[id].value;
	printf("%ld\n", rounds);
	return 0;
}
