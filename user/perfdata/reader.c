// SPDX-License-Identifier: GPL-2.0
#include "perfdata/reader.h"

#include "pmu/intel.h"

/* For a file that has lost its features. */
#define ASSUMED_NR_CPUS 1024

static void add_cpu(struct reader *reader, u32 cpu)
{
	if (cpu >= reader->nr_cpus)
		return;
	cpus_add(&reader->known_cpus, cpu);
	local_set_cpu(reader->local, cpu, reader->setting.machine.nodes[cpu]);
}

/* In a pipe, the features and the events are records too: they end with the first sample. */
static void begin_samples(struct reader *reader)
{
	struct setting *setting = &reader->setting;
	const struct machine *machine = &setting->machine;

	reader->nr_cpus = machine->nr_cpus ?: ASSUMED_NR_CPUS;
	reader->local = local_create(reader->nr_cpus, setting_line_size(setting), NULL);
	reader->sink = local_sink(reader->local);
	cpus_for_each(cpu, &machine->online)
		add_cpu(reader, cpu);

	vec_for_each(event, &setting->events.list)
		if (machine->vendor == VENDOR_INTEL && event->attr.precise_ip &&
		    event->attr.sample_type & PERF_SAMPLE_ADDR)
			event->implied_source = intel_implied_source(machine->family,
								     machine->model,
								     setting_pmu(setting, event),
								     event->attr.config);
}

static void add_sample(struct reader *reader, struct kc2c_sample *sample, const u64 *frames)
{
	/* The kernel gives -1 for a task that has all but gone. */
	if ((s32)sample->pid < 0 || (s32)sample->tid < 0) {
		sample->pid = max_t(s32, sample->pid, 0);
		sample->tid = sample->pid;
	}
	if (sample->cpu >= reader->nr_cpus)
		sample->cpu = UNKNOWN_CPU;
	else if (unlikely(!cpus_has(&reader->known_cpus, sample->cpu)))
		add_cpu(reader, sample->cpu);
	maps_keep(reader->setting.maps, sample->pid);
	reader->sink->add(reader->sink, sample, frames);
}

static void add_aux_sample(struct sink *sink, const struct kc2c_sample *decoded, const u64 *frames)
{
	struct reader *reader = container_of(sink, struct reader, aux_sink);
	struct kc2c_sample sample = *decoded;

	if (unlikely(!reader->local))
		begin_samples(reader);
	sample.pid = sample.pid ?: threads_pid(&reader->threads, sample.tid);
	add_sample(reader, &sample, frames);
}

static void add_time(struct reader *reader, u64 time)
{
	if (!time)
		return;
	reader->first_time = min(reader->first_time ?: time, time);
	reader->last_time = max(reader->last_time, time);
}

static void read_sample(struct reader *reader, const struct record *record)
{
	struct parsed_sample parsed;
	struct event *event;

	if (unlikely(!reader->local))
		begin_samples(reader);
	event = parse_sample(&reader->setting.events, record->body, &parsed);
	if (unlikely(!event)) {
		reader->malformed++;
		reader->sink->lost(reader->sink, 1);
		return;
	}
	/* Their addresses would get the names of the host's. */
	if (unlikely(record_is_from_guest(record))) {
		reader->from_guests++;
		parsed.sample.data_src = 0;
	}
	event->nr_samples++;
	add_time(reader, parsed.time);
	add_sample(reader, &parsed.sample, parsed.frames);
}

static void read_task_record(struct reader *reader, const struct record *record)
{
	const u64 time = parse_origin(&reader->setting.events, record).time;

	memcpy(reader->copy, record->body.at - sizeof(record->header), record->header.size);
	maps_add_record(reader->setting.maps, (void *)reader->copy, time);
	threads_add_record(&reader->threads, record, time);
}

static int read_attr(struct reader *reader, struct cursor body, const char *name)
{
	struct cursor peek = body;
	struct cursor attr;

	take_u32(&peek); /* its type, before its size */
	attr = take_cursor(&body, take_u32(&peek) ?: PERF_ATTR_SIZE_VER0);
	return events_add(&reader->setting.events, attr, body, name);
}

static void read_id_index(struct reader *reader, struct cursor body)
{
	struct {
		u64 id, buffer, cpu, tid;
	} entry;

	for (u64 nr = take_u64(&body); nr && body.left >= sizeof(entry); nr--) {
		take_bytes(&body, &entry, sizeof(entry));
		if (entry.cpu >= KC2C_MAX_CPUS)
			continue;
		events_set_cpu(&reader->setting.events, entry.id, entry.cpu);
		cpus_add(&reader->recorded_cpus, entry.cpu);
	}
}

static void skip_trailing(struct stream *stream, u64 size)
{
	struct cursor piece;

	while (stream_next_trailing(stream, &size, &piece))
		continue;
}

static void read_feature(struct reader *reader, struct cursor body)
{
	const u64 feature = take_u64(&body);

	setting_add_feature(&reader->setting, feature, body);
}

static int read_other(struct reader *reader, struct record *record, struct stream *stream,
		      const char *name)
{
	switch (record->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		read_task_record(reader, record);
		break;
	case PERF_RECORD_LOST:
		take_u64(&record->body); /* an id */
		reader->lost_records += take_u64(&record->body);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		reader->lost_samples += take_u64(&record->body);
		break;
	case PERF_RECORD_THROTTLE:
		reader->throttled++;
		break;
	case RECORD_ATTR:
		return read_attr(reader, record->body, name);
	case RECORD_TRACING_DATA:
		skip_trailing(stream, take_u32(&record->body));
		break;
	case RECORD_BUILD_ID:
		setting_add_build_id(&reader->setting, record);
		break;
	case RECORD_ID_INDEX:
		read_id_index(reader, record->body);
		break;
	case RECORD_FEATURE:
		read_feature(reader, record->body);
		break;
	default:
		auxtrace_add_record(&reader->aux, record, stream);
	}
	return 0;
}

int reader_read(struct reader *reader, FILE *file, const char *name, u64 size)
{
	struct stream *stream = stream_create(file, size);
	enum stream_end end;
	struct record record;
	int err = 0;

	while (!err && stream_next(stream, &record))
		if (likely(record.header.type == PERF_RECORD_SAMPLE))
			read_sample(reader, &record);
		else
			err = read_other(reader, &record, stream, name);
	end = stream_destroy(stream);
	if (end == STREAM_UNREADABLE)
		return fail_errno("cannot read %s", name);
	reader->end = max(reader->end, end);

	auxtrace_end(&reader->aux);
	vec_for_each(trace, &reader->aux.traces) {
		add_time(reader, trace->first_time);
		add_time(reader, trace->last_time);
	}
	return err;
}

struct reader *reader_create(void)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));

	setting_init(&reader->setting);
	reader->aux_sink.add = add_aux_sample;
	reader->aux.setting = &reader->setting;
	reader->aux.sink = &reader->aux_sink;
	return reader;
}

void reader_destroy(struct reader *reader)
{
	if (reader->local)
		local_destroy(reader->local);
	auxtrace_free(&reader->aux);
	threads_free(&reader->threads);
	setting_free(&reader->setting);
	free(reader);
}
