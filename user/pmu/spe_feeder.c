// SPDX-License-Identifier: GPL-2.0
/*
 * SPE writes to an AUX buffer, which only user space can map, and calls no
 * overflow handler. So the controller reads and decodes its records.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pmu/catalog.h"
#include "pmu/open.h"
#include "pmu/pmu.h"
#include "pmu/ring.h"
#include "pmu/tasks.h"
#include "spe/trace.h"

#define STEP_MS 100
#define RING_SIZE (256 << 10)
/* With records of 64 bytes, enough for 160,000 a second. */
#define AUX_SIZE (1 << 20)

struct spe_cpu {
	int fd;
	struct ring ring;
	u8 *aux;
	struct spe_trace trace;
};

struct spe_state {
	VEC(struct spe_cpu) cpus;
	struct spe_clock clock;
	struct tasks tasks;
	struct sink naming; /* adds the task to a sample, on its way to @sink */
	struct sink *sink;
	bool has_gaps;
};

/* Ends each record, as SAMPLE_ID_TYPE asks. */
#define SAMPLE_ID_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
struct sample_id {
	u32 pid;
	u32 tid;
	u64 time;
};

struct aux_record {
	struct perf_event_header header;
	u64 offset;
	u64 size;
	u64 flags;
};

static void add_named(struct sink *sink, const struct kc2c_sample *decoded, const u64 *frames)
{
	struct spe_state *state = container_of(sink, struct spe_state, naming);
	struct kc2c_sample sample = *decoded;

	tasks_name_sample(&state->tasks, &sample);
	state->sink->add(state->sink, &sample, frames);
}

static void read_aux(struct spe_cpu *cpu, u64 until)
{
	struct perf_event_mmap_page *page = cpu->ring.page;

	for (u64 tail = page->aux_tail; tail < until;) {
		const size_t len = min_t(u64, until - tail, AUX_SIZE - tail % AUX_SIZE);

		spe_trace_feed(&cpu->trace, cpu->aux + tail % AUX_SIZE, len);
		tail += len;
		__atomic_store_n(&page->aux_tail, tail, __ATOMIC_RELEASE);
	}
	spe_trace_break(&cpu->trace);
}

static void read_record(struct spe_state *state, struct spe_cpu *cpu,
			const struct perf_event_header *record)
{
	const struct sample_id *id = (void *)record + record->size - sizeof(*id);
	const struct aux_record *aux = (void *)record;

	switch (record->type) {
	case PERF_RECORD_AUX:
		state->has_gaps |= aux->flags & PERF_AUX_FLAG_TRUNCATED;
		read_aux(cpu, aux->offset + aux->size);
		break;
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
			spe_trace_switch(&cpu->trace,
					 (struct spe_task){ id->time, id->pid, id->tid });
		break;
	case PERF_RECORD_LOST:
		/* Who ran after the last known switch is unknown. */
		spe_trace_switch(&cpu->trace, (struct spe_task){});
		break;
	}
}

static void drain(struct spe_state *state, struct spe_cpu *cpu)
{
	const u64 head = __atomic_load_n(&cpu->ring.page->aux_head, __ATOMIC_ACQUIRE);
	const struct perf_event_header *record;

	while ((record = ring_next(&cpu->ring)))
		read_record(state, cpu, record);
	/* The record that announced these bytes may have been lost. */
	read_aux(cpu, head);
}

static void read_clock(struct spe_clock *clock, const struct perf_event_mmap_page *page)
{
	if (page->cap_user_time_zero)
		*clock = (struct spe_clock){ page->time_shift, page->time_mult, page->time_zero,
					     page->time_cycles,
					     page->cap_user_time_short ? page->time_mask : 0 };
}

/*
 * The driver gives up its bytes only when the buffer is half full or the event
 * stops. Stopping it keeps them fresh, for the module to name the objects that
 * they touch; and enabling it restarts an event that a full buffer had stopped.
 */
static void collect(struct spe_state *state, struct sink *sink, bool go_on)
{
	state->sink = sink;
	vec_for_each(cpu, &state->cpus) {
		ioctl(cpu->fd, PERF_EVENT_IOC_DISABLE, 0);
		if (go_on)
			ioctl(cpu->fd, PERF_EVENT_IOC_ENABLE, 0);
		read_clock(&state->clock, cpu->ring.page);
		drain(state, cpu);
	}
	/* Tasks change their names, and ids are used again. */
	tasks_forget(&state->tasks);
}

static void free_state(struct spe_state *state)
{
	vec_for_each(cpu, &state->cpus) {
		if (cpu->aux)
			munmap(cpu->aux, AUX_SIZE);
		ring_unmap(&cpu->ring);
		close_fd(&cpu->fd);
		spe_trace_free(&cpu->trace);
	}
	vec_free(&state->cpus);
	free(state);
}

static int map_buffers(struct spe_cpu *cpu)
{
	void *aux;

	if (ring_map(&cpu->ring, cpu->fd, RING_SIZE))
		return -1;
	cpu->ring.page->aux_offset = cpu->ring.size;
	cpu->ring.page->aux_size = AUX_SIZE;
	/* Writable, or the driver would overwrite what has not been read. */
	aux = mmap(NULL, AUX_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, cpu->fd, cpu->ring.size);
	if (aux == MAP_FAILED)
		return -1;
	cpu->aux = aux;
	return 0;
}

static int open_event(struct spe_state *state, const struct machine *machine,
		      const struct plan_event *event, const struct feeder_target *target,
		      int cgroup)
{
	const pid_t pid = cgroup >= 0 ? cgroup : target->command ?: -1;
	struct perf_event_attr attr = {
		.type = event->type,
		.config = event->config,
		.config1 = event->config1,
		.config2 = event->config2,
		.sample_period = event->period,
		.sample_type = SAMPLE_ID_TYPE,
		.sample_id_all = 1,
		.context_switch = 1,
		.disabled = 1,
		.inherit = cgroup < 0 && target->command,
		.exclude_kernel = target->options->no_kernel,
		.exclude_user = target->options->no_user,
	};
	struct cpus cpus = event->cpus;

	cpus_and(&cpus, &machine->online);
	cpus_for_each(number, &cpus) {
		struct spe_cpu *cpu = vec_push(&state->cpus);

		cpu->trace = (struct spe_trace){ &state->naming,
						 spe_find_core(machine_midr(machine, number)),
						 &state->clock, number };
		cpu->fd = event_open(&attr, pid, number, cgroup >= 0 ? PERF_FLAG_PID_CGROUP : 0);
		if (cpu->fd < 0 && (errno == EACCES || errno == EPERM))
			return fail(EPERM, "SPE needs privilege; run as root, or use -e software");
		if (cpu->fd < 0 && errno == EBUSY)
			return fail(EBUSY, "SPE is in use on CPU %u; stop the other profiler",
				    number);
		if (cpu->fd < 0 || map_buffers(cpu) || ioctl(cpu->fd, PERF_EVENT_IOC_ENABLE, 0))
			return fail_errno("cannot start SPE on CPU %u", number);
	}
	return 0;
}

static int open_events(struct spe_state *state, const struct feeder_target *target)
{
	const char *path = target->options->cgroup;
	const int cgroup __close = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	struct machine machine;
	struct plan plan = {};
	int err;

	if (path && cgroup < 0)
		return fail_errno("cannot open %s", path);
	profile_init(&plan.about);
	err = machine_read("", &machine) ?: pmu_plan_for(&machine, target->options, &plan);
	vec_for_each(event, &plan.events)
		err = err ?: open_event(state, &machine, event, target, cgroup);
	vec_free(&plan.events);
	profile_free(&plan.about);
	return err;
}

static int spe_open(const struct feeder_target *target, struct profile *about, void **result)
{
	struct spe_state *state = xcalloc(1, sizeof(*state));
	int err;

	state->naming.add = add_named;
	err = open_events(state, target);
	if (err)
		free_state(state);
	else
		*result = state;
	return err;
}

static int spe_step(void *state, struct sink *sink)
{
	collect(state, sink, true);
	return STEP_MS;
}

static void spe_close(void *opaque, struct sink *sink, struct profile *about)
{
	struct spe_state *state = opaque;

	collect(state, sink, false);
	vec_for_each(cpu, &state->cpus)
		spe_trace_explain(&cpu->trace, about);
	if (state->has_gaps)
		profile_note(about, NOTE_BLIND,
			     "SPE filled its buffer at times, and paused; a longer period (-c) "
			     "avoids that.");
	free_state(state);
}

const struct feeder spe_feeder = {
	.open = spe_open,
	.step = spe_step,
	.close = spe_close,
};
