// SPDX-License-Identifier: GPL-2.0
#include "soft/submit.h"

#include "pmu/tasks.h"

void submit_tick(struct sink *sink, const struct event *tick)
{
	const struct kc2c_sample sample = {
		.ip = tick->ip,
		.data_src = PERF_MEM_S(OP, NA),
		.pid = tick->pid,
		.tid = tick->tid,
		.cpu = tick->cpu,
	};

	sink->add(sink, &sample, NULL);
}

/* A sample is a load or a store, so one that does both counts as what does the harm. */
static struct kc2c_sample sample_of(const struct hit *hit)
{
	const struct access *access = &hit->access;

	return (struct kc2c_sample){
		.addr = access->addr,
		.phys = hit->phys ? hit->phys + access->addr % LINE_SIZE : 0,
		.ip = access->ip,
		.data_src = (access->writes ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD)) |
			    (access->locked ? PERF_MEM_S(LOCK, LOCKED) : 0),
		.pid = hit->pid,
		.tid = hit->tid,
		.cpu = hit->cpu,
		.size = access->size,
		.nr_frames = hit->nr_frames,
	};
}

/* A wrong offset would give a wrong field and verdict. */
static bool is_reportable(const struct hit *hit)
{
	return hit->access.placed || !hit->access.size;
}

/* Each process that maps a line nominates it at its own address, and claims its own part. */
static double claim_of(const struct sightings *sightings, const struct hit *hit)
{
	return is_reportable(hit) && (!sightings->pid || hit->pid == sightings->pid) ? hit->misses :
										       0;
}

void submit_sightings(struct sink *sink, const struct sightings *sightings, double points)
{
	struct tasks tasks = {};
	/* Starting anywhere within a point rounds the small shares fairly. */
	double claims = 0, owed = drand48();

	vec_for_each(hit, &sightings->hits)
		claims += claim_of(sightings, hit);

	vec_for_each(hit, &sightings->hits) {
		const u64 *frames = hit->nr_frames ? sightings->frames.items + hit->first_frame :
						     NULL;
		struct kc2c_sample sample = sample_of(hit);

		if (!is_reportable(hit))
			continue;
		tasks_name_sample(&tasks, &sample);
		sink->add(sink, &sample, frames);
		sample.flags = KC2C_SAMPLE_INFERRED;
		owed += claims ? points * claim_of(sightings, hit) / claims : 0;
		for (u64 n = owed; n; n--, owed--)
			sink->add(sink, &sample, frames);
	}
	tasks_forget(&tasks);
}
