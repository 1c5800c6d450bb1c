/* SPDX-License-Identifier: GPL-2.0 */
/* What the module's kinds of owner are called, in the kernel's source and in a report. */
#ifndef KC2C_RECORD_KINDS_H
#define KC2C_RECORD_KINDS_H

#include <uapi/kc2c_owner.h>

#include "profile/data.h"

struct kind {
	enum object_class class;
	const char *name;
	bool is_struct; /* of that name */
	/* For a part that the module reaches through a pointer: where that is. */
	const char *holder;
	const char *member;
	bool is_array; /* of pointers, by CPU */
};

extern const struct kind kinds[KC2C_NR_OWNER_KINDS];

/* A cgroup controller, and the struct that holds its state. */
struct controller {
	const char *name;
	const char *state;
};

/* Ends with a NULL name. */
extern const struct controller controllers[];

#endif
