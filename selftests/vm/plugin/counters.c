// SPDX-License-Identifier: GPL-2.0
/*
 * The counters, and the NMI that delivers their samples.
 *
 * The NMI arrives when the sampled block ends, so the handler finds the task,
 * the address space and the stack of the access. Nothing is counted while it
 * runs: a sample never causes another.
 */
#include <math.h>
#include <time.h>

#include "plugin.h"
#include "qemu.h"

#define NSEC_PER_SEC 1000000000ULL
#define FIRST_FREQ_PERIOD 64
#define MAX_FREQ_DIVISOR 64
#define FREQ_STEP 0.0015

/* Fewer than this in a tick say little about where its time went. */
#define MIN_BEATS 32

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/*
 * A geometric gap samples each event independently, with odds of one in the
 * period. No loop can fall in step with that, and a gap may be redrawn at any time.
 */
static uint64_t draw_gap(struct vcpu *cpu, struct sim_counter *counter)
{
	double uniform = (double)((vcpu_random(cpu) >> 11) + 1) * 0x1p-53;

	if (!counter->period)
		counter->period = counter->config.freq ? FIRST_FREQ_PERIOD : counter->config.period;
	if (counter->period == 1)
		return 1;
	return 1 + (uint64_t)fmin(log(uniform) / log1p(-1.0 / (double)counter->period), 0x1p62);
}

static void raise_nmi(struct vcpu *cpu)
{
	if (cpu->block_holds_nmi) {
		cpu->delivery = DELIVERY_WANTED;
		return;
	}
	cpu->delivery = DELIVERY_RAISED;
	cpu->regs->nmi = SIM_NMI_RAISED;
	qemu_raise_nmi(cpu->index);
}

static void take_sample(struct vcpu *cpu, unsigned int index, const struct sim_record *access)
{
	struct sim_cpu *regs = cpu->regs;
	struct sim_counter *counter = &regs->counters[index];
	struct sim_record *record;

	if (regs->nr_records == SIM_MAX_RECORDS) {
		regs->lost += device->counting;
		return;
	}
	counter->throttled = ++counter->tick_samples >= device->max_tick_samples || cpu->overloaded;

	record = &regs->records[regs->nr_records++];
	*record = *access;
	record->period = counter->period;
	record->counter = index;
	record->throttled = counter->throttled;

	if (device->counting) {
		regs->samples++;
		regs->throttles += counter->throttled;
		if (access->op == SIM_OP_LOAD && is_hitm(access)) {
			regs->sampled_hitm++;
			exact_count_sample(access);
		}
	}
	if (cpu->delivery == DELIVERY_NONE)
		raise_nmi(cpu);
}

static __attribute__((noinline)) void overflow(struct vcpu *cpu, unsigned int index,
					       const struct sim_record *access)
{
	struct sim_counter *counter = &cpu->regs->counters[index];

	if (!counter->left)
		counter->left = draw_gap(cpu, counter);
	if (!--counter->left)
		take_sample(cpu, index, access);
}

static inline bool selects(const struct sim_config *config, const struct sim_record *access)
{
	bool load = access->op == SIM_OP_LOAD;

	if (!(config->modes & ((int64_t)access->ip < 0 ? SIM_MODE_KERNEL : SIM_MODE_USER)))
		return false;

	switch (config->event) {
	case SIM_EVENT_LOADS:
		return load && access->latency > config->ldlat;
	case SIM_EVENT_STORES:
		return access->op == SIM_OP_STORE;
	case SIM_EVENT_LOCAL_HITM:
		return load && access->source == SIM_LOCAL_HITM;
	case SIM_EVENT_REMOTE_HITM:
		return load && access->source == SIM_REMOTE_HITM;
	case SIM_EVENT_OPS:
		/* A locked operation is one op, which IBS calls a load. */
		return load || !access->locked;
	}
	return false;
}

void counters_access(struct vcpu *cpu, const struct sim_record *access)
{
	struct sim_cpu *regs = cpu->regs;

	if (cpu->delivery == DELIVERY_RUNNING || regs->paused ||
	    (device->gated && !device->counting))
		return;

	if (regs->account != SIM_ACCOUNT_OTHER && device->exempt)
		return;

	for (uint32_t mask = regs->enabled; mask; mask &= mask - 1) {
		unsigned int index = __builtin_ctz(mask);
		struct sim_counter *counter = &regs->counters[index];

		if (counter->throttled || !selects(&counter->config, access))
			continue;
		counter->count++;
		if (counter->left > 1)
			counter->left--;
		else if (counter->config.period || counter->config.freq)
			overflow(cpu, index, access);
	}
}

/* Beside its accesses, each block is one op that does not touch memory. */
void counters_block(struct vcpu *cpu, uint64_t ip)
{
	if (cpu->delivery == DELIVERY_RAISED)
		cpu->delivery = DELIVERY_RUNNING;
	else if (cpu->delivery == DELIVERY_WANTED)
		raise_nmi(cpu);
	if (cpu->delivery == DELIVERY_RUNNING || cpu->regs->hidden)
		return;
	cpu->regs->blocks++;
	counters_access(cpu, &(struct sim_record){ .ip = ip, .op = SIM_OP_OTHER });
}

void counters_iret(struct vcpu *cpu)
{
	if (cpu->regs->nmi != SIM_NMI_HANDLED)
		return;
	cpu->regs->nmi = SIM_NMI_NONE;
	cpu->delivery = DELIVERY_NONE;
}

/* Once a tick, or sooner in a burst, move the period towards the one that gives freq. */
static void follow_freq(const struct vcpu *cpu, struct sim_counter *counter, uint64_t now)
{
	double events = (double)(counter->count - counter->window_count);
	double period = (double)counter->period;
	uint64_t elapsed = now - counter->window_start;
	double due = (double)elapsed * counter->config.freq / NSEC_PER_SEC / cpu->freq_divisor;

	if (!counter->period || (elapsed < device->tick_ns && events < period * (2 * due + 8)))
		return;
	if (counter->window_start && elapsed) {
		counter->period = (uint64_t)fmax(1, round((3 * period + events / due) / 4 - 0.25));
		counter->left = 0;
	}
	counter->window_start = now;
	counter->window_count = counter->count;
}

/*
 * A real kernel lowers its sample rate when NMIs take too much of a CPU, and
 * an emulated CPU is slow. So freq mode slows down until the steps up, taken in
 * NMIs, balance the steps down.
 */
static void limit_freq(struct vcpu *cpu)
{
	double share = device->nmi_percent / 100.0;

	if (cpu->delivery == DELIVERY_RUNNING)
		cpu->freq_divisor *= 1 + FREQ_STEP * (1 - share);
	else if (!cpu->regs->hidden)
		cpu->freq_divisor *= 1 - FREQ_STEP * share;
	if (cpu->freq_divisor < 1)
		cpu->freq_divisor = 1;
	if (cpu->freq_divisor > MAX_FREQ_DIVISOR)
		cpu->freq_divisor = MAX_FREQ_DIVISOR;
}

/*
 * A CPU that has spent nearly all of half a tick in NMIs is throttled for the
 * rest, so that even a fixed period of 1 leaves the guest alive.
 */
void counters_beat(struct vcpu *cpu)
{
	struct sim_counter *counters = cpu->regs->counters;
	uint64_t now = now_ns();
	uint64_t elapsed = now - cpu->tick_start;
	bool tick = elapsed >= device->tick_ns;

	limit_freq(cpu);
	if (tick) {
		cpu->tick_start = now;
		cpu->tick_beats = 0;
		cpu->tick_nmi_beats = 0;
	}
	cpu->tick_beats++;
	cpu->tick_nmi_beats += cpu->delivery == DELIVERY_RUNNING;
	cpu->overloaded = elapsed > device->tick_ns / 2 && cpu->tick_beats >= MIN_BEATS &&
			  cpu->tick_nmi_beats * 16 > cpu->tick_beats * 15;

	for (unsigned int i = 0; i < SIM_COUNTERS; i++) {
		if (tick) {
			counters[i].tick_samples = 0;
			counters[i].throttled = 0;
		}
		if (counters[i].config.freq && cpu->regs->enabled & 1U << i)
			follow_freq(cpu, &counters[i], now);
	}
}
