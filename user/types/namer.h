/* SPDX-License-Identifier: GPL-2.0 */
/* What the steps of types_resolve() share. */
#ifndef KC2C_TYPES_NAMER_H
#define KC2C_TYPES_NAMER_H

#include "types/dwarf_types.h"
#include "types/witness.h"

/* Some sites that have no type yet, in order of their addresses. */
struct sites {
	struct site **items;
	u32 len;
};

/* Declares @site. */
#define sites_for_each(site, sites)                          \
	for (struct site **site##_at = (sites).items, *site; \
	     site##_at < (sites).items + (sites).len && ((site) = *site##_at); site##_at++)

/* A conclusion about some memory. */
struct conclusion {
	struct ctype *type; /* NULL for none */
	enum confidence confidence;
	char evidence[256];
};

struct namer {
	struct profile *profile;
	struct kernel kernel;
	struct operands operands;
	struct witnesses witnesses;
	struct dwarf_types dwarf;
	VEC(struct ctype *) types; /* by object; only those that were typed in this run */
};

static inline struct object *object_of(const struct namer *namer, const struct site *site)
{
	return &namer->profile->objects.items[site->object];
}

static inline bool object_is_variable(const struct object *object)
{
	return object->name && object->binary &&
	       (object->class == OBJECT_GLOBAL || object->class == OBJECT_PERCPU_STATIC ||
		object->class == OBJECT_USER_GLOBAL);
}

/* A line with no more than this part of all contention counts as having none. */
#define NEGLIGIBLE_SHARE 100000

static inline bool site_is_on_contended_line(const struct namer *namer, const struct site *site)
{
	return namer->profile->lines.items[site->line].base.samples[KC2C_CONTENDED] >
	       namer->profile->stats.contended / NEGLIGIBLE_SHARE;
}

__printf(4, 5) void conclude(struct conclusion *conclusion, struct ctype *type,
			     enum confidence confidence, const char *evidence, ...);
void namer_set_type(struct namer *namer, u32 object, const struct conclusion *conclusion);
struct ctype *namer_type(const struct namer *namer, u32 object);

/* False for user memory, and for pages that hold bytes or entries. */
bool site_may_hold_structs(const struct namer *namer, const struct site *site);

/* The steps, in their order. Each leaves alone what has a type. */

/* declared.c: globals, and objects that come with the name of their type. */
void type_declared(struct namer *namer, const struct naming_input *input);
/* infer.c: kernel memory, from evidence. */
void type_by_evidence(struct namer *namer);
/* fields.c: the members. */
void name_fields(struct namer *namer);

#endif
