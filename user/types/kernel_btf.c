// SPDX-License-Identifier: GPL-2.0
#include "types/kernel_btf.h"

#include <bpf/libbpf.h>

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

const struct btf_names *kernel_btf_names(void)
{
	static struct btf_names names;

	if (!kernel_btf())
		return NULL;
	if (!names.btf)
		btf_names_init(&names, kernel_btf());
	return &names;
}

u32 kernel_btf_find(const char *name, u32 kind)
{
	return kernel_btf() ? btf_names_next(kernel_btf_names(), name, kind, 0) : 0;
}
