/* SPDX-License-Identifier: GPL-2.0 */
/* A profile as bytes: what a saved one holds beneath its compression. */
#ifndef KC2C_PROFILE_SECTIONS_H
#define KC2C_PROFILE_SECTIONS_H

#include "profile/profile.h"

/* Writes profile_encoded_size() bytes. */
void profile_encode(const struct profile *profile, FILE *out);
size_t profile_encoded_size(const struct profile *profile);

/* @profile is fresh from profile_init(). None of the @size bytes of @file is trusted. */
bool profile_decode(FILE *file, size_t size, struct profile *profile);

#endif
