// SPDX-License-Identifier: GPL-2.0
#include "util/stream.h"

FILE *xmemstream(char **text, size_t *size)
{
	FILE *stream = open_memstream(text, size);

	if (!stream)
		out_of_memory();
	return stream;
}
