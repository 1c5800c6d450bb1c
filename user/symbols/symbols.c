// SPDX-License-Identifier: GPL-2.0
#include "symbols/symbols.h"

#include "symbols/resolver.h"

static void weigh_codes(struct resolver *resolver)
{
	vec_for_each(site, &resolver->profile->sites) {
		if (!(site->kind & KC2C_KIND_CONTENDED))
			continue;
		resolver->origins[site->code].weight += site->count;
		resolver->total_weight += site->count;
	}
}

int symbols_resolve(struct profile *profile, const struct naming_input *input)
{
	static const struct naming_options no_options;
	struct resolver resolver = {
		.profile = profile,
		.input = input,
		.options = input->options ?: &no_options,
		.maps = input->maps,
		.origins = xcalloc(profile->codes.len, sizeof(*resolver.origins)),
	};
	int err;

	weigh_codes(&resolver);
	err = resolve_kernel(&resolver);
	if (!err) {
		resolve_modules(&resolver);
		if (input->snapshot)
			resolve_user(&resolver);
		resolve_stacks(&resolver);
		if (!resolver.options->no_source)
			resolve_sources(&resolver);
	}

	free(resolver.origins);
	return err;
}
