/* SPDX-License-Identifier: GPL-2.0 */
/* The screen and the keys of kc2c top. */
#ifndef KC2C_TOP_BROWSER_H
#define KC2C_TOP_BROWSER_H

#include "analysis/analysis.h"

struct browser;

/* Takes over the terminal, until browser_destroy() or exit(). */
int browser_create(struct browser **browser);
void browser_destroy(struct browser *browser);

/* Shows these until the next call. @window is NULL for a saved profile. */
void browser_show(struct browser *browser, const struct analysis *total,
		  const struct analysis *window);

/* Acts on the keys that are waiting, and on a resize. Returns false to quit. */
bool browser_handle_input(struct browser *browser);

bool browser_is_paused(const struct browser *browser);

#endif
