// SPDX-License-Identifier: GPL-2.0
#include "lib/rig.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_US 100000
#define MAX_POLLS 600

/* IBS samples one contended load in thousands. */
#define MIN_SAMPLED_HITM 50

static FILE *open_file(const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	return file;
}

int write_text(const char *text, const char *path_fmt, ...)
{
	char path[256];
	va_list args;
	int fd, result;

	va_start(args, path_fmt);
	vsnprintf(path, sizeof(path), path_fmt, args);
	va_end(args);

	fd = open(path, O_WRONLY);
	if (fd < 0)
		return -errno;
	result = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return result;
}

void rig_control(const char *command)
{
	if (write_text(command, "/proc/simpmu/control"))
		err(EXIT_FAILURE, "the rig's command '%s'", command);
}

void rig_set(const char *parameter, unsigned int value)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", value);
	if (write_text(text, "/sys/module/simpmu/parameters/%s", parameter))
		err(EXIT_FAILURE, "the rig's parameter %s", parameter);
}

u64 rig_total(const char *name)
{
	FILE *file = open_file("/proc/simpmu/totals");
	const size_t length = strlen(name);
	char text[128];

	while (fgets(text, sizeof(text), file)) {
		if (strncmp(text, name, length) != 0 || text[length] != ' ')
			continue;
		fclose(file);
		return strtoull(text + length, NULL, 10);
	}
	errx(EXIT_FAILURE, "the rig has no total called %s", name);
}

pid_t rig_spawn(const char *workload)
{
	const pid_t pid = fork();

	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	execl("/bin/sh", "sh", "-c", "exec $0 >output", workload, NULL);
	_exit(127);
}

void rig_window(u64 transfers)
{
	rig_control("start");
	for (int i = 0; i < MAX_POLLS; i++) {
		if (rig_total("other_transfers") >= transfers &&
		    rig_total("sampled_hitm") >= MIN_SAMPLED_HITM)
			break;
		usleep(POLL_US);
	}
	rig_control("stop");
}

json_object *rig_record(const char *options, const char *workload, u64 transfers)
{
	/* It is well under way by the time that kc2c has started. */
	const pid_t pid = rig_spawn(workload);
	struct result start;

	rig_control("gate");
	start = run("kc2c start %s", options);
	if (!start.status)
		rig_window(transfers);
	else
		fprintf(stderr, "# %s", start.err);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	start.status = start.status ?: run("kc2c stop").status;
	rig_control("ungate");
	return start.status ? NULL : run_json("kc2c report --json");
}

static int most_hitm_first(const void *left, const void *right)
{
	const struct rig_line *a = left, *b = right;

	return kc2c_cmp(b->local_hitm + b->remote_hitm, a->local_hitm + a->remote_hitm);
}

int rig_lines(struct rig_line **lines)
{
	FILE *file = open_file("/proc/simpmu/lines");
	size_t size;
	FILE *array = open_memstream((char **)lines, &size);
	char text[128];

	while (fgets(text, sizeof(text), file)) {
		struct rig_line line;
		char *next = text;

		line.phys = strtoull(next, &next, 0);
		line.virt = strtoull(next, &next, 0);
		line.transfers = strtoull(next, &next, 0);
		line.local_hitm = strtoull(next, &next, 0);
		line.remote_hitm = strtoull(next, &next, 0);
		line.sampled_hitm = strtoull(next, &next, 0);
		fwrite(&line, sizeof(line), 1, array);
	}
	fclose(file);
	fclose(array);
	qsort(*lines, size / sizeof(**lines), sizeof(**lines), most_hitm_first);
	return (int)(size / sizeof(**lines));
}

json_object *report_line_at(json_object *report, u64 phys)
{
	json_object *lines = json_at(report, "/lines");

	for (int i = 0; i < array_length(lines); i++) {
		json_object *line = json_object_array_get_idx(lines, i);

		if (json_hex(line, "/phys") == phys)
			return line;
	}
	return NULL;
}
