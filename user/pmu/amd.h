/* SPDX-License-Identifier: GPL-2.0 */
/* What IBS samples mean on each generation, live or in perf.data. */
#ifndef KC2C_PMU_AMD_H
#define KC2C_PMU_AMD_H

#include "profile/profile.h"

/* Notes how to read the samples of an ibs_op event with these config words. */
void ibs_explain(u32 family, u32 model, u64 config, u64 config1, struct profile *profile);

#endif
