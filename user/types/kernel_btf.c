// SPDX-License-Identifier: GPL-2.0
#include "types/kernel_btf.h"

#include <bpf/libbpf.h>

#include "types/btf_names.h"

struct btf *kernel_btf(void)
{
	static struct btf *btf;
	static int err;

	if (!btf && !err) {
		libbpf_set_print(NULL);
		/* btf__load_vmlinux_btf() would also take a file of another build from /boot. */
		btf = btf__parse_raw(KERNEL_BTF_DIR "/vmlinux");
		err = btf ? 0 : errno;
	}
	errno = err;
	return btf;
}

u32 kernel_btf_find(const char *name, u32 kind)
{
	static struct btf_names names;

	if (!kernel_btf())
		return 0;
	if (!names.btf)
		btf_names_init(&names, kernel_btf());
	return btf_names_next(&names, name, kind, 0);
}
