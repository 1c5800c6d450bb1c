// SPDX-License-Identifier: GPL-2.0
#include "record/naming.h"

#include "record/owners.h"
#include "symbols/symbols.h"
#include "types/types.h"

int profile_name(struct profile *profile, const struct naming_input *input)
{
	if (input->snapshot)
		owners_to_objects(profile, input->snapshot);
	return symbols_resolve(profile, input) ?: types_resolve(profile, input);
}
