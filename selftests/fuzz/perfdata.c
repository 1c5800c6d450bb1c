// SPDX-License-Identifier: GPL-2.0
#include "lib/inputs.h"
#include "record/local.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
typeof(local_create) __real_local_create, __wrap_local_create;

/* Tables of the usual size would take ASan ten times as long to poison as an input takes to read. */
struct local *__wrap_local_create(u32 nr_cpus, u32 line_size, const struct record_options *options)
{
	static const struct record_options smallest = { .memory = 1, .stacks = true };

	return __real_local_create(nr_cpus, line_size, &smallest);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	check_perfdata(data, size);
	return 0;
}
