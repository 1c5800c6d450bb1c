// SPDX-License-Identifier: GPL-2.0
#include "types/types.h"

#include "types/kcore.h"
#include "types/namer.h"

/* Hardware does not say how wide an access was, but the instruction does. */
static void measure_accesses(struct namer *namer)
{
	vec_for_each(site, &namer->profile->sites) {
		const struct memory_use *use = operands_use(&namer->operands, site);

		if (use && !site->size)
			site->size = use->size;
	}
}

static void note_lacks(const struct namer *namer)
{
	const struct kernel *kernel = &namer->kernel;
	struct profile *profile = namer->profile;

	if (!kernel->types && !kernel->live)
		profile_note(
			profile, NOTE_TYPES, "%s %s",
			"Kernel objects have no types or fields: this is not the kernel that was recorded.",
			"Give its vmlinux, with BTF, to -k.");
	else if (!kernel->types && kernel->btf_error == ENOENT)
		profile_note(profile, NOTE_TYPES, "%s %s",
			     "Kernel objects lack types and fields: the kernel has no BTF.",
			     "Build it with CONFIG_DEBUG_INFO_BTF.");
	else if (!kernel->types)
		profile_note(profile, NOTE_TYPES,
			     "Kernel objects lack types and fields: cannot read %s (%s).",
			     KERNEL_BTF, strerror(kernel->btf_error));
	else if (!kernel->has_code && kernel->kcore_error)
		profile_note(profile, NOTE_TYPES,
			     "%s: cannot read the kernel's code in %s (%s). %s",
			     "Few objects of shared caches have a type", KCORE_PATH,
			     strerror(kernel->kcore_error), "Give the kernel's vmlinux to -k.");
}

static bool has_kernel_data(const struct profile *profile)
{
	vec_for_each(site, &profile->sites)
		if (kc2c_is_kernel(site->addr))
			return true;
	return false;
}

int types_resolve(struct profile *profile, const struct naming_input *input)
{
	struct namer namer = { .profile = profile };

	dwarf_types_init(&namer.dwarf);
	if (has_kernel_data(profile)) {
		kernel_open(&namer.kernel, profile, input);
		/* What a saved profile says that it lacks stays true, unless this mends it. */
		if (namer.kernel.types)
			profile_clear_notes(profile, NOTE_TYPES);
		if (input->snapshot)
			note_lacks(&namer);
	}

	operands_init(&namer.operands, profile, &namer.kernel);
	witnesses_init(&namer.witnesses, &namer.operands);
	measure_accesses(&namer);
	type_declared(&namer, input);
	if (namer.kernel.types)
		type_by_evidence(&namer);
	name_fields(&namer);

	witnesses_free(&namer.witnesses);
	operands_free(&namer.operands);
	dwarf_types_free(&namer.dwarf);
	vec_free(&namer.types);
	kernel_close(&namer.kernel);
	return 0;
}
