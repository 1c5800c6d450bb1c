// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads, each on a CPU of its own, use one kernel object of some kind. These are no known
 * bugs: they try the naming of objects on as many subsystems as possible.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pin.h"

#define FILE_NAME "objects.tmp"
#define FAULT_BYTES (1 << 20)

struct workload {
	const char *name;
	void (*prepare)(void);
	void (*step)(void);
};

static const struct workload *workload;
static int in, out, poller;
static bool stop;

static int check(int result)
{
	if (result < 0)
		err(1, "%s", workload->name);
	return result;
}

static void make_pipe(void)
{
	int ends[2];

	check(pipe(ends));
	in = ends[0];
	out = ends[1];
}

static void make_unix(void)
{
	int ends[2];

	check(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	in = ends[0];
	out = ends[1];
}

static void make_inet(int type)
{
	struct sockaddr_in addr = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	socklen_t len = sizeof(addr);

	in = check(socket(AF_INET, type, 0));
	out = check(socket(AF_INET, type, 0));
	check(bind(in, (struct sockaddr *)&addr, len));
	check(getsockname(in, (struct sockaddr *)&addr, &len));
	if (type == SOCK_STREAM)
		check(listen(in, 1));
	check(connect(out, (struct sockaddr *)&addr, len));
	if (type == SOCK_STREAM)
		in = check(accept(in, NULL, NULL));
}

static void make_tcp(void)
{
	make_inet(SOCK_STREAM);
}

static void make_udp(void)
{
	make_inet(SOCK_DGRAM);
}

static void make_eventfd(void)
{
	in = check(eventfd(0, EFD_SEMAPHORE));
	out = in;
}

static void make_epoll(void)
{
	make_eventfd();
	poller = check(epoll_create1(0));
	check(epoll_ctl(poller, EPOLL_CTL_ADD, in, &(struct epoll_event){ .events = EPOLLIN }));
}

static void make_timerfd(void)
{
	in = check(timerfd_create(CLOCK_MONOTONIC, 0));
}

static void make_semaphore(void)
{
	in = check(semget(IPC_PRIVATE, 1, 0600));
}

static void make_file(void)
{
	in = check(open(FILE_NAME, O_RDWR | O_CREAT, 0600));
}

static void ignore(int number)
{
}

static void make_handler(void)
{
	signal(SIGUSR1, ignore);
}

static void write_and_read(void)
{
	uint64_t word = 1;

	check(write(out, &word, sizeof(word)));
	check(read(in, &word, sizeof(word)));
}

static void poll_events(void)
{
	struct epoll_event event;

	write_and_read();
	check(epoll_wait(poller, &event, 1, 0));
}

static void set_timer(void)
{
	check(timerfd_settime(in, 0, &(struct itimerspec){ .it_value.tv_sec = 100 }, NULL));
}

static void post_and_take(void)
{
	check(semop(in, &(struct sembuf){ .sem_op = 1 }, 1));
	check(semop(in, &(struct sembuf){ .sem_op = -1 }, 1));
}

/* The value differs, so this takes the lock of the hash bucket and returns. */
static void try_futex(void)
{
	static int word;

	syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, NULL);
}

static void map_and_unmap(void)
{
	munmap(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
}

/* Enough pages to overflow the per-CPU parts of the node's and the zone's counters. */
static void fault_pages(void)
{
	munmap(mmap(NULL, FAULT_BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
		    0),
	       FAULT_BYTES);
}

static void open_and_close(void)
{
	close(check(open(FILE_NAME, O_RDONLY)));
}

static void rewrite_page(void)
{
	char byte = 0;

	check(pwrite(in, &byte, 1, 0));
	check(pread(in, &byte, 1, 0));
}

static void fork_and_wait(void)
{
	const pid_t child = check(fork());

	if (!child)
		_exit(0);
	check(waitpid(child, NULL, 0));
}

static void send_signal(void)
{
	check(kill(getpid(), SIGUSR1));
}

static const struct workload workloads[] = {
	{ "pipe", make_pipe, write_and_read },
	{ "unix", make_unix, write_and_read },
	{ "tcp", make_tcp, write_and_read },
	{ "udp", make_udp, write_and_read },
	{ "eventfd", make_eventfd, write_and_read },
	{ "epoll", make_epoll, poll_events },
	{ "timerfd", make_timerfd, set_timer },
	{ "semaphore", make_semaphore, post_and_take },
	{ "futex", NULL, try_futex },
	{ "mmap", NULL, map_and_unmap },
	{ "pages", NULL, fault_pages },
	{ "open", make_file, open_and_close },
	{ "page-cache", make_file, rewrite_page },
	{ "fork", NULL, fork_and_wait },
	{ "signal", make_handler, send_signal },
	{},
};

static void *work(void *cpu)
{
	pin_to_cpu((int)(long)cpu);
	while (!__atomic_load_n(&stop, __ATOMIC_RELAXED))
		workload->step();
	return NULL;
}

static void run(const char *name, double seconds)
{
	pthread_t threads[2];
	sigset_t all, old;

	for (workload = workloads; workload->name && strcmp(workload->name, name) != 0;)
		workload++;
	if (!workload->name)
		errx(2, "there is no workload %s", name);
	if (workload->prepare)
		workload->prepare();

	stop = false;
	for (long cpu = 0; cpu < 2; cpu++)
		if (pthread_create(&threads[cpu], NULL, work, (void *)cpu))
			errx(1, "cannot start a thread");
	/* A signal of the workload's would cut this short. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	usleep(seconds * 1e6);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	for (int cpu = 0; cpu < 2; cpu++)
		pthread_join(threads[cpu], NULL);

	if (workload->prepare == make_file)
		unlink(FILE_NAME);
	if (workload->prepare == make_semaphore)
		semctl(in, 0, IPC_RMID);
}

int main(int argc, char **argv)
{
	const double seconds = argc > 2 ? strtod(argv[1], NULL) : 0;

	if (!(seconds > 0)) {
		fputs("usage: objects SECONDS WORKLOAD...\nworkloads:", stderr);
		for (workload = workloads; workload->name; workload++)
			fprintf(stderr, " %s", workload->name);
		fputs("\n", stderr);
		return 2;
	}
	for (int i = 2; i < argc; i++)
		run(argv[i], seconds);
	return 0;
}
