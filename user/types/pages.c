// SPDX-License-Identifier: GPL-2.0
/* Several structs overlay the memory map, and the module cannot tell them all apart. */
#include "types/infer.h"

/* Whether the code finds a lock where @type has none. */
static bool misses_lock(struct namer *namer, const struct site *site, struct ctype *type)
{
	const struct claim *claim;

	if (!(namer->profile->codes.items[site->code].flags & CODE_LOCKING))
		return false;
	claim = witness_holder(witness_of(&namer->witnesses, site), CLAIMS_COMMON);
	return claim && claim->part.type->is_lock &&
	       !ctype_embeds(type, site->object_offset + claim->part.offset, claim->part.type);
}

void infer_page(struct namer *namer, struct sites sites)
{
	const u32 object = sites.items[0]->object;
	struct ctype *type = namer_type(namer, object), *table;
	struct conclusion conclusion;

	sites_for_each(site, sites) {
		if (!type || !misses_lock(namer, site, type))
			continue;
		table = btf_types_type(namer->kernel.types, "struct ptdesc");
		if (!table || misses_lock(namer, site, table))
			return;
		conclude(&conclusion, table, CONFIDENCE_LIKELY,
			 "lies in the memory map, and has the lock of a page table");
		namer_set_type(namer, object, &conclusion);
		return;
	}
}
