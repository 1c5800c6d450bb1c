/* SPDX-License-Identifier: GPL-2.0 */
/* Turns what the software source saw into samples. */
#ifndef KC2C_SOFT_SUBMIT_H
#define KC2C_SOFT_SUBMIT_H

#include "soft/post.h"

/* A tick shows no access for certain, so it is only counted. */
void submit_tick(struct sink *sink, const struct event *tick);

/* A plain sample for each hit, and @points inferred ones, shared out by their misses. */
void submit_sightings(struct sink *sink, const struct sightings *sightings, double points);

#endif
