// SPDX-License-Identifier: GPL-2.0
#include "doctor/checkup.h"

#include <stdarg.h>
#include <sys/utsname.h>

#include "pmu/pmu.h"
#include "record/module.h"
#include "symbols/running.h"
#include "types/btf_file.h"
#include "util/text.h"

void checkup_add(struct checkup *checkup, const char *subject, enum health health, const char *fmt,
		 ...)
{
	char text[2048];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	*vec_push(&checkup->checks) = (struct check){ subject, health, text_printable(text) };
}

void checkup_free(struct checkup *checkup)
{
	vec_for_each(check, &checkup->checks)
		free(check->text);
	vec_free(&checkup->checks);
}

static void check_coverage(struct checkup *checkup, const struct machine *machine,
			   const struct plan *plan)
{
	const u32 online = cpus_count(&machine->online);
	struct cpus covered = {};

	vec_for_each(event, &plan->events)
		cpus_for_each(cpu, &machine->online)
			if (cpus_has(&event->cpus, cpu))
				cpus_add(&covered, cpu);
	if (cpus_count(&covered) == online)
		checkup_add(checkup, "CPUs", HEALTH_OK, "all %u are covered", online);
	else
		checkup_add(checkup, "CPUs", HEALTH_LACK,
			    "%u of %u are covered: keep the workload on those, with taskset",
			    cpus_count(&covered), online);
}

static void check_source(struct checkup *checkup, const struct machine *machine)
{
	const struct record_options defaults = {};
	struct plan plan = {};
	struct profile *about = &plan.about;

	profile_init(about);
	if (pmu_plan_for(machine, &defaults, &plan)) {
		checkup_add(checkup, "source", HEALTH_LACK,
			    "%s. Until then the software source infers contention", failure());
		checkup_add(checkup, "CPUs", HEALTH_NOTE,
			    "no PMU covers them; the software source takes all %u",
			    cpus_count(&machine->online));
	} else {
		checkup_add(checkup, "source", HEALTH_OK, "%s on %s: %s",
			    profile_str(about, about->meta.source),
			    profile_str(about, about->meta.pmu),
			    profile_str(about, about->meta.events));
		vec_for_each(note, &about->notes)
			checkup_add(checkup, "",
				    note->kind == NOTE_BLIND ? HEALTH_LACK : HEALTH_NOTE, "%s",
				    profile_str(about, note->text));
		check_coverage(checkup, machine, &plan);
	}
	vec_free(&plan.events);
	profile_free(about);
}

void check_processor(struct checkup *checkup, const struct machine *machine)
{
	struct cpus nodes = {};

	cpus_for_each(cpu, &machine->online)
		cpus_add(&nodes, machine->nodes[cpu]);
	checkup_add(checkup, "machine", HEALTH_OK, "%s; CPUs: %u, nodes: %u, line: %u bytes",
		    *machine->model_name ? machine->model_name : "unknown processor",
		    cpus_count(&machine->online), cpus_count(&nodes), machine->line_size);
	check_source(checkup, machine);
}

void check_restrictions(struct checkup *checkup, const struct machine *machine)
{
	char *lockdown __free = read_line("%s/sys/kernel/security/lockdown", machine->root);
	char *enforce __free = read_line("%s/sys/module/module/parameters/sig_enforce",
					 machine->root);
	const bool locked = lockdown && !strstr(lockdown, "[none]");

	if (!lockdown)
		checkup_add(checkup, "lockdown", HEALTH_NOTE,
			    "not shown: the kernel has none, or securityfs is not mounted");
	else if (strstr(lockdown, "[confidentiality]"))
		checkup_add(
			checkup, "lockdown", HEALTH_LACK,
			"confidentiality, which hides kernel addresses even from root: boot with "
			"lockdown=integrity");
	else
		checkup_add(checkup, "lockdown", HEALTH_OK, locked ? "integrity" : "none");

	if (!locked && !(enforce && *enforce == 'Y'))
		checkup_add(checkup, "signing", HEALTH_OK, "not required");
	else
		checkup_add(checkup, "signing", HEALTH_NOTE,
			    "required: DKMS signs the module with a key that you enrol once, by "
			    "mokutil --import /var/lib/dkms/mok.pub");

	if (machine_sysctl(machine, "modules_disabled", 0))
		checkup_add(
			checkup, "modules", HEALTH_LACK,
			"kernel.modules_disabled is set: load kc2c at boot, before that happens");
}

static void check_symbols(struct checkup *checkup)
{
	const struct symtab *symbols = running_kallsyms(LISTING_WHOLE);

	if (!symbols)
		checkup_add(
			checkup, "kallsyms", HEALTH_LACK,
			"its addresses are hidden: run as root, with kernel.kptr_restrict below 2");
	else if (!symtab_find_name(symbols, "init_task"))
		checkup_add(checkup, "kallsyms", HEALTH_LACK,
			    "it has code but no globals: build with CONFIG_KALLSYMS_ALL, or give "
			    "--system-map");
	else
		checkup_add(checkup, "kallsyms", HEALTH_OK, "code and globals");
}

void check_kernel(struct checkup *checkup)
{
	struct utsname name;

	uname(&name);
	if (module_load())
		checkup_add(checkup, "module", HEALTH_LACK, "%s", failure());
	else
		checkup_add(checkup, "module", HEALTH_OK, "loaded, in Linux %s", name.release);

	check_symbols(checkup);
	errno = -kernel_btf_check();
	if (!errno)
		checkup_add(checkup, "BTF", HEALTH_OK, "structs and fields can be named");
	else
		checkup_add(checkup, "BTF", HEALTH_LACK,
			    "%s, so kernel fields have no names: %s, or give --vmlinux",
			    errno == ENOENT ? "missing" : "unreadable",
			    errno == ENOENT ? "build with CONFIG_DEBUG_INFO_BTF" : "update kc2c");
}
