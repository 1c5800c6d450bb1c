// SPDX-License-Identifier: GPL-2.0
#include "cmd/sampling.h"

#include <ctype.h>
#include <limits.h>
#include <mntent.h>
#include <signal.h>
#include <sys/stat.h>

#include "cmd/cmd.h"
#include "pmu/pmu.h"
#include "util/text.h"

enum {
	OPT_CGROUP = 'G',
	OPT_MEM = 0x100,
};

static const struct argp_option options_table[] = {
	{ .doc = "What to sample:", .group = 1 },
	{ "event", 'e', "EVENT", 0, "Sample this event; '-e list' shows them. May repeat" },
	{ "ldlat", 'l', "CYCLES", 0, "Sample only loads that take this long" },
	{ "count", 'c', "N", 0, "Take one sample in N events" },
	{ "freq", 'F', "HZ", 0, "Take this many samples a second, for each event and CPU" },
	{ "call-graph", 'g', NULL, 0, "Record call stacks" },
	{ "mem", OPT_MEM, "SIZE", 0, "Memory for all tables, from 1M to 4G" },
	{ .doc = "Whose accesses:", .group = 2 },
	{ "all-cpus", 'a', NULL, 0, "Every task on every CPU (the default, given the module)" },
	{ "cpu", 'C', "LIST", 0, "Only on these CPUs, such as 0-3,8" },
	{ "pid", 'p', "LIST", 0, "Only these processes, with their threads" },
	{ "cgroup", OPT_CGROUP, "PATH", 0, "Only tasks in this cgroup or below it" },
	{ "all-kernel", 'k', NULL, 0, "Only in kernel mode" },
	{ "all-user", 'u', NULL, 0, "Only in user mode" },
	{},
};

static int parse_memory(const char *text, u64 *bytes)
{
	static const char units[] = "KMG";
	const char *unit;
	double size;
	char *end;

	size = strtod(text, &end);
	end += strspn(end, " ");
	/* A bare number is in MiB: no count of bytes that small would be valid. */
	unit = *end ? strchr(units, toupper((unsigned char)*end++)) : units + 1;
	if (unit && (!*end || !strcasecmp(end, "B") || !strcasecmp(end, "iB")))
		size *= 1ULL << 10 * (unit - units + 1);
	else
		size = 0;

	if (!(size >= KC2C_MIN_MEMORY && size <= KC2C_MAX_MEMORY))
		return fail(EINVAL, "--mem takes a size from 1M to 4G, not '%s'", text);
	*bytes = size;
	return 0;
}

static int parse_pids(const char *list, struct record_options *options)
{
	char *copy __free = xstrdup(list);
	char *rest = copy, *text;
	const u32 before = options->pids.len;

	/* pidof separates with spaces, and pgrep with newlines. */
	while ((text = strtok_r(NULL, "\n, ", &rest))) {
		u64 pid;
		const int err = parse_u64("-p", text, 1, INT_MAX, &pid);

		if (err)
			return err;
		if (kill(pid, 0) && errno == ESRCH)
			return fail(ESRCH, "-p: there is no process %llu", pid);
		if (options->pids.len == KC2C_MAX_PIDS)
			return fail(E2BIG, "-p takes at most %d processes: put more in a cgroup",
				    KC2C_MAX_PIDS);
		*vec_push(&options->pids) = pid;
	}
	return options->pids.len > before ? 0 : fail(EINVAL, "-p names no process");
}

static int parse_cpus(const char *list, struct record_options *options)
{
	struct cpus online;
	const int err = cpus_parse(list, &options->cpus) ?: cpus_online(&online);

	if (err)
		return err;
	cpus_and(&online, &options->cpus);
	if (!cpus_count(&online))
		return fail(EINVAL, "-C: none of the CPUs '%s' is online", list);
	options->has_cpus = true;
	return 0;
}

/* Takes a directory of cgroup2, or its path as /proc/PID/cgroup gives it. */
static int parse_cgroup(const char *name, struct record_options *options)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *path = NULL;
	struct stat st;

	while (mounts && !path && (mount = getmntent(mounts))) {
		if (strcmp(mount->mnt_type, "cgroup2"))
			continue;
		if (!strncmp(name, mount->mnt_dir, strlen(mount->mnt_dir)))
			path = xstrdup(name);
		else
			path = xasprintf("%s/%s", mount->mnt_dir, name + (*name == '/'));
	}
	if (mounts)
		endmntent(mounts);

	free(options->cgroup);
	options->cgroup = path;
	if (!path)
		return fail(ENOENT, "--cgroup needs cgroup2, which is not mounted");
	if (stat(path, &st) || !S_ISDIR(st.st_mode))
		return fail(ENOENT, "--cgroup: there is no cgroup %s: make it first", path);
	return 0;
}

static int list_events(void)
{
	struct machine *machine __free = xcalloc(1, sizeof(*machine));
	const int err = machine_read("", machine);

	if (err)
		return err;
	pmu_list_events(machine, stdout);
	exit(EXIT_SUCCESS);
}

static int parse_u32(const char *what, const char *text, u32 highest, u32 *value)
{
	u64 wide;
	const int err = parse_u64(what, text, 1, highest, &wide);

	*value = wide;
	return err;
}

static int check_together(const struct record_options *options)
{
	if (options->no_kernel && options->no_user)
		return fail(EINVAL, "-k and -u together leave nothing to record");
	if (options->period && options->freq)
		return fail(EINVAL, "give either -c or -F");
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct record_options *options = state->input;

	switch (key) {
	case 'e':
		*vec_push(&options->events) = arg;
		return usage_check(state, strcmp(arg, "list") ? 0 : list_events());
	case 'l':
		return usage_check(state, parse_u32("--ldlat", arg, UINT16_MAX, &options->ldlat));
	case 'c':
		return usage_check(state, parse_u64("-c", arg, 1, INT64_MAX, &options->period));
	case 'F':
		return usage_check(state, parse_u32("-F", arg, KC2C_MAX_FREQ, &options->freq));
	case OPT_MEM:
		return usage_check(state, parse_memory(arg, &options->memory));
	case 'C':
		return usage_check(state, parse_cpus(arg, options));
	case 'p':
		return usage_check(state, parse_pids(arg, options));
	case OPT_CGROUP:
		return usage_check(state, parse_cgroup(arg, options));
	case 'g':
		options->stacks = true;
		return 0;
	case 'a':
		options->all_tasks = true;
		return 0;
	case 'k':
		options->no_user = true;
		return 0;
	case 'u':
		options->no_kernel = true;
		return 0;
	case ARGP_KEY_END:
		return usage_check(state, check_together(options));
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp sampling_argp = { .options = options_table, .parser = parse_option };

int sampling_start(struct session *session)
{
	const int err = session_start(session);

	if (!err && session_fallback(session))
		notice("%s", session_fallback(session));
	return err;
}
