/* SPDX-License-Identifier: GPL-2.0 */
/* The rules that give kernel memory a type from evidence. docs/types.md explains them. */
#ifndef KC2C_TYPES_INFER_H
#define KC2C_TYPES_INFER_H

#include "types/namer.h"

/* Code puns types now and then: a queue's head passes for one of its entries. */
#define VOICES_PER_DISSENT 8

/* A slab cache, as far as it narrows down the type of its objects. */
struct cache {
	const char *name;
	VEC(char *) aliases; /* the caches that were merged into it */
	bool generic; /* one of a series of sizes, as those of kmalloc() are */
	bool shared; /* generic or merged, so its objects differ in type */
	/* The sizes of the structs that it may hold. */
	u32 min_size;
	u32 max_size;
	struct ctypes seen; /* what its objects were found to be */
	struct ctypes fitting; /* every struct of those sizes; see cache_fitting() */
	bool searched;
};

/* cache.c */
void cache_init(struct cache *cache, const struct namer *namer, const struct object *object);
void cache_free(struct cache *cache);
const struct ctypes *cache_fitting(struct cache *cache, const struct namer *namer);
void cache_saw(struct cache *cache, struct ctype *type);
/* Whether an instance of @type can be the whole of one of its objects. */
bool cache_fits(const struct cache *cache, struct ctype *type);
/* The name of the cache, or an alias, that is the name of @type but for filler; or NULL. */
const char *cache_names(const struct cache *cache, struct ctype *type);
/* Whether two names share a word that says something, and is not in @except. */
bool names_related(const char *a, const char *b, const char *except);

/* One instruction at one offset. */
struct voice {
	const struct site *site;
	const struct witness *witness;
	u64 count;
};

struct voices {
	struct voice *items;
	u32 len;
	u32 capacity;
};

/* voices.c: the busiest of those that may say something of a type, in that order. */
void voices_choose(struct namer *namer, struct sites sites, u32 limit, struct voices *chosen);

/* dedicated.c: the type of all the objects of a cache that is not shared. */
void infer_cache(struct namer *namer, struct cache *cache, struct sites sites,
		 struct conclusion *conclusion);

enum effort {
	EFFORT_WHOLE, /* give up unless some code points to the whole slab object */
	EFFORT_PARTS,
	EFFORT_SHAPE, /* also search for a struct around the parts */
};

/*
 * pieces.c: types what the code points to within one object, or within memory of
 * unknown bounds, and moves sites to new objects. @cache is NULL outside a slab.
 * Returns false if it gave up.
 */
bool infer_pieces(struct namer *namer, struct cache *cache, struct sites sites, enum effort effort);

/* shape.c: the type of a slab object that no pointer gives away. */
void infer_shape(struct namer *namer, struct cache *cache, struct sites sites,
		 struct conclusion *conclusion);

/*
 * These weigh all that the function of @witness accesses through the same pointer,
 * against a @type that starts @offset bytes before the sampled access.
 */
bool shape_allows(const struct witness *witness, struct ctype *type, s64 offset);
bool shape_speaks_for(const struct witness *witness, struct ctype *type, s64 offset);

/* pages.c: corrects the type of one entry of the memory map. */
void infer_page(struct namer *namer, struct sites sites);

#endif
