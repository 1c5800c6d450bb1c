// SPDX-License-Identifier: GPL-2.0
/*
 * The module's classifier, table and summary, built natively and timed on real
 * cores. The samples are made up. Prints one round of "name value" rows.
 */
#include <err.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#include <kc2c/budget.h>
#include <kc2c/insert.h>

#include "lib/data_src.h"

#define LINE_SIZE 64
#define KERNEL_TEXT 0xffffffff81000000ULL
#define LINEAR_MAP 0xffff888000000000ULL
#define BATCH 4096
#define PERF_FREQ 4000

struct machine {
	struct kc2c_budget budget;
	struct kc2c_summary *summary;
	struct kc2c_table **tables; /* two for each CPU */
	struct kc2c_arena arena;
};

static const struct kc2c_filter no_filter;
static struct kc2c_sample batch[BATCH];

static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static u32 next_random(void)
{
	static u64 state;

	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return state >> 32;
}

/* Below 2^@bits, each doubling as likely as the last: close to Zipf's law. */
static u32 skewed(u32 bits)
{
	const u32 size = 1U << next_random() % bits;

	return size + next_random() % size;
}

/* With the default memory, as the module would lay it out. */
static void machine_create(struct machine *machine, u32 nr_cpus, u32 nr_nodes)
{
	struct kc2c_budget *budget = &machine->budget;

	*budget = (struct kc2c_budget){
		.nr_tables = 2 * nr_cpus,
		.summary = { .nr_cpus = nr_cpus, .line_size = LINE_SIZE },
	};
	kc2c_budget_plan(budget);
	machine->arena = (struct kc2c_arena){
		.base = mmap(NULL, budget->memory, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
	};
	machine->tables = calloc(budget->nr_tables, sizeof(struct kc2c_table *));
	if (machine->arena.base == MAP_FAILED || !machine->tables)
		err(1, "cannot make the tables");

	machine->summary = kc2c_summary_layout(&machine->arena, &budget->summary);
	machine->summary->far_budget = KC2C_LIVE_FAR_BUDGET;
	for (u32 i = 0; i < budget->nr_tables; i++)
		machine->tables[i] = kc2c_table_layout(&machine->arena, budget->table_entries,
						       LINE_SIZE, false);
	for (u32 cpu = 0; cpu < nr_cpus; cpu++)
		machine->summary->cpus[cpu].node = cpu * nr_nodes / nr_cpus;
}

static void machine_destroy(struct machine *machine)
{
	munmap(machine->arena.base, machine->budget.memory);
	free(machine->tables);
}

static struct kc2c_sample sample_of(u32 cpu, u64 line, u32 site, u64 data_src)
{
	const u64 phys = (line + 1) * LINE_SIZE + site % 8 * sizeof(u64);

	return (struct kc2c_sample){
		.addr = LINEAR_MAP + phys,
		.phys = phys,
		.ip = KERNEL_TEXT + (line % 1024 * 8 + site) * 16,
		.data_src = data_src,
		.pid = 1000 + cpu,
		.tid = 1000 + cpu,
		.cpu = cpu,
		.latency = 100,
		.comm = "worker",
	};
}

/*
 * A busy kernel. A tenth of the samples are HITM loads of 1,024 shared lines,
 * and a tenth are stores to those. Two fifths touch 4,096 lines of the CPU's
 * own, and two fifths any of @cold_lines.
 */
static struct kc2c_sample busy_sample(u32 cpu, u32 cold_lines)
{
	const u64 plain = next_random() % 2 ? LOAD_HIT(LFB) : SRC_STORE;
	const u32 dice = next_random() % 10;

	if (dice < 2)
		return sample_of(cpu, skewed(10), skewed(2), dice ? SRC_HITM : SRC_STORE);
	if (dice < 6)
		return sample_of(cpu, (cpu + 1) * 4096ULL + skewed(12), skewed(2), plain);
	return sample_of(cpu, (1ULL << 26) + next_random() % cold_lines, 0, plain);
}

/* Returns the time that it took. */
static double insert(struct kc2c_table *table, u32 nr_samples)
{
	const double start = cpu_ns();

	for (const struct kc2c_sample *sample = batch; sample < batch + nr_samples; sample++)
		kc2c_table_insert(table, &no_filter, sample, NULL);
	return cpu_ns() - start;
}

/* One table that is never emptied, fed HITM loads of @lines lines. */
static double insert_ns(u32 lines)
{
	enum {
		WARM_UP = 16,
		BATCHES = 512
	};
	struct machine machine;
	double ns = 0;

	machine_create(&machine, 2, 1);
	for (int i = -WARM_UP; i < BATCHES; i++) {
		for (int j = 0; j < BATCH; j++)
			batch[j] = sample_of(0, next_random() % lines, j % 4, SRC_HITM);
		ns = (i ? ns : 0) + insert(machine.tables[0], BATCH);
	}
	machine_destroy(&machine);
	return ns / BATCHES / BATCH;
}

struct cost {
	double insert_ns;
	double merge_ns;
	double megabytes;
	double dropped; /* per cent */
};

/* Runs @nr_cpus CPUs for @ms of their time at @rate samples a second each. */
static struct cost run(u32 nr_cpus, u32 nr_nodes, u32 rate, u32 ms, u32 cold_lines)
{
	u32 epoch_ms = KC2C_FIRST_EPOCH_MS, active = 0;
	struct machine machine;
	struct cost cost = {};
	double seen;

	machine_create(&machine, nr_cpus, nr_nodes);
	for (u32 now = 0; now < ms; active = !active) {
		const u32 nr_samples = min_t(u32, rate * epoch_ms / 1000, BATCH);
		u32 fullest = 0;
		double start;

		for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
			for (u32 i = 0; i < nr_samples; i++)
				batch[i] = busy_sample(cpu, cold_lines);
			cost.insert_ns += insert(machine.tables[2 * cpu + active], nr_samples);
		}

		start = cpu_ns();
		kc2c_summary_begin_epoch(machine.summary);
		for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
			struct kc2c_table *table = machine.tables[2 * cpu + active];

			fullest = max(fullest, kc2c_table_load(table));
			kc2c_summary_merge_contended(machine.summary, table);
		}
		for (u32 cpu = 0; cpu < nr_cpus; cpu++)
			kc2c_summary_merge(machine.summary, machine.tables[2 * cpu + active]);
		cost.merge_ns += cpu_ns() - start;
		now += epoch_ms;
		epoch_ms = kc2c_next_epoch_ms(&machine.budget, epoch_ms, fullest);
	}

	seen = (double)machine.summary->stats.seen;
	cost.insert_ns /= seen;
	cost.merge_ns /= seen;
	cost.dropped = 100 - 100 * (double)machine.summary->stats.kept / seen;
	cost.megabytes = (double)(machine.arena.used + machine.budget.owner_bytes) / 1e6;
	machine_destroy(&machine);
	return cost;
}

static void print_growth(const char *name, u32 ms, u32 cold_lines)
{
	const struct cost cost = run(8, 1, 2 * PERF_FREQ, ms, cold_lines);

	printf("%s_ns %.1f\n%s_mb %.1f\n", name, cost.insert_ns + cost.merge_ns, name,
	       cost.megabytes);
}

static void print_large_machine(const char *name, u32 freq)
{
	const u32 rate = 2 * freq; /* loads and stores */
	const struct cost cost = run(512, 8, rate, 4000000 / freq, 10000000);

	printf("%s_cpu %.2f\n", name, cost.merge_ns * 512 * rate / 1e9 * 100);
	printf("%s_mb %.1f\n%s_dropped %.2f\n", name, cost.megabytes, name, cost.dropped);
}

int main(void)
{
	printf("hot_ns %.1f\nevicting_ns %.1f\n", insert_ns(1), insert_ns(100000000));

	/* 8 CPUs take a million samples in 16 seconds. */
	print_growth("base", 16000, 1000000);
	print_growth("more_samples", 160000, 1000000);
	print_growth("more_lines", 16000, 10000000);

	print_large_machine("large", kc2c_default_freq(PERF_FREQ, 512));
	print_large_machine("large_4000", PERF_FREQ);
	return 0;
}
