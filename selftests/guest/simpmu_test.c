// SPDX-License-Identifier: GPL-2.0
/* The rig itself: a simulated PMU that samples wrongly, or accepts too much, proves nothing. */
// guests: --nodes 2; --pmu spr --nodes 2; --pmu hybrid; --pmu amd --nodes 2
#include <kselftest_harness.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "lib/rig.h"

#define MEM_LOADS 0x01cd
#define MEM_LOADS_AUX 0x8203
#define ALL_STORES 0x82d0
#define RING_PAGES 256

enum model {
	SKYLAKE,
	SAPPHIRE_RAPIDS,
	ALDER_LAKE,
	ZEN4
};

FIXTURE(pmu)
{
	enum model model;
	struct perf_event_attr attr;
};

static bool exists(const char *name)
{
	return !run("test -e /sys/bus/event_source/devices/%s", name).status;
}

/* The attr is one that the model accepts, for stores among other things, on CPU 0. */
FIXTURE_SETUP(pmu)
{
	cpu_set_t first = {};

	CPU_SET(0, &first);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(first), &first));
	self->attr = (struct perf_event_attr){
		.size = sizeof(self->attr),
		.type = PERF_TYPE_RAW,
		.config = ALL_STORES,
		.sample_period = 256,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC,
		.precise_ip = 2,
	};
	if (exists("ibs_op")) {
		self->model = ZEN4;
		self->attr.type = strtoul(run("cat /sys/bus/event_source/devices/ibs_op/type").out,
					  NULL, 10);
		self->attr.config = 0;
	} else if (exists("cpu_atom")) {
		self->model = ALDER_LAKE;
	} else {
		self->model = exists("cpu/events/mem-loads-aux") ? SAPPHIRE_RAPIDS : SKYLAKE;
	}
}

FIXTURE_TEARDOWN(pmu)
{
	rig_set("stolen_counters", 0);
	rig_set("max_rate", 100000);
}

/* Returns a descriptor, which the end of the test closes, or a negative errno. */
static int open_event(struct perf_event_attr attr, int cpu, int group)
{
	const int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, group, 0);

	return fd < 0 ? -errno : fd;
}

static void check_ibs_refusals(struct __test_metadata *_metadata, struct perf_event_attr good)
{
	struct perf_event_attr attr = good;

	attr.sample_period = 1000;
	EXPECT_EQ(-EINVAL, open_event(attr, 0, -1));
	attr.sample_period = 0x80;
	EXPECT_EQ(-EINVAL, open_event(attr, 0, -1));
	attr = good;
	attr.exclude_user = 1;
	EXPECT_EQ(-EINVAL, open_event(attr, 0, -1));
	attr = good;
	attr.exclude_guest = 1;
	EXPECT_EQ(-EINVAL, open_event(attr, 0, -1));
}

TEST_F(pmu, refuses_what_the_real_driver_refuses)
{
	struct perf_event_attr aux = { .size = sizeof(aux), .type = PERF_TYPE_RAW };
	struct perf_event_attr loads = self->attr;

	loads.disabled = 1;
	if (self->model == ZEN4) {
		check_ibs_refusals(_metadata, loads);
		return;
	}

	loads.config = MEM_LOADS;
	if (self->model == SKYLAKE) {
		EXPECT_GE(open_event(loads, 0, -1), 0);
		return;
	}
	EXPECT_EQ(-ENODATA, open_event(loads, 0, -1));
	aux.config = MEM_LOADS_AUX;
	aux.disabled = 1;
	EXPECT_GE(open_event(loads, 0, open_event(aux, 0, -1)), 0);
	if (self->model == ALDER_LAKE)
		EXPECT_EQ(-ENOENT, open_event(self->attr, 1, -1));
}

TEST_F(pmu, a_pinned_event_without_a_counter_opens_and_then_fails)
{
	u64 count;
	int fd;

	rig_set("stolen_counters", 4);
	self->attr.pinned = 1;
	fd = open_event(self->attr, 0, -1);
	ASSERT_GE(fd, 0);
	EXPECT_EQ(0, read(fd, &count, sizeof(count)));
}

/* The loop's length divides the period, so a fixed gap would always hit the same word. */
TEST_F(pmu, samples_a_loop_evenly)
{
	enum {
		WORDS = 4,
		EXPECTED = 400
	};
	const size_t page = getpagesize();
	const double slack = 6 * sqrt(EXPECTED);
	struct perf_event_mmap_page *ring;
	static u64 words[WORDS];
	u64 hits[WORDS] = {};
	int fd;

	self->attr.sample_type = PERF_SAMPLE_ADDR;
	self->attr.sample_period = 2048;
	self->attr.disabled = 1;
	fd = open_event(self->attr, 0, -1);
	ring = mmap(NULL, (1 + RING_PAGES) * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, ring);

	ioctl(fd, PERF_EVENT_IOC_ENABLE);
	for (register u64 i = 0; i < EXPECTED * self->attr.sample_period; i++) {
		__atomic_store_n(&words[0], i, __ATOMIC_RELAXED);
		__atomic_store_n(&words[1], i, __ATOMIC_RELAXED);
		__atomic_store_n(&words[2], i, __ATOMIC_RELAXED);
		__atomic_store_n(&words[3], i, __ATOMIC_RELAXED);
	}
	ioctl(fd, PERF_EVENT_IOC_DISABLE);

	for (u64 at = 0; at < ring->data_head;) {
		const struct perf_event_header *header = (void *)ring + page + at;
		const u64 word = (*(const u64 *)(header + 1) - (uintptr_t)words) / sizeof(u64);

		if (header->type == PERF_RECORD_SAMPLE && word < WORDS)
			hits[word]++;
		at += header->size;
	}
	for (int i = 0; i < WORDS; i++) {
		EXPECT_GT(hits[i], EXPECTED - slack);
		EXPECT_LT(hits[i], EXPECTED + slack);
	}
}

TEST_F_TIMEOUT(pmu, throttling_and_starved_counters_reach_the_report, 120)
{
	json_object *report;

	enter_scratch_dir();
	rig_set("max_rate", 250);
	report = run_json("kc2c record --duration 0.2 -c 256 && kc2c report --json");
	EXPECT_GT(json_u64(report, "/samples/throttled"), 0);

	rig_set("stolen_counters", 4);
	report = run_json("kc2c record --duration 0.2 && kc2c report --json");
	EXPECT_EQ(2, json_len(report, "/cpus/starved"));
	EXPECT_STREQ("blind", json_str(report, "/conclusion"));
}

TEST_HARNESS_MAIN
