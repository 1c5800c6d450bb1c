// SPDX-License-Identifier: GPL-2.0
/* Exact transfer counts by line: the truth that a profile is held against. */
#include <error.h>
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

/* Indexed by line, and allocated in chunks. Nothing is ever dropped or merged. */
#define NR_LINES (SIM_MAX_RAM >> SIM_LINE_SHIFT)
#define CHUNK_LINES 128
#define NR_CHUNKS (NR_LINES / CHUNK_LINES)

static struct sim_line *chunks[NR_CHUNKS];

static void count(__u32 *counter)
{
	__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

static struct sim_line *find_line(uint64_t phys)
{
	uint64_t line = phys >> SIM_LINE_SHIFT;
	struct sim_line **slot = &chunks[line / CHUNK_LINES];
	struct sim_line *chunk = __atomic_load_n(slot, __ATOMIC_ACQUIRE);

	if (!chunk) {
		struct sim_line *fresh = calloc(CHUNK_LINES, sizeof(*fresh));

		if (!fresh)
			error(EXIT_FAILURE, 0, "coherence: out of memory");
		if (__atomic_compare_exchange_n(slot, &chunk, fresh, false, __ATOMIC_ACQ_REL,
						__ATOMIC_ACQUIRE))
			chunk = fresh;
		else
			free(fresh);
	}
	return &chunk[line % CHUNK_LINES];
}

void exact_count_transfer(const struct sim_record *access)
{
	struct sim_line *line = find_line(access->phys);

	line->phys = access->phys >> SIM_LINE_SHIFT << SIM_LINE_SHIFT;
	line->virt = access->virt >> SIM_LINE_SHIFT << SIM_LINE_SHIFT;
	count(&line->transfers);
	if (access->op == SIM_OP_LOAD)
		count(access->source == SIM_LOCAL_HITM ? &line->local_hitm : &line->remote_hitm);
}

void exact_count_sample(const struct sim_record *access)
{
	count(&find_line(access->phys)->sampled_hitm);
}

/* Chunks are kept, since another CPU may be about to count in one. */
void exact_clear(void)
{
	for (size_t i = 0; i < NR_CHUNKS; i++)
		if (chunks[i])
			memset(chunks[i], 0, CHUNK_LINES * sizeof(*chunks[i]));

	for (struct sim_cpu *cpu = device->cpus; cpu < device->cpus + SIM_MAX_CPUS; cpu++) {
		memset(cpu->costs, 0, sizeof(cpu->costs));
		cpu->samples = 0;
		cpu->sampled_hitm = 0;
		cpu->lost = 0;
		cpu->throttles = 0;
	}
}

static int hottest_first(const void *left, const void *right)
{
	const struct sim_line *a = left, *b = right;

	if (a->transfers != b->transfers)
		return a->transfers < b->transfers ? 1 : -1;
	return (a->phys > b->phys) - (a->phys < b->phys);
}

static size_t keep_hottest(struct sim_line *lines, size_t nr)
{
	qsort(lines, nr, sizeof(*lines), hottest_first);
	return nr < SIM_MAX_LINES ? nr : SIM_MAX_LINES;
}

void exact_list(void)
{
	static struct sim_line found[2 * SIM_MAX_LINES];
	struct sim_line total = {};
	size_t nr = 0;

	for (size_t i = 0; i < NR_CHUNKS; i++) {
		for (size_t j = 0; chunks[i] && j < CHUNK_LINES; j++) {
			const struct sim_line *line = &chunks[i][j];

			if (!line->transfers)
				continue;
			total.transfers += line->transfers;
			total.local_hitm += line->local_hitm;
			total.remote_hitm += line->remote_hitm;
			found[nr++] = *line;
			if (nr == sizeof(found) / sizeof(*found))
				nr = keep_hottest(found, nr);
		}
	}
	device->nr_lines = keep_hottest(found, nr);
	device->total = total;
	memcpy(device->lines, found, device->nr_lines * sizeof(*found));
}
