// SPDX-License-Identifier: GPL-2.0
#include "pmu/machine.h"

#include <glob.h>

#include "profile/profile.h"
#include "util/text.h"

#define CPU_DIR "%s/sys/devices/system/cpu"

enum vendor x86_vendor(const char *id)
{
	if (!strcmp(id, "GenuineIntel"))
		return VENDOR_INTEL;
	return strcmp(id, "AuthenticAMD") && strcmp(id, "HygonGenuine") ? VENDOR_OTHER : VENDOR_AMD;
}

u32 usable_line_size(enum vendor vendor, u32 size)
{
	if (line_size_valid(size))
		return size;
	return vendor == VENDOR_POWER ? 128 : 64;
}

static void take_cpuinfo_field(struct machine *machine, const char *key, const char *value)
{
	if (!strcmp(key, "vendor_id")) {
		machine->vendor = x86_vendor(value);
	} else if (!strcmp(key, "cpu family")) {
		machine->family = strtoul(value, NULL, 10);
	} else if (!strcmp(key, "model")) {
		machine->model = strtoul(value, NULL, 10);
	} else if (!strcmp(key, "model name")) {
		snprintf(machine->model_name, sizeof(machine->model_name), "%s", value);
	} else if (!strcmp(key, "flags")) {
		machine->is_guest = strstr(value, " hypervisor");
	} else if (!strcmp(key, "CPU implementer")) {
		machine->vendor = VENDOR_ARM;
	} else if (!strcmp(key, "cpu") && !strncasecmp(value, "POWER", strlen("POWER"))) {
		machine->vendor = VENDOR_POWER;
		snprintf(machine->model_name, sizeof(machine->model_name), "%s", value);
	}
}

/* The first CPU speaks for all: the kernel takes a while to describe each. */
static void read_cpuinfo(struct machine *machine)
{
	char *path __free = xasprintf("%s/proc/cpuinfo", machine->root);
	FILE *file __fclose = fopen(path, "re");
	char *line __free = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 1) {
		char *value = strchr(line, ':');

		if (!value)
			continue;
		value += strspn(value, ": ");
		value[strcspn(value, "\n")] = '\0';
		line[strcspn(line, "\t:")] = '\0';
		take_cpuinfo_field(machine, line, value);
	}
	if (machine->vendor == VENDOR_ARM)
		snprintf(machine->model_name, sizeof(machine->model_name), "MIDR %#llx",
			 machine_midr(machine, cpus_next(&machine->online, 0)));
}

static u32 read_line_size(const struct machine *machine)
{
	char *text __free = read_line(CPU_DIR "/cpu%u/cache/index0/coherency_line_size",
				      machine->root, cpus_next(&machine->online, 0));

	return usable_line_size(machine->vendor, text ? strtoul(text, NULL, 10) : 0);
}

static void read_nodes(struct machine *machine)
{
	char *pattern __free = xasprintf("%s/sys/devices/system/node/node[0-9]*", machine->root);
	glob_t dirs;

	if (glob(pattern, GLOB_NOSORT, NULL, &dirs))
		return;
	for (size_t i = 0; i < dirs.gl_pathc; i++) {
		const char *number = strrchr(dirs.gl_pathv[i], '/') + strlen("/node");
		char *list __free = read_line("%s/cpulist", dirs.gl_pathv[i]);
		struct cpus cpus;

		if (!list || cpus_parse(list, &cpus))
			continue;
		cpus_for_each(cpu, &cpus)
			machine->nodes[cpu] = strtoul(number, NULL, 10);
	}
	globfree(&dirs);
}

int machine_read(const char *root, struct machine *machine)
{
	char *online __free = xasprintf(CPU_DIR "/online", root);
	int err;

	*machine = (struct machine){ .root = root };
	err = cpus_read(online, &machine->online);
	if (err)
		return err;
	cpus_for_each(cpu, &machine->online)
		machine->nr_cpus = cpu + 1;
	read_cpuinfo(machine);
	read_nodes(machine);
	machine->line_size = read_line_size(machine);
	return 0;
}

u64 machine_midr(const struct machine *machine, u32 cpu)
{
	char *text __free = read_line(CPU_DIR "/cpu%u/regs/identification/midr_el1", machine->root,
				      cpu);

	return text ? strtoull(text, NULL, 16) : 0;
}

long machine_sysctl(const struct machine *machine, const char *name, long otherwise)
{
	char *text __free = read_line("%s/proc/sys/kernel/%s", machine->root, name);

	return text ? strtol(text, NULL, 10) : otherwise;
}
