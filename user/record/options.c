// SPDX-License-Identifier: GPL-2.0
#include "record/options.h"

void record_options_free(struct record_options *options)
{
	vec_free(&options->events);
	vec_free(&options->pids);
	free(options->cgroup);
}
