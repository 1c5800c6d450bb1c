/* SPDX-License-Identifier: GPL-2.0 */
/* The rules that give kernel memory a type from evidence. docs/types.md explains them. */
#ifndef KC2C_TYPES_INFER_H
#define KC2C_TYPES_INFER_H

#include "types/namer.h"

/* A slab cache, as far as it narrows down the type of its objects. */
struct cache {
	const char *name;
	VEC(char *) aliases; /* the caches that were merged into it */
	bool generic; /* one of a series of sizes, as those of kmalloc() are */
	bool shared; /* generic or merged, so its objects differ in type */
	/* The sizes of the structs that it may hold. */
	u32 min_size;
	u32 max_size;
	bool reused; /* one address was seen to hold different types */
	ctypes seen; /* what its objects were found to be */
	ctypes fitting; /* every struct of those sizes; see cache_fitting() */
	bool searched;
};

/* cache.c */
void cache_init(struct cache *cache, const struct namer *namer, const struct object *object);
void cache_free(struct cache *cache);
const ctypes *cache_fitting(struct cache *cache, const struct namer *namer);
/* Whether an instance of @type can be the whole of one of its objects. */
bool cache_fits(const struct cache *cache, struct ctype *type);
/* The name of the cache, or an alias, that is the name of @type but for filler; or NULL. */
const char *cache_names(const struct cache *cache, struct ctype *type);
/* Whether two names share a word that says something. */
bool names_related(const char *a, const char *b);

/* dedicated.c: the type of all the objects of a cache that is not shared. */
void infer_cache(struct namer *namer, struct cache *cache, struct sites sites,
		 struct conclusion *conclusion);

/*
 * pieces.c: types what the code points to within one object, or within memory of
 * unknown bounds. May move sites to new objects. @cache may be NULL.
 */
void infer_pieces(struct namer *namer, struct cache *cache, struct sites sites);

/* shape.c: the type of a slab object that no pointer gives away. */
void infer_shape(struct namer *namer, struct cache *cache, struct sites sites,
		 struct conclusion *conclusion);

/* Whether every access that its function makes through the same pointer fits @type. */
bool shape_allows(const struct witness *witness, struct ctype *type, s64 offset);

#endif
