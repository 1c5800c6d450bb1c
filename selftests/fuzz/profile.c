// SPDX-License-Identifier: GPL-2.0
#include "lib/inputs.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	check_profile(data, size);
	return 0;
}
