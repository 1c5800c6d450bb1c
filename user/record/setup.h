/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses the best source that this machine allows, and who holds the tables. */
#ifndef KC2C_RECORD_SETUP_H
#define KC2C_RECORD_SETUP_H

#include "record/link.h"

struct setup {
	struct plan plan;
	struct link *link; /* NULL if the tables are to be the controller's */
	struct link_status status; /* the last that came through @link */
	char *fallback; /* why this is not the best there could be, or NULL */
};

/* Each fills in a zeroed setup, which the caller frees whatever the result. */
int setup_choose(struct setup *setup, const struct record_options *options, bool needs_module);
/* Takes the recording that the module holds. -ENOENT if there is none. */
int setup_attach(struct setup *setup);
void setup_free(struct setup *setup);

/* Fails with -EEXIST, in words that fit the recording of @status. */
int refuse_second_recording(const struct link_status *status);

#endif
