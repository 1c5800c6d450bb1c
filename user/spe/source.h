/* SPDX-License-Identifier: GPL-2.0 */
/* Where a load's data came from, which each family of cores says in its own way. */
#ifndef KC2C_SPE_SOURCE_H
#define KC2C_SPE_SOURCE_H

#include "profile/profile.h"
#include "spe/decode.h"

struct spe_core;

/* NULL for a core whose data sources are unknown. */
const struct spe_core *spe_find_core(u64 midr);

/* Returns a union perf_mem_data_src. @core may be NULL. */
u64 spe_data_src(const struct spe_core *core, const struct spe_record *record);

/* Notes how to read the samples of such a core. */
void spe_explain(u64 midr, struct profile *profile);

#endif
