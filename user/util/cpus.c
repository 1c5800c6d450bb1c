// SPDX-License-Identifier: GPL-2.0
#include "util/cpus.h"

#include <ctype.h>

#include "util/text.h"

u32 cpus_next(const struct cpus *cpus, u32 cpu)
{
	for (; cpu < KC2C_MAX_CPUS; cpu = (cpu | 63) + 1) {
		const u64 rest = cpus->words[cpu / 64] >> (cpu % 64);

		if (rest)
			return cpu + __ffs(rest);
	}
	return KC2C_MAX_CPUS;
}

u32 cpus_count(const struct cpus *cpus)
{
	u32 count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cpus->words); i++)
		if (cpus->words[i])
			count += __builtin_popcountll(cpus->words[i]);
	return count;
}

void cpus_and(struct cpus *cpus, const struct cpus *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(cpus->words); i++)
		cpus->words[i] &= other->words[i];
}

/* Returns KC2C_MAX_CPUS or more for anything but a CPU number. */
static unsigned long take_cpu(const char **text)
{
	*text += strspn(*text, " ");
	if (!isdigit((unsigned char)**text))
		return KC2C_MAX_CPUS;
	return strtoul(*text, (char **)text, 10);
}

int cpus_parse(const char *list, struct cpus *cpus)
{
	*cpus = (struct cpus){};
	for (const char *at = list; *at; at += strspn(at, ", ")) {
		const unsigned long first = take_cpu(&at);
		unsigned long last = first;

		if (*at == '-') {
			at++;
			last = take_cpu(&at);
		}
		if (first > last || last >= KC2C_MAX_CPUS)
			return fail(EINVAL, "'%s' is not a list of CPUs below %d, such as 0-3,8",
				    list, KC2C_MAX_CPUS);
		for (u32 cpu = first; cpu <= last; cpu++)
			cpus_add(cpus, cpu);
	}
	return 0;
}

char *cpus_format(const struct cpus *cpus)
{
	char *list = xcalloc(cpus_count(cpus) + 1, sizeof(",8191"));
	char *out = list;

	cpus_for_each(cpu, cpus) {
		if (!cpus_has(cpus, cpu - 1))
			out += sprintf(out, "%s%u", out == list ? "" : ",", cpu);
		else if (!cpus_has(cpus, cpu + 1))
			out += sprintf(out, "-%u", cpu);
	}
	return list;
}

int cpus_read(const char *path, struct cpus *cpus)
{
	char *list __free = read_line("%s", path);

	return list ? cpus_parse(list, cpus) : fail_errno("cannot read %s", path);
}

int cpus_online(struct cpus *cpus)
{
	return cpus_read("/sys/devices/system/cpu/online", cpus);
}
