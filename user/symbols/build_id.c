// SPDX-License-Identifier: GPL-2.0
#include "symbols/build_id.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

char *build_id_format(const u8 *id, size_t len)
{
	char *hex = xcalloc(2 * len + 1, 1);

	for (size_t i = 0; i < len; i++)
		sprintf(hex + 2 * i, "%02x", id[i]);
	return hex;
}

char *build_id_of_elf(Elf *elf)
{
	const void *id = NULL;
	const ssize_t len = dwelf_elf_gnu_build_id(elf, &id);

	return len > 0 ? build_id_format(id, len) : NULL;
}

char *build_id_of_fd(int fd)
{
	char *id;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	id = elf ? build_id_of_elf(elf) : NULL;
	elf_end(elf);
	return id;
}

/* There is no ELF header for libelf to start from. */
char *build_id_of_notes(const char *path)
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
	return NULL;
}

bool build_id_matches(const char *id, const char *recorded)
{
	const size_t len = strlen(id);

	return len && !strncmp(id, recorded, len) && !recorded[len + strspn(recorded + len, "0")];
}
