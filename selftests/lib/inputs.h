/* SPDX-License-Identifier: GPL-2.0 */
/* What must hold for any bytes at all, and good inputs for fuzzers to start from. */
#ifndef KC2C_SELFTESTS_INPUTS_H
#define KC2C_SELFTESTS_INPUTS_H

#include "lib/perf_file.h"

/* Each aborts if a property fails, and returns whether the input was accepted. */
bool check_perfdata(const u8 *data, size_t size);
bool check_spe(const u8 *data, size_t size);
/* A saved profile, or without its magic, the sections beneath its compression. */
bool check_profile(const u8 *data, size_t size);

struct profile;

/* As profile_encode() and profile_decode(), in memory. */
void *sections_of(const struct profile *profile, size_t *size);
bool decode_sections(const void *data, size_t size, struct profile *profile);

/* The type of an object in the seeds of profiles. */
#define SEED_TYPE "struct seed"

struct seeds {
	VEC(struct bytes) list;
};

struct seeds perfdata_seeds(void);
struct seeds spe_seeds(void);
struct seeds profile_seeds(void);

#endif
