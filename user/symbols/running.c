// SPDX-License-Identifier: GPL-2.0
#include "symbols/running.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "symbols/image.h"

#define KALLSYMS "/proc/kallsyms"

const struct symtab *running_kallsyms(enum listing_part part)
{
	static struct symtab parts[LISTING_VARIABLES + 1];
	static bool tried[ARRAY_SIZE(parts)];

	if (part == LISTING_VARIABLES && tried[LISTING_WHOLE])
		part = LISTING_WHOLE;
	/* The head is a quick way to learn that the addresses are hidden. */
	if (!tried[part] && (part == LISTING_HEAD || running_kallsyms(LISTING_HEAD)))
		listing_read_kernel(KALLSYMS, part, &parts[part]);
	tried[part] = true;
	return parts[part].symbols.len ? &parts[part] : NULL;
}

/* The file holds bare notes, with no ELF header for libelf to start from. */
static char *read_build_id(const char *path)
{
	const int fd __close = open(path, O_RDONLY | O_CLOEXEC);
	u8 notes[4096];
	const ssize_t len = fd < 0 ? 0 : read(fd, notes, sizeof(notes));
	Elf64_Nhdr note;

	for (s64 at = 0; at + (s64)sizeof(note) <= len;) {
		s64 name, id;

		memcpy(&note, notes + at, sizeof(note));
		name = at + sizeof(note);
		id = name + ALIGN((s64)note.n_namesz, 4);
		at = id + ALIGN((s64)note.n_descsz, 4);
		if (at <= len && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(notes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return build_id_format(notes + id, note.n_descsz);
	}
	return xstrdup("");
}

const char *running_build_id(void)
{
	static char *id;

	if (!id)
		id = read_build_id("/sys/kernel/notes");
	return id;
}

char *running_module_build_id(const char *module)
{
	char *path __free = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", module);

	return read_build_id(path);
}
