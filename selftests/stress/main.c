// SPDX-License-Identifier: GPL-2.0
/*
 * usage: stress [--full | --races] [SCENARIO...]
 *
 * Tries to make the module crash, hang or leak, in a guest. The kernel's own
 * checks are the main judge: any warning fails the guest.
 */
#include <sys/wait.h>

#include <kselftest.h>

#include "record/offsets.h"
#include "stress.h"
#include "util/base.h"

enum form {
	SHORT,
	RACES,
	FULL,
	NR_FORMS
};

struct scenario {
	const char *name;
	void (*run)(u32 count);
	u32 counts[NR_FORMS]; /* 0 leaves it out */
};

static const struct scenario scenarios[] = {
	{ "start_and_stop", start_and_stop, { 12, 100, 1000 } },
	{ "load_and_unload", load_and_unload, { 4, 12, 200 } },
	{ "unload_under_clients", unload_under_clients, { 1, 5, 20 } },
	{ "many_clients", many_clients, { 10, 100, 200 } },
	{ "killed_clients", killed_clients, { 1, 2, 10 } },
	{ "killed_controller", killed_controller, { 1, 3, 12 } },
	{ "cpu_hotplug", cpu_hotplug, { 1, 4, 10 } },
	{ "objects_destroyed", objects_destroyed, { 2, 10, 40 } },
	{ "failed_allocations", failed_allocations, { 0, 0, 1 } },
	{ "wild_addresses", wild_addresses, { 300, 1000, 10000 } },
	{ "wrong_offsets", wrong_offsets, { 8, 0, 200 } },
	{ "malformed_messages", malformed_messages, { 100, 100, 3000 } },
	{ "unprivileged", unprivileged, { 10, 0, 100 } },
	{ "lockdown", lockdown, { 1, 0, 0 } },
};

struct kc2c_offsets offsets;

static bool is_chosen(const struct scenario *scenario, enum form form, char **names)
{
	for (char **name = names; *name; name++)
		if (!strcmp(*name, scenario->name))
			return true;
	return !*names && scenario->counts[form];
}

static bool passes(const struct scenario *scenario, enum form form)
{
	const u64 began = monotonic_ns();
	int status;

	fflush(stdout);
	if (!fork()) {
		scenario->run(scenario->counts[form] ?: 1);
		exit(0);
	}
	wait(&status);
	/* Whatever a failure left running goes with the module. */
	if (status)
		unload("kc2c");
	tell("%.1f s", (double)(monotonic_ns() - began) / NSEC_PER_SEC);
	return !status;
}

int main(int argc, char **argv)
{
	enum form form = SHORT;
	char **names = argv + 1;
	u32 chosen = 0;

	if (*names && !strcmp(*names, "--full"))
		form = FULL;
	else if (*names && !strcmp(*names, "--races"))
		form = RACES;
	names += form != SHORT;

	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++)
		chosen += is_chosen(&scenarios[i], form, names);
	if (!chosen || !getenv("KC2C_MODULE"))
		errx(2, "usage, in a guest: stress [--full | --races] [SCENARIO...]");
	/* The kernel with KCSAN has no BTF. */
	if (offsets_read(&offsets) && form != RACES)
		errx(1, "%s", failure());

	setlinebuf(stdout);
	ksft_print_header();
	ksft_set_plan(chosen);
	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++)
		if (is_chosen(&scenarios[i], form, names))
			ksft_test_result(passes(&scenarios[i], form), "%s\n", scenarios[i].name);
	ksft_finished();
}
