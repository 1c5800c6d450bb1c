// SPDX-License-Identifier: GPL-2.0
#include "soft/soft.h"

#include <time.h>

#include "soft/submit.h"
#include "soft/ticks.h"
#include "soft/visit.h"

/* A prime, to stay out of step with the scheduler's tick. */
#define DEFAULT_FREQ 307U
/* One thread reads them all, so a large machine gets fewer on each CPU. */
#define MAX_TICKS_A_SECOND 16000U
/* Faster than this, the rings would fill between two steps. */
#define MAX_FREQ 10000U

/*
 * A step waits this many times as long as the last one cost the busiest CPU.
 * On a very slow machine, an emulator say, the upper limit puts progress first.
 */
#define PATIENCE 70
#define MIN_STEP_MS 3
#define MAX_STEP_MS 16
#define IDLE_STEP_MS 16
#define MAX_STUDY_NS (10 * NSEC_PER_MSEC)

/* A line that went unvisited for longer is not assumed to have been the same all along. */
#define MAX_INTERVAL_NS (5 * NSEC_PER_SEC)
/* Lines that lack a second actor to watch take no step. */
#define MAX_TRIES 8
/* With fewer, even a line that takes a tenth of the time may not have been nominated. */
#define FEW_TICKS 50

#ifdef __x86_64__
#define IS_X86_64 true
#else
#define IS_X86_64 false
#endif

/* Stacks lie together. Far from them, their mark is left over in a page that was one. */
#define NEAR_STACKS (256ULL << 30)
#define KERNEL_IMAGE 0xffffffff80000000ULL

struct soft {
	struct survey survey;
	struct ticks ticks;
	struct visit visit;
	struct cpus online; /* at the start */
	u64 period_ns;
	u64 nr_ticks;
	u64 unread_ticks; /* in user code that could not be read */
	u32 visits;
	u32 refused_lines;
};

static u32 frequency(const struct record_options *options)
{
	struct cpus online = {};

	if (options->freq)
		return options->freq;
	cpus_online(&online);
	return min(DEFAULT_FREQ, MAX_TICKS_A_SECOND / (cpus_count(&online) ?: 1));
}

static void study_tick(struct soft *soft, const struct event *tick)
{
	const struct passage *passage = survey_passage(&soft->survey, tick);

	if (kc2c_is_kernel(tick->regs[RSP]) && tick->regs[RSP] < KERNEL_IMAGE)
		soft->survey.some_stack = tick->regs[RSP];
	soft->nr_ticks++;
	soft->unread_ticks += !passage && !kc2c_is_kernel(tick->ip);
	survey_nominate(&soft->survey, passage, tick, true);
}

/* Ticks that come faster than their code can be decoded are only counted. */
static void read_ticks(struct soft *soft, struct sink *sink)
{
	const u64 share_ns = MAX_STUDY_NS / soft->ticks.rings.len;
	struct survey *survey = &soft->survey;
	struct event tick;

	vec_for_each(ring, &soft->ticks.rings) {
		const u64 start = monotonic_ns();

		while (event_next(&ring->ring, &soft->ticks.attr, &tick, &survey->lost)) {
			if (!scope_covers(&survey->scope, &tick))
				continue;
			roster_saw(&survey->roster, &survey->scope, &tick);
			submit_tick(sink, &tick);
			if (monotonic_ns() - start < share_ns)
				study_tick(soft, &tick);
		}
	}
	if (survey->lost)
		sink->lost(sink, survey->lost);
	survey->lost = 0;
}

static double price(struct soft *soft, const struct candidate *line, u64 now)
{
	struct sightings *sightings = &soft->visit.sightings;
	const struct interval interval = {
		.ns = min(now - line->since, MAX_INTERVAL_NS),
		.stalled_ns = line->stalls * soft->period_ns,
		.trap_ns = soft->survey.trap_ns,
	};

	estimate_misses(sightings->hits.items, sightings->hits.len);
	return estimate_points(sightings->hits.items, sightings->hits.len, &interval);
}

static void end_visit(struct soft *soft, struct sink *sink)
{
	struct visit *visit = &soft->visit;
	const struct sightings *sightings = &visit->sightings;
	struct candidate *line = candidates_find(soft->survey.candidates, sightings->pid,
						 sightings->addr);
	const u64 now = monotonic_ns();

	submit_sightings(sink, sightings,
			 line && visit_is_contended(visit) ? price(soft, line, now) : 0);
	if (line) {
		vec_for_each(hit, &sightings->hits) {
			line->written |= hit->access.writes << hit->word;
			candidate_add_user(line, visit->posts.items[hit->post].watched.actor.id);
		}
		candidate_visited(line, visit->finding, now);
	}
	soft->refused_lines += visit->finding == FOUND_REFUSED;
	soft->visits += visit->finding != FOUND_REFUSED;
	visit->posts.len = 0;
}

/*
 * Kernel stacks are never watched. What lies on one is gone before a visit ends,
 * and the CPU itself writes there as it takes an interrupt: no place for a trap.
 */
static struct candidate *choose_line(struct survey *survey, u64 now)
{
	const struct memory kernel = { survey->kcore };
	struct candidate *line;

	while ((line = candidates_next(survey->candidates, now)) && !line->pid &&
	       line->addr - survey->some_stack + NEAR_STACKS < 2 * NEAR_STACKS &&
	       memory_is_kernel_stack(&kernel, line->addr))
		candidate_visited(line, FOUND_REFUSED, now);
	return line;
}

/* Goes on with the visit in hand, or the next. Returns whether anything is armed. */
static bool keep_watch(struct soft *soft, struct sink *sink)
{
	struct survey *survey = &soft->survey;

	for (u32 i = 0; i < MAX_TRIES; i++) {
		if (!soft->visit.posts.len) {
			const u64 now = monotonic_ns();
			struct candidate *line = choose_line(survey, now);

			roster_expire(&survey->roster, &survey->scope, now);
			if (!line)
				break;
			if (!visit_begin(&soft->visit, survey, line)) {
				candidate_visited(line, FOUND_ALONE, now);
				continue;
			}
		}
		if (visit_arm(&soft->visit))
			return true;
		end_visit(soft, sink);
	}
	return false;
}

static u64 own_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static int soft_step(void *state, struct sink *sink)
{
	struct soft *soft = state;
	const u64 start = own_time_ns();
	u64 cost_ns = 0;
	bool armed;

	if (soft->visit.posts.len) {
		visit_collect(&soft->visit, &soft->survey);
		cost_ns = soft->visit.traps * soft->survey.trap_ns;
	}
	read_ticks(soft, sink);
	armed = keep_watch(soft, sink);
	cost_ns += own_time_ns() - start;
	return clamp_t(u64, cost_ns * PATIENCE / NSEC_PER_MSEC, armed ? MIN_STEP_MS : IDLE_STEP_MS,
		       MAX_STEP_MS);
}

static void soft_free(struct soft *soft)
{
	ticks_close(&soft->ticks);
	visit_free(&soft->visit);
	survey_free(&soft->survey);
	free(soft);
}

static void note_scope(const struct survey *survey, struct profile *about)
{
	const struct scope *scope = &survey->scope;

	if (!scope->kernel && !scope->options->no_kernel)
		profile_note(
			about, NOTE_SOURCE,
			"Only user space was watched. Run as root with -a to see the kernel too.");
	if (scope->options->has_cpus && cpus_count(&scope->cpus) < 2)
		profile_note(
			about, NOTE_BLIND,
			"The software source must watch both sides of a fight: give -C two CPUs or more.");
	if (scope->kernel && !hazards_known(&survey->hazards))
		profile_note(
			about, NOTE_BLIND,
			"No kernel line was watched. To tell which are safe to watch takes %s.",
			survey->kcore ? "CONFIG_KALLSYMS_ALL, and kernel.kptr_restrict below 2" :
					KCORE_PATH);
}

static int soft_open(const struct feeder_target *target, struct profile *about, void **state)
{
	struct soft *soft = xcalloc(1, sizeof(*soft));
	int err;

	soft->period_ns = NSEC_PER_SEC / frequency(target->options);
	err = survey_init(&soft->survey, target) ?:
		      ticks_open(&soft->ticks, &soft->survey.scope, soft->period_ns);
	if (err) {
		soft_free(soft);
		return err;
	}
	cpus_online(&soft->online);
	note_scope(&soft->survey, about);
	*state = soft;
	return 0;
}

static void note_blindness(const struct soft *soft, struct profile *about)
{
	const struct roster *roster = &soft->survey.roster;
	struct cpus online;

	if (soft->nr_ticks < FEW_TICKS)
		profile_note(
			about, NOTE_BLIND,
			"The timer found the tasks running only %llu times, too few to nominate lines. Record for longer.",
			soft->nr_ticks);
	else if (soft->unread_ticks > soft->nr_ticks / 2)
		profile_note(
			about, NOTE_BLIND,
			"Most code could not be read: it was 32-bit, its process ended at once, or ptrace access was denied.");
	else if (candidates_overdue(soft->survey.candidates, soft->nr_ticks / 4))
		profile_note(
			about, NOTE_BLIND,
			"The recording ended before its hottest line could be watched. Record for longer.");
	if (!cpus_online(&online) && memcmp(&online, &soft->online, sizeof(online)) != 0)
		profile_note(
			about, NOTE_BLIND,
			"CPUs came or went during the recording, and only those that stayed online were watched.");
	if (roster->refusals)
		profile_note(about, roster->refusals > soft->visits ? NOTE_BLIND : NOTE_SOURCE,
			     "Watchpoints could not be set %u times: %s.", roster->refusals,
			     roster->refusal == ENOSPC ?
				     "a debugger or another profiler holds the debug registers" :
				     strerror(roster->refusal));
	if (soft->refused_lines)
		profile_note(
			about, soft->refused_lines > soft->visits ? NOTE_BLIND : NOTE_SOURCE,
			"The kernel refused to have %u nominated lines watched. It guards its entry code's data, and asks for CAP_SYS_ADMIN for the rest.",
			soft->refused_lines);
}

static void soft_close(void *state, struct sink *sink, struct profile *about)
{
	struct soft *soft = state;

	/* The visit in hand is dropped: half of a line's users would give a wrong verdict. */
	read_ticks(soft, sink);
	note_blindness(soft, about);
	soft_free(soft);
}

static const struct feeder soft_feeder = {
	.open = soft_open,
	.step = soft_step,
	.close = soft_close,
};

int soft_plan(const struct record_options *options, struct plan *plan)
{
	struct profile *about = &plan->about;
	char *events __free = xasprintf("cpu-clock at %u Hz, watchpoints", frequency(options));

	if (!IS_X86_64)
		return fail(ENODEV, "the software source runs only on x86-64");
	if (options->freq > MAX_FREQ)
		return fail(EINVAL, "the software source takes -F up to %u", MAX_FREQ);
	if (options->period)
		return fail(
			EINVAL,
			"the software source has a timer and counts no events: use -F in place of -c");

	plan->feeder = &soft_feeder;
	about->meta.source = profile_add_str(about, "software");
	about->meta.events = profile_add_str(about, events);
	return 0;
}
