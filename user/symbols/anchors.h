/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A System.map does not say which kernel it is of. It is judged by anchors:
 * symbols whose addresses in the recorded kernel are known.
 */
#ifndef KC2C_SYMBOLS_ANCHORS_H
#define KC2C_SYMBOLS_ANCHORS_H

#include "profile/profile.h"
#include "symbols/symtab.h"

struct anchor {
	const char *name;
	u64 addr;
};

struct anchors {
	VEC(struct anchor) list;
	u64 end; /* _etext or _edata, as perf.data has one of them; or 0 */
};

struct fit {
	u64 slide; /* from the table's addresses to the recorded ones: KASLR's offset */
	u32 nr_agreed; /* anchors, beside the one that gave the slide */
};

void anchors_add(struct anchors *anchors, const char *name, u64 addr);
/* Each takes those outside modules. @symtab may be NULL. */
void anchors_add_symtab(struct anchors *anchors, const struct symtab *symtab);
void anchors_add_profile(struct anchors *anchors, const struct profile *profile);

/* Fails if any anchor contradicts @symtab, or none places it. @path is for errors. */
int anchors_fit(const struct anchors *anchors, const struct symtab *symtab, const char *path,
		struct fit *fit);

/*
 * For a map that no anchor agreed with: fails if its file is named after another
 * release than @release, or if its image ends elsewhere. Neither proves it right.
 */
int anchors_check_outline(const struct anchors *anchors, const struct symtab *symtab,
			  const char *path, const char *release, const struct fit *fit);

#endif
