// SPDX-License-Identifier: GPL-2.0
#include "doctor/trial.h"

#include "analysis/finding.h"
#include "doctor/plant.h"
#include "record/session.h"

#define SUBJECT "self-test"

/* The recording ends as soon as it has enough for a verdict. */
#define ENOUGH_SAMPLES 100
#define TIME_LIMIT_NS (5 * NSEC_PER_SEC)
#define POLL_MS 50

static int record_until_enough(struct session *session)
{
	const u64 deadline = monotonic_ns() + TIME_LIMIT_NS;
	struct session_status status = {};
	int err = session_start(session);

	while (!err && status.stats.contended < ENOUGH_SAMPLES && monotonic_ns() < deadline)
		err = session_poll(session, NULL, 0, POLL_MS) ?: session_status(session, &status);
	return err ?: session_stop(session);
}

static int record_plant(const struct plant *plant, struct profile *profile)
{
	const struct naming_options naming = { .no_source = true };
	struct record_options options = {};
	struct session *session = NULL;
	int err;

	*vec_push(&options.pids) = plant->pid;
	err = session_create(&options, 0, 0, &session) ?: record_until_enough(session);
	err = err ?: session_profile(session, &naming, profile);
	err = err ?: session_release(session);
	session_destroy(session);
	record_options_free(&options);
	return err;
}

/* Of the planted line: what a report would say. */
static u64 find_plant(const struct plant *plant, const struct profile *profile,
		      enum verdict *verdict)
{
	struct analysis analysis;
	u64 contended = 0;

	analysis_init(&analysis, profile, NULL);
	for (u32 rank = 0; rank < analysis.lines.len && !contended; rank++) {
		struct finding finding;

		finding_of_line(&finding, &analysis, rank);
		if (finding.virt - plant->addr < analysis.line_size) {
			contended = finding.counts.contended;
			*verdict = finding.judgement.verdict;
		}
		finding_free(&finding);
	}
	analysis_free(&analysis);
	return contended;
}

static void explain_miss(struct checkup *checkup, const struct profile *profile)
{
	vec_for_each(cpu, &profile->cpus) {
		if (cpu->flags & KC2C_CPU_STARVED) {
			checkup_add(checkup, "", HEALTH_LACK,
				    "CPU %u had no free counter: stop other profilers, and set "
				    "kernel.nmi_watchdog to 0",
				    vec_index(&profile->cpus, cpu));
			break;
		}
	}
	vec_for_each(note, &profile->notes)
		if (note->kind == NOTE_BLIND)
			checkup_add(checkup, "", HEALTH_LACK, "%s",
				    profile_str(profile, note->text));
}

static bool judge(struct checkup *checkup, const struct plant *plant, const struct profile *profile)
{
	const u32 flags = profile->meta.flags;
	enum verdict verdict = VERDICT_UNKNOWN;
	const u64 contended = find_plant(plant, profile, &verdict);
	const char *how = !(flags & PROFILE_MEASURED) ? "inferred" :
			  flags & PROFILE_SIMULATED   ? "simulated" :
							"measured";
	const bool seen = verdict == VERDICT_FALSE;

	checkup_add(checkup, SUBJECT, seen ? HEALTH_OK : HEALTH_LACK,
		    "%s the false sharing planted on CPUs %u and %u (source %s, %s): %llu of %llu "
		    "samples show contention on its line, verdict \"%s\"%s",
		    seen ? "saw" : "did not see", plant->cpus[0], plant->cpus[1],
		    profile_str(profile, profile->meta.source), how, contended, profile->stats.kept,
		    verdict_names[verdict],
		    seen ? "" : ". Try again on an idle machine; until then trust no clean report");
	if (!seen)
		explain_miss(checkup, profile);
	return seen;
}

bool check_planted_sharing(struct checkup *checkup)
{
	struct profile profile __cleanup(profile_free);
	struct plant plant;
	int err;

	profile_init(&profile);
	err = plant_start(&plant);
	if (!err) {
		err = record_plant(&plant, &profile);
		plant_stop(&plant);
	}
	if (!err)
		return judge(checkup, &plant, &profile);
	checkup_add(checkup, SUBJECT, HEALTH_LACK, "could not run: %s", failure());
	return false;
}
