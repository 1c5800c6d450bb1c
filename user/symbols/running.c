// SPDX-License-Identifier: GPL-2.0
#include "symbols/running.h"

#include "symbols/build_id.h"

#define KALLSYMS "/proc/kallsyms"

const struct symtab *running_kallsyms(enum listing_part part)
{
	static struct symtab parts[LISTING_RARE_VARIABLES + 1];
	static bool tried[ARRAY_SIZE(parts)];

	if (part == LISTING_RARE_VARIABLES && tried[LISTING_WHOLE])
		part = LISTING_WHOLE;
	/* The head is a quick way to learn that the addresses are hidden. */
	if (!tried[part] && (part == LISTING_HEAD || running_kallsyms(LISTING_HEAD)))
		listing_read_kernel(KALLSYMS, part, &parts[part]);
	tried[part] = true;
	return parts[part].symbols.len ? &parts[part] : NULL;
}

const char *running_build_id(void)
{
	static char *id;

	if (!id)
		id = build_id_of_notes("/sys/kernel/notes") ?: xstrdup("");
	return id;
}

char *running_module_build_id(const char *module)
{
	char *path __free = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", module);

	return build_id_of_notes(path);
}
