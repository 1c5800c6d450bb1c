// SPDX-License-Identifier: GPL-2.0
#include "lib/fixture.h"

#include <err.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/run.h"

#define FIXTURE_PATH "/proc/fixture"

void must_run(const char *command)
{
	const struct result result = run("%s", command);

	if (result.status)
		errx(1, "%s: %s", command, result.err);
}

int fixture_open(void)
{
	int fixture;

	if (access(FIXTURE_PATH, F_OK))
		must_run("insmod $KC2C_MODULES/selftests/fixture/fixture.ko");
	fixture = open(FIXTURE_PATH, O_RDWR | O_CLOEXEC);
	if (fixture < 0)
		err(1, FIXTURE_PATH);
	return fixture;
}

void fixture_command(int fixture, const char *fmt, ...)
{
	char command[64];
	va_list args;

	va_start(args, fmt);
	vsnprintf(command, sizeof(command), fmt, args);
	va_end(args);
	if (write(fixture, command, strlen(command)) < 0)
		err(1, "fixture: %s", command);
}

struct planted fixture_plant(int fixture, const char *name)
{
	struct planted plant = {};
	char text[4096], *rest;
	ssize_t len = pread(fixture, text, sizeof(text) - 1, 0);

	text[max_t(ssize_t, len, 0)] = '\0';
	for (char *row = strtok_r(text, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
		if (strcmp(strsep(&row, " "), name) || !row)
			continue;
		plant.start = strtoull(row, &row, 16);
		plant.size = strtoull(row, &row, 10);
		plant.addr = strtoull(row, &row, 16);
		plant.phys = strtoull(row, &row, 16);
	}
	if (!plant.addr)
		errx(1, "the fixture has no plant '%s'", name);
	return plant;
}

static void simulate(const char *command)
{
	const int control = open("/proc/simpmu/control", O_WRONLY);

	if (control < 0 || write(control, command, strlen(command)) < 0)
		err(1, "simpmu: %s", command);
	close(control);
}

void exhaustive_start(void)
{
	enter_scratch_dir();
	simulate("gate");
	must_run("kc2c start --all-kernel --event hitm-local --count 1");
	simulate("start");
}

void exhaustive_stop(void)
{
	simulate("stop");
	must_run("kc2c stop");
	simulate("ungate");
}
