// SPDX-License-Identifier: GPL-2.0
#include "lib/fixture.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIXTURE_PATH "/proc/fixture"

int load_module(const char *path)
{
	const int fd = open(path, O_RDONLY);
	const int result = fd < 0 || syscall(SYS_finit_module, fd, "", 0) ? -errno : 0;

	if (fd >= 0)
		close(fd);
	return result;
}

static void must_run(const char *command)
{
	const struct result result = run("%s", command);

	if (result.status)
		errx(1, "%s: %s", command, result.err);
}

int fixture_open(void)
{
	char path[256];
	int fixture;

	snprintf(path, sizeof(path), "%s/selftests/fixture/fixture.ko",
		 getenv("KC2C_MODULES") ?: "");
	if (access(FIXTURE_PATH, F_OK) && load_module(path))
		err(1, "%s", path);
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

void fixture_add_pages(int fixture, int file)
{
	const size_t size = getpagesize();

	if (ftruncate(file, (off_t)size))
		err(1, "ftruncate");
	fixture_command(fixture, "pages %p %p",
			mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
			mmap(NULL, size, PROT_WRITE, MAP_SHARED, file, 0));
}

void join_cgroup(const char *path)
{
	char dir[512];

	snprintf(dir, sizeof(dir), CGROUP_ROOT "%s", path);
	if (write_text("+memory +cpu", CGROUP_ROOT "/cgroup.subtree_control") ||
	    (mkdir(dir, 0755) && errno != EEXIST) || write_text("0", "%s/cgroup.procs", dir))
		err(1, "%s", dir);
}

void remove_cgroup(const char *path)
{
	char dir[512];

	snprintf(dir, sizeof(dir), CGROUP_ROOT "%s", path);
	join_cgroup("/");
	if (rmdir(dir))
		err(1, "%s", dir);
}

void exhaustive_start(void)
{
	enter_scratch_dir();
	rig_control("gate");
	must_run("kc2c start --all-kernel --event hitm-local --count 1");
	rig_control("start");
}

void exhaustive_stop(void)
{
	rig_control("stop");
	must_run("kc2c stop");
	rig_control("ungate");
}
