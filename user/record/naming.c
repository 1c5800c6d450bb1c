// SPDX-License-Identifier: GPL-2.0
#include "record/naming.h"

#include <malloc.h>

#include "record/owners.h"
#include "symbols/maps.h"
#include "symbols/symbols.h"
#include "types/types.h"

/* The rows are as large as the profile, and types can use their memory. */
static void keep_only_symbols(struct snapshot *snapshot)
{
	const struct snapshot kept = { .symbols = snapshot->symbols };

	snapshot->symbols = (typeof(snapshot->symbols)){};
	snapshot_free(snapshot);
	*snapshot = kept;
}

int profile_name(struct profile *profile, const struct naming_input *input)
{
	struct maps *own = input->maps ? NULL : maps_create();
	struct naming_input shared = *input;
	int err;

	/* The maps hold the open files, which both stages read. */
	shared.maps = input->maps ?: own;
	if (input->snapshot) {
		owners_to_objects(profile, input->snapshot);
		keep_only_symbols(input->snapshot);
	}
	err = symbols_resolve(profile, &shared) ?: types_resolve(profile, &shared);
	maps_destroy(own);
	/* Naming leaves megabytes of small holes, which the large buffers of saving cannot use. */
	malloc_trim(0);
	return err;
}
