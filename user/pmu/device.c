// SPDX-License-Identifier: GPL-2.0
/* See Documentation/ABI/testing/sysfs-bus-event_source-devices-{events,format}. */
#include "pmu/device.h"

#include <glob.h>
#include <unistd.h>

#include "util/text.h"

static void read_cpus(struct pmu_device *device)
{
	char *list __free = read_line("%s/cpus", device->dir) ?:
								read_line("%s/cpumask", device->dir);

	if (!list || cpus_parse(list, &device->cpus))
		memset(&device->cpus, 0xff, sizeof(device->cpus));
}

void devices_find(const struct machine *machine, const char *pattern, struct pmu_devices *devices)
{
	char *path __free = xasprintf("%s/sys/bus/event_source/devices/%s", machine->root, pattern);
	glob_t dirs;

	if (glob(path, GLOB_BRACE, NULL, &dirs))
		return;
	for (size_t i = 0; i < dirs.gl_pathc; i++) {
		struct pmu_device *device = vec_push(&devices->list);

		device->dir = xstrdup(dirs.gl_pathv[i]);
		device->name = strrchr(device->dir, '/') + 1;
		device->type = device_number(device, "type", -1);
		read_cpus(device);
	}
	globfree(&dirs);
}

void devices_free(struct pmu_devices *devices)
{
	vec_for_each(device, &devices->list)
		free(device->dir);
	vec_free(&devices->list);
}

bool device_has(const struct pmu_device *device, const char *file)
{
	char *path __free = xasprintf("%s/%s", device->dir, file);

	return !access(path, F_OK);
}

long device_number(const struct pmu_device *device, const char *file, long otherwise)
{
	char *text __free = read_line("%s/%s", device->dir, file);

	return text ? strtol(text, NULL, 10) : otherwise;
}

static u64 *config_word(struct plan_event *event, const char *name)
{
	if (!strcmp(name, "config"))
		return &event->config;
	if (!strcmp(name, "config1"))
		return &event->config1;
	return strcmp(name, "config2") ? NULL : &event->config2;
}

/* @format is "config:0-7,32-35": the bits that take @value, lowest first. */
static int deposit(struct plan_event *event, const char *term, char *format, u64 value)
{
	u64 *word = config_word(event, strsep(&format, ":"));
	struct cpus bits;
	u64 rest = value;

	if (!word || !format || cpus_parse(format, &bits))
		return fail(EINVAL, "kc2c cannot set the term '%s'", term);
	for (u32 bit = cpus_next(&bits, 0); bit < 64; bit = cpus_next(&bits, bit + 1)) {
		*word = (*word & ~(1ULL << bit)) | (rest & 1) << bit;
		rest >>= 1;
	}
	if (rest)
		return fail(EINVAL, "%s=%llu is too large: the PMU has %u bits for it", term, value,
			    cpus_count(&bits));
	return 0;
}

static int encode_field(const struct pmu_device *device, char *term, struct plan_event *event)
{
	const char *name = strsep(&term, "=");
	char *format __free = read_line("%s/format/%s", device->dir, name);
	u64 *word = config_word(event, name);
	u64 value = 1;
	char *end;

	if (term) {
		value = strtoull(term, &end, 0);
		if (end == term || *end || *term == '-')
			return fail(EINVAL, "the term '%s' needs a number, not '%s'", name, term);
	}
	if (format)
		return deposit(event, name, format, value);
	if (!strcmp(name, "period")) {
		event->period = value;
		event->freq = 0;
	} else if (!strcmp(name, "freq")) {
		event->freq = min_t(u64, value, UINT32_MAX);
	} else if (word) {
		*word = value;
	} else {
		return fail(EINVAL, "%s has no event or term '%s'; see %s", device->name, name,
			    device->dir);
	}
	return 0;
}

int device_encode(const struct pmu_device *device, const char *terms, struct plan_event *event)
{
	char *copy __free = xstrdup(terms);
	char *rest, *term;
	int err = 0;

	event->type = device->type;
	for (term = strtok_r(copy, ", ", &rest); term && !err; term = strtok_r(NULL, ", ", &rest)) {
		char *alias __free = read_line("%s/events/%s", device->dir, term);
		char *fields = alias ?: term;

		while (fields && !err)
			err = encode_field(device, strsep(&fields, ","), event);
	}
	return err;
}
