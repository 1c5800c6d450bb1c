// SPDX-License-Identifier: GPL-2.0
#include "lib/run.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch_dir[PATH_MAX];

static char *contents(int fd)
{
	const off_t size = lseek(fd, 0, SEEK_END);
	char *text = calloc(size + 1, 1);

	if (!text || pread(fd, text, size, 0) != size)
		err(EXIT_FAILURE, "reading a command's output");
	close(fd);
	return text;
}

static __printf(1, 0) struct result vrun(const char *fmt, va_list args)
{
	const int out = memfd_create("out", MFD_CLOEXEC);
	const int errors = memfd_create("err", MFD_CLOEXEC);
	char *command;
	int status;
	pid_t pid;

	if (out < 0 || errors < 0 || vasprintf(&command, fmt, args) < 0)
		err(EXIT_FAILURE, "preparing a command");
	pid = fork();
	if (!pid) {
		dup2(out, STDOUT_FILENO);
		dup2(errors, STDERR_FILENO);
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(127);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		err(EXIT_FAILURE, "%s", command);
	free(command);
	return (struct result){
		.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
		.out = contents(out),
		.err = contents(errors),
	};
}

struct result run(const char *fmt, ...)
{
	struct result result;
	va_list args;

	va_start(args, fmt);
	result = vrun(fmt, args);
	va_end(args);
	return result;
}

json_object *run_json(const char *fmt, ...)
{
	struct result result;
	json_object *root;
	va_list args;

	va_start(args, fmt);
	result = vrun(fmt, args);
	va_end(args);

	root = result.status ? NULL : json_tokener_parse(result.out);
	if (!root)
		fprintf(stderr, "# no JSON from '%s': status %d: %s%.200s\n", fmt, result.status,
			result.err, result.out);
	free(result.out);
	free(result.err);
	return root;
}

bool fails_with(struct result result, const char *cause, const char *remedy)
{
	if (result.status && count_lines(result.err) == 1 && strstr(result.err, cause) &&
	    strstr(result.err, remedy))
		return true;
	fprintf(stderr, "# status %d: %s\n", result.status, result.err);
	return false;
}

bool text_has(const char *text, const char *words)
{
	if (strstr(text, words))
		return true;
	fprintf(stderr, "# no '%s' in:\n%.3000s\n", words, text);
	return false;
}

bool kernel_is(const char *prefix)
{
	struct utsname name;

	return !uname(&name) && !strncmp(name.release, prefix, strlen(prefix));
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *ftw)
{
	return remove(path);
}

/* A destructor would not do: the harness ends its children with _exit(). */
static void watch_scratch_dir(void)
{
	int alive[2];
	char byte;
	pid_t pid;

	if (pipe2(alive, O_CLOEXEC))
		err(EXIT_FAILURE, "pipe");
	pid = fork();
	if (pid) {
		close(alive[0]);
		waitpid(pid, NULL, 0);
		return;
	}
	/* A second fork and a new session keep it from the test's wait() and kill(). */
	if (!fork()) {
		setsid();
		dup2(alive[0], STDIN_FILENO);
		closefrom(STDOUT_FILENO);
		if (read(STDIN_FILENO, &byte, 1) <= 0)
			nftw(scratch_dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	}
	_exit(0);
}

void enter_scratch_dir(void)
{
	snprintf(scratch_dir, sizeof(scratch_dir), "%s/kc2c-test.XXXXXX",
		 getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(scratch_dir) || chdir(scratch_dir))
		err(EXIT_FAILURE, "%s", scratch_dir);
	watch_scratch_dir();
}

int count_lines(const char *text)
{
	int count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

json_object *json_at(json_object *root, const char *fmt, ...)
{
	json_object *member;
	char pointer[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(pointer, sizeof(pointer), fmt, args);
	va_end(args);
	return json_pointer_get(root, pointer, &member) ? NULL : member;
}

int array_length(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? (int)json_object_array_length(array) :
							     0;
}
