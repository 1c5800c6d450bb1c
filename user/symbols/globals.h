/* SPDX-License-Identifier: GPL-2.0 */
/* Gives sites their objects, with one object for each global however often it is named. */
#ifndef KC2C_SYMBOLS_GLOBALS_H
#define KC2C_SYMBOLS_GLOBALS_H

#include "profile/profile.h"
#include "symbols/symtab.h"

struct globals {
	struct profile *profile;
	struct map objects;
	struct map lines; /* whose neighbours have been added */
	struct map whole_lines; /* the objects of globals_place_line() */
	struct former *formers; /* by site */
	/* Most sites are of the same global as the one before. */
	const struct symbol *last_symbol;
	u64 last_line;
	u32 last_object;
};

/* Where a site's address lies in a table. */
struct global_hit {
	const struct symtab *symtab;
	u64 addr; /* in the table's terms */
	const struct symbol *symbol; /* the variable there; see find_variable() */
	u64 slide; /* from the table's addresses to an object's symbol_addr */
	/* The class, detail, binary, node and CPU that its objects take. */
	struct object pattern;
};

void globals_begin(struct globals *globals, struct profile *profile);
/* Drops the objects that have lost all their sites, so indexes change. */
void globals_end(struct globals *globals);

/* The variable that holds @addr, or NULL. */
const struct symbol *find_variable(const struct symtab *symtab, u64 addr);

/* Adds the globals of the line of @site, and gives it its own. */
void globals_place(struct globals *globals, struct site *site, const struct global_hit *hit);

/* Gives @site an object that stands for its whole line and says only what kind of memory it is. */
void globals_place_line(struct globals *globals, struct site *site, enum object_class class,
			const char *name, const char *detail);

#endif
