// SPDX-License-Identifier: GPL-2.0
#include "doctor/plant.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/cpus.h"
#include "util/text.h"

static struct {
	u64 left;
	u64 right;
} planted_line __attribute__((__aligned__(256)));

/*
 * Plain increments would be served from the store buffer, and look like hits.
 * The load is for Arm, where an atomic operation may have no data source.
 */
static void *count_forever(void *counter)
{
	for (u64 *own = counter;;) {
		__atomic_fetch_add(own, 1, __ATOMIC_SEQ_CST);
		__atomic_load_n(own, __ATOMIC_RELAXED);
	}
	return NULL;
}

/* The C library's set of CPUs is the kernel's array of words, as ours is. */
static bool start_thread(u32 cpu, u64 *counter)
{
	struct cpus only = {};
	pthread_attr_t attr;
	pthread_t thread;

	cpus_add(&only, cpu);
	return !pthread_attr_init(&attr) &&
	       !pthread_attr_setaffinity_np(&attr, sizeof(only), (cpu_set_t *)&only) &&
	       !pthread_create(&thread, &attr, count_forever, counter);
}

static void run_child(const struct plant *plant, pid_t parent, int ready)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent || !start_thread(plant->cpus[0], &planted_line.left) ||
	    !start_thread(plant->cpus[1], &planted_line.right) || write(ready, "", 1) != 1)
		_exit(EXIT_FAILURE);
	for (;;)
		pause();
}

/* Between CPUs that share an L2 cache, a line need not move at all. */
static int choose_cpus(u32 cpus[2])
{
	struct cpus allowed = {}, close = {};
	char *list __free = NULL;

	if (sched_getaffinity(0, sizeof(allowed), (cpu_set_t *)&allowed))
		return fail_errno("cannot tell which CPUs may be used");
	if (cpus_count(&allowed) < 2)
		return fail(ENODEV, "sharing takes two CPUs, and this process may use only one");
	cpus[0] = cpus_next(&allowed, 0);
	cpus[1] = cpus_next(&allowed, cpus[0] + 1);

	list = read_line("/sys/devices/system/cpu/cpu%u/cache/index2/shared_cpu_list", cpus[0]);
	if (!list || cpus_parse(list, &close))
		return 0;
	cpus_for_each(cpu, &allowed) {
		if (cpu != cpus[0] && !cpus_has(&close, cpu)) {
			cpus[1] = cpu;
			break;
		}
	}
	return 0;
}

int plant_start(struct plant *plant)
{
	const pid_t parent = getpid();
	int ready[2], err = choose_cpus(plant->cpus);
	char byte;

	if (err)
		return err;
	if (pipe2(ready, O_CLOEXEC))
		return fail_errno("cannot make a pipe");
	plant->addr = (uintptr_t)&planted_line;
	plant->pid = fork();
	if (!plant->pid)
		run_child(plant, parent, ready[1]);

	err = plant->pid < 0 ? fail_errno("cannot start a process") : 0;
	close(ready[1]);
	if (!err && read(ready[0], &byte, 1) != 1) {
		plant_stop(plant);
		err = fail(EAGAIN, "cannot start threads on CPUs %u and %u", plant->cpus[0],
			   plant->cpus[1]);
	}
	close(ready[0]);
	return err;
}

void plant_stop(const struct plant *plant)
{
	kill(plant->pid, SIGKILL);
	waitpid(plant->pid, NULL, 0);
}
