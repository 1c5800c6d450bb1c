// SPDX-License-Identifier: GPL-2.0
#include "record/setup.h"

#include "pmu/pmu.h"
#include "record/about.h"
#include "record/module.h"
#include "soft/soft.h"

static void plan_free(struct plan *plan)
{
	vec_free(&plan->events);
	profile_free(&plan->about);
	*plan = (struct plan){};
}

void setup_free(struct setup *setup)
{
	link_close(setup->link);
	plan_free(&setup->plan);
	free(setup->fallback);
}

int refuse_second_recording(const struct link_status *status)
{
	if (status->flags & KC2C_F_OWNED && !(status->flags & KC2C_F_KEEP))
		return fail(
			EEXIST,
			"a recording is already running, for process %d: wait for it, or interrupt it",
			status->owner);
	if (status->state == KC2C_STATE_STOPPED)
		return fail(EEXIST,
			    "a stopped recording has not been saved yet: save it with kc2c stop");
	return fail(EEXIST, "a recording is already running: end it with kc2c stop");
}

/* Asking for the status also shows whether we may use the module. */
static int connect_module(struct setup *setup)
{
	const int err = link_open(&setup->link) ?: link_status(setup->link, &setup->status);

	if (err) {
		link_close(setup->link);
		setup->link = NULL;
	}
	return err;
}

/* @no_pmu and @no_module say what is missing; both are NULL after "-e software". */
static int choose_software(struct setup *setup, const struct record_options *options,
			   const char *no_pmu, const char *no_module)
{
	char *why __free = NULL;
	int err;

	if (no_pmu || no_module)
		why = xasprintf("%s%s%s", no_pmu ?: "", no_pmu && no_module ? "; and " : "",
				no_module ?: "");

	plan_free(&setup->plan);
	profile_init(&setup->plan.about);
	err = soft_plan(options, &setup->plan);
	if (err)
		return why ? fail(-err, "%s; %s", why, failure()) : err;
	if (why)
		setup->fallback = xasprintf("using the software source, as %s", why);
	return 0;
}

int setup_choose(struct setup *setup, const struct record_options *options, bool needs_module)
{
	char *no_module __free = NULL;
	char *no_pmu __free = NULL;
	int pmu_err, err;

	profile_init(&setup->plan.about);
	pmu_err = pmu_plan(options, &setup->plan);
	if (pmu_err && pmu_err != -ENODEV)
		return pmu_err;
	if (pmu_err && !options->events.len)
		no_pmu = xstrdup(failure());

	/* Only the module can open kernel counters, and one that was named has no stand-in. */
	err = module_load() ?: connect_module(setup);
	if (err && (needs_module || (options->events.len && !pmu_err && !setup->plan.feeder)))
		return err;
	if (err)
		no_module = xstrdup(failure());
	else if (setup->status.state != KC2C_STATE_IDLE)
		return refuse_second_recording(&setup->status);

	if (pmu_err || (no_module && !setup->plan.feeder))
		return choose_software(setup, options, no_pmu, no_module);
	if (no_module)
		setup->fallback = xasprintf("kernel objects will go unnamed, as %s", no_module);
	return 0;
}

int setup_attach(struct setup *setup)
{
	const int err = module_is_loaded() ? connect_module(setup) : 0;

	profile_init(&setup->plan.about);
	if (err)
		return err;
	if (setup->status.state == KC2C_STATE_IDLE)
		return fail(ENOENT, "nothing is being recorded: begin with kc2c start");
	about_unpack(setup->status.context, setup->status.context_len, &setup->plan.about);
	return 0;
}
