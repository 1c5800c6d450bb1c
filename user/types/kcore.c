// SPDX-License-Identifier: GPL-2.0
#include "types/kcore.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "util/vec.h"

struct kcore {
	int fd;
	VEC(GElf_Phdr) segments;
};

struct kcore *kcore_open(void)
{
	const int fd = open(KCORE_PATH, O_RDONLY | O_CLOEXEC);
	struct kcore *kcore;
	GElf_Phdr segment;
	Elf *elf;

	if (fd < 0)
		return NULL;
	kcore = xcalloc(1, sizeof(*kcore));
	kcore->fd = fd;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			*vec_push(&kcore->segments) = segment;
	elf_end(elf);
	if (kcore->segments.len)
		return kcore;
	kcore_close(kcore);
	errno = ENOEXEC;
	return NULL;
}

void kcore_close(struct kcore *kcore)
{
	if (!kcore)
		return;
	close(kcore->fd);
	vec_free(&kcore->segments);
	free(kcore);
}

size_t kcore_read(const struct kcore *kcore, u64 addr, void *buf, size_t len)
{
	vec_for_each(segment, &kcore->segments) {
		const u64 into = addr - segment->p_vaddr;

		if (into >= segment->p_filesz)
			continue;
		len = min_t(u64, len, segment->p_filesz - into);
		return max_t(ssize_t, pread(kcore->fd, buf, len, segment->p_offset + into), 0);
	}
	return 0;
}
