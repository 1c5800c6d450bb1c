// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <unistd.h>

#include "record/owners.h"
#include "types/infer.h"

#define SLAB_DIR "/sys/kernel/slab"
#define MIN_WORD 3

struct word {
	const char *text;
	size_t len;
};

static bool is_filler(struct word word)
{
	static const char *const fillers[] = { "cache", "cachep", "info", "jar",   "pool",
					       "s",	"slab",	  "t",	  "struct" };

	for (size_t i = 0; i < ARRAY_SIZE(fillers); i++)
		if (strlen(fillers[i]) == word.len && !strncasecmp(word.text, fillers[i], word.len))
			return true;
	return false;
}

/* The next word of *@text that is not filler. It is empty at the end. */
static struct word next_word(const char **text)
{
	struct word word;

	do {
		while (**text && !isalnum((unsigned char)**text))
			++*text;
		word.text = *text;
		while (isalnum((unsigned char)**text))
			++*text;
		word.len = *text - word.text;
	} while (word.len && is_filler(word));
	return word;
}

static bool same_word(struct word a, struct word b)
{
	return a.len == b.len && !strncasecmp(a.text, b.text, a.len);
}

static bool same_words(const char *a, const char *b)
{
	for (bool any = false;; any = true) {
		const struct word word = next_word(&a);

		if (!same_word(word, next_word(&b)))
			return false;
		if (!word.len)
			return any;
	}
}

static bool has_word(const char *name, struct word word)
{
	for (struct word other; (other = next_word(&name)).len;)
		if (same_word(word, other))
			return true;
	return false;
}

bool names_related(const char *a, const char *b, const char *except)
{
	for (struct word word; (word = next_word(&a)).len;)
		if (word.len >= MIN_WORD && has_word(b, word) && !has_word(except, word))
			return true;
	return false;
}

const char *cache_names(const struct cache *cache, struct ctype *type)
{
	const char *tag = ctype_plain(type)->tag;

	if (cache->generic)
		return NULL;
	if (same_words(cache->name, tag))
		return cache->name;
	vec_for_each(alias, &cache->aliases)
		if (same_words(*alias, tag))
			return *alias;
	return NULL;
}

/* "kmalloc-cg-512", "memdup_user-2k". */
static bool is_named_for_size(const char *name, u64 size)
{
	const char *dash = strrchr(name, '-');
	char *unit;
	u64 number;

	if (!dash)
		return false;
	number = strtoull(dash + 1, &unit, 10);
	return size == number << (*unit == 'k' ? 10 : *unit == 'M' ? 20 : 0);
}

/* kmalloc() has the powers of two, 96 and 192. */
static u32 next_smaller_class(u32 size)
{
	if (size == 128 || size == 256)
		return size / 4 * 3;
	return size > 8 ? rounddown_pow_of_two(size - 1) : 0;
}

static bool read_link(DIR *dir, const char *name, char *target)
{
	const ssize_t len = readlinkat(dirfd(dir), name, target, NAME_MAX);

	target[max_t(ssize_t, len, 0)] = '\0';
	return len > 0;
}

/* The names of a merged cache are links to one directory. */
static void read_aliases(struct cache *cache)
{
	char own[NAME_MAX + 1], other[NAME_MAX + 1];
	DIR *dir = opendir(SLAB_DIR);
	const struct dirent *entry;

	if (!dir)
		return;
	if (read_link(dir, cache->name, own))
		while ((entry = readdir(dir)))
			if (entry->d_type == DT_LNK && read_link(dir, entry->d_name, other) &&
			    !strcmp(own, other))
				*vec_push(&cache->aliases) = xstrdup(entry->d_name);
	closedir(dir);
}

void cache_init(struct cache *cache, const struct namer *namer, const struct object *object)
{
	const bool merged = !strcmp(profile_str(namer->profile, object->detail), MERGED_CACHE);

	*cache = (struct cache){
		.name = profile_str(namer->profile, object->name),
		.min_size = object->size,
		.max_size = object->size,
	};
	cache->generic = is_named_for_size(cache->name, object->size);
	cache->shared = cache->generic || merged;

	if (cache->generic) {
		cache->min_size = next_smaller_class(object->size) + 1;
	} else if (merged) {
		/* Caches merge if their sizes round up to the same, and keep the largest. */
		const u32 align = clamp_t(u32, object->align, sizeof(long),
					  namer->profile->meta.line_size);

		cache->min_size = (object->size - 1) / align * align + 1;
		if (namer->kernel.live)
			read_aliases(cache);
	}
}

void cache_free(struct cache *cache)
{
	vec_for_each(alias, &cache->aliases)
		free(*alias);
	vec_free(&cache->aliases);
	vec_free(&cache->seen);
	vec_free(&cache->fitting);
}

const struct ctypes *cache_fitting(struct cache *cache, const struct namer *namer)
{
	if (!cache->searched)
		btf_types_structs(namer->kernel.types, cache->min_size, cache->max_size,
				  &cache->fitting);
	cache->searched = true;
	return &cache->fitting;
}

void cache_saw(struct cache *cache, struct ctype *type)
{
	vec_for_each(seen, &cache->seen)
		if (*seen == type)
			return;
	*vec_push(&cache->seen) = type;
}

bool cache_fits(const struct cache *cache, struct ctype *type)
{
	return type->size <= cache->max_size &&
	       (type->size >= cache->min_size || ctype_is_flexible(type));
}
