/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording added between two of its profiles. */
#ifndef KC2C_TOP_WINDOW_H
#define KC2C_TOP_WINDOW_H

#include "profile/profile.h"

/* @window borrows its names from @now: free it first, and only with window_free(). */
void window_init(struct profile *window, const struct profile *now, const struct profile *before);
void window_free(struct profile *window);

#endif
