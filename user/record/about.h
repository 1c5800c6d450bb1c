/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording says of itself: see struct plan. The module keeps it as an
 * opaque context, so that "kc2c stop" needs nothing from "kc2c start".
 */
#ifndef KC2C_RECORD_ABOUT_H
#define KC2C_RECORD_ABOUT_H

#include "pmu/machine.h"
#include "record/link.h"

/* Adds the machine, and the options that narrow what is seen. */
void about_describe(struct profile *about, const struct machine *machine,
		    const struct record_options *options);

/* Fits KC2C_MAX_CONTEXT. The caller frees the data. */
struct link_context about_pack(const struct profile *about);

/* Into a fresh profile. Another client's context yields an unknown source. */
void about_unpack(const void *data, size_t len, struct profile *about);

#endif
