// SPDX-License-Identifier: GPL-2.0
/*
 * What a struct page tells of its memory.
 *
 * No reference is taken, since that would write to a line that may be the very
 * one under study. Any page may thus change its use between two reads, and all
 * that it points to may be freed: every read here is allowed to fault, and
 * flags are tested on a copy, where the kernel's assertions cannot trip.
 */
#include <linux/fs.h>
#include <linux/kfence.h>
#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <asm/word-at-a-time.h>

#include "owner_private.h"

struct page_use {
	enum kc2c_owner_kind kind;
	unsigned long index; /* of the page, from its head */
	bool compound;
	unsigned long holder; /* the kmem_cache or the address_space */
};

/* All that tells one cache or file from its successor at the same address. */
struct holder {
	char name[KC2C_OWNER_NAME_LEN];
	u64 id;
	u32 stride;
	u32 merged;
};

static __always_inline struct page_use read_use(const struct kc2c_offsets *offsets,
						const struct page *page)
{
	/* It may be stale at once, which the test of the copy catches. */
	const struct page *head = data_race(compound_head(page));
	struct page_use use = { .kind = KC2C_OWNER_PAGE, .index = page - head };
	struct page copy[2] = {}; /* a test of a head may look at the next page */

	/* A page that is its own head has just been read, and so cannot fault. */
	if (head == page)
		data_race(memcpy(copy, page, sizeof(*page))); /* only the copy is tested */
	else if (!kc2c_peek(copy[0], head, 0))
		return use;
	if (PagePoisoned(copy) || PageTail(copy))
		return use;

	use.compound = PageHead(copy);
	if (PageSlab(copy)) {
		use.kind = KC2C_OWNER_SLAB;
		if (offsets->slab_cache)
			memcpy(&use.holder, (void *)copy + offsets->slab_cache, sizeof(use.holder));
	} else if (PageTable(copy)) {
		use.kind = KC2C_OWNER_PAGE_TABLE;
	} else if (PageAnon(copy)) {
		/* Other users of a page keep what they like in its mapping. */
		if (folio_test_swapbacked((struct folio *)copy) || PageUptodate(copy))
			use.kind = KC2C_OWNER_ANON_PAGE;
	} else if (copy->mapping) {
		use.kind = KC2C_OWNER_FILE_PAGE;
		use.holder = (unsigned long)copy->mapping;
	}
	return use;
}

/* Folds a string into @print, and copies it to @name, if that is given. Both may be cut short. */
static __always_inline bool read_name(unsigned long from, u64 *print, char *name)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	bool ended = false;

	for (size_t at = 0; at < KC2C_OWNER_NAME_LEN && !ended; at += sizeof(long)) {
		unsigned long word, zeros;

		if (!kc2c_peek(word, from, at))
			return false;
		ended = has_zero(word, &zeros, &constants);
		if (ended)
			word &= zero_bytemask(
				create_zero_mask(prep_zero_mask(word, zeros, &constants)));
		*print = kc2c_hash(*print, word);
		if (name)
			memcpy(name + at, &word, sizeof(word));
	}
	return true;
}

static __always_inline bool read_cache(const struct kc2c_offsets *offsets, unsigned long cache,
				       u64 *print, struct holder *holder)
{
	unsigned long name;
	u32 stride;
	int users;

	if (!kc2c_peek(name, cache, offsets->cache_name) ||
	    !kc2c_peek(stride, cache, offsets->cache_size) || !stride ||
	    !kc2c_peek(users, cache, offsets->cache_refcount))
		return false;
	*print = kc2c_hash(cache, 2ULL * stride + (users > 1));
	if (holder) {
		holder->stride = stride;
		holder->merged = users > 1;
	}
	return read_name(name, print, holder ? holder->name : NULL);
}

static __always_inline bool read_file(unsigned long mapping, u64 *print, struct holder *holder)
{
	unsigned long inode, its_mapping, sb;
	u64 id;

	if (!kc2c_peek(inode, mapping, offsetof(struct address_space, host)) ||
	    !kc2c_peek(its_mapping, inode, offsetof(struct inode, i_mapping)) ||
	    its_mapping != mapping || !kc2c_peek(id, inode, offsetof(struct inode, i_ino)) ||
	    !kc2c_peek(sb, inode, offsetof(struct inode, i_sb)))
		return false;
	*print = kc2c_hash(mapping, id);
	if (holder)
		holder->id = id;
	return read_name(sb + offsetof(struct super_block, s_id), print,
			 holder ? holder->name : NULL);
}

/*
 * Returns the fingerprint of the page's cache or file, or 0 if it has none.
 * The handler needs no more, and passes no @holder.
 */
static __always_inline u64 read_holder(const struct kc2c_offsets *offsets,
				       const struct page_use *use, struct holder *holder)
{
	u64 print;

	if (holder)
		*holder = (struct holder){};
	if (use->kind == KC2C_OWNER_SLAB ? !read_cache(offsets, use->holder, &print, holder) :
					   !read_file(use->holder, &print, holder))
		return 0;
	return print >> (64 - KC2C_TAG_PRINT_BITS) | 1;
}

static __always_inline const struct page *linear_page(unsigned long addr, u64 phys)
{
	if (!phys || phys >> MAX_PHYSMEM_BITS || addr != (unsigned long)__va(phys))
		return NULL;
	return pfn_to_online_page(PHYS_PFN(phys));
}

static union kc2c_tag tag_of_memory(const struct kc2c_offsets *offsets, const struct page *page,
				    unsigned long addr)
{
	const struct page_use use = read_use(offsets, page);
	union kc2c_tag tag = { .kind = use.kind };

	if (use.kind == KC2C_OWNER_FILE_PAGE) {
		tag.print = read_holder(offsets, &use, NULL);
		if (!tag.print)
			tag.kind = KC2C_OWNER_PAGE;
	} else if (use.kind == KC2C_OWNER_SLAB) {
		/* KFENCE puts an object at either end of a page. */
		if (use.index >> KC2C_TAG_INDEX_BITS || is_kfence_address((void *)addr))
			return tag;
		tag.index = use.index;
		tag.print = read_holder(offsets, &use, NULL);
	}
	return tag;
}

/* The struct page that @addr lies in, if any. */
static __always_inline const struct page *struct_page_at(unsigned long addr)
{
#ifdef CONFIG_SPARSEMEM_VMEMMAP
	const unsigned long pfn = (addr - (unsigned long)vmemmap) / sizeof(struct page);

	if (!(pfn >> (MAX_PHYSMEM_BITS - PAGE_SHIFT)))
		return pfn_to_online_page(pfn);
#endif
	return NULL;
}

static noinline union kc2c_tag tag_of_struct(const struct kc2c_offsets *offsets,
					     const struct page *page)
{
	const struct page_use use = read_use(offsets, page);
	const bool is_folio = use.kind == KC2C_OWNER_ANON_PAGE || use.kind == KC2C_OWNER_FILE_PAGE;

	if (use.kind == KC2C_OWNER_SLAB && !use.index)
		return (union kc2c_tag){ .kind = KC2C_OWNER_STRUCT_SLAB };
	/* A compound page has at least two; the words of a small folio are those of its page. */
	if (is_folio && use.compound && use.index < 2 &&
	    sizeof(struct folio) >= 2 * sizeof(struct page))
		return (union kc2c_tag){ .kind = KC2C_OWNER_STRUCT_FOLIO, .index = use.index };
	return (union kc2c_tag){ .kind = KC2C_OWNER_STRUCT_PAGE };
}

static noinline u64 page_tag(const struct kc2c_owners *owners, unsigned long addr, u64 phys)
{
	const struct page *page = linear_page(addr, phys);
	union kc2c_tag tag = {};

	if (page) {
		tag = tag_of_memory(&owners->offsets, page, addr);
	} else {
		page = struct_page_at(addr);
		if (page)
			return tag_of_struct(&owners->offsets, page).word;
	}
	/* Only these kinds of memory can be a part of a cgroup. */
	if (tag.kind == KC2C_OWNER_UNKNOWN || tag.kind == KC2C_OWNER_PAGE ||
	    tag.kind == KC2C_OWNER_SLAB)
		tag.clock = kc2c_cgroups_clock(owners);
	return tag.word;
}

u64 kc2c_owner_tag(const struct kc2c_owners *owners, u64 addr, u64 phys)
{
	const union kc2c_tag own_stack = { .kind = KC2C_OWNER_STACK };

	/* In task context, the sample was submitted and is of some other task. */
	if (addr - (unsigned long)task_stack_page(current) < THREAD_SIZE && !in_task())
		return own_stack.word;
	return page_tag(owners, addr, phys);
}

/* Whether the page still has the cache or file that it had when it was sampled. */
static bool read_again(const struct kc2c_offsets *offsets, const struct kc2c_query *query,
		       struct page_use *use, struct holder *holder)
{
	const struct page *page = linear_page(query->addr, query->phys);

	if (!page)
		return false;
	*use = read_use(offsets, page);
	return use->kind == query->tag.kind &&
	       read_holder(offsets, use, holder) == query->tag.print;
}

static u32 add_holder(struct kc2c_owners *owners, const struct kc2c_query *query)
{
	const struct kc2c_offsets *offsets = &owners->offsets;
	u32 size = PAGE_SIZE, first = 0, index = 0;
	struct kc2c_owner *owner;
	struct holder holder;
	struct page_use use;

	if (!read_again(offsets, query, &use, &holder))
		return 0;
	/* The second reading shows that the cache lived through these two. */
	if (use.kind == KC2C_OWNER_SLAB &&
	    (!kc2c_peek(size, use.holder, offsets->cache_object_size) ||
	     !kc2c_peek(first, use.holder, offsets->cache_red_left_pad) ||
	     !read_again(offsets, query, &use, &holder) || (u64)first + size > holder.stride))
		return 0;

	owner = kc2c_owner_add(owners, use.kind, query->tag.print, &index);
	if (owner) {
		owner->flags = holder.merged ? KC2C_OWNER_F_MERGED : 0;
		owner->id = holder.id;
		owner->size = size;
		owner->stride = holder.stride;
		owner->first = first;
		memcpy(owner->name, holder.name, sizeof(owner->name) - 1);
	}
	return index;
}

static u32 find_holder(struct kc2c_owners *owners, const struct kc2c_query *query)
{
	if (!query->tag.print)
		return 0;
	return kc2c_owner_find(owners, query->tag.kind, query->tag.print) ?:
									    add_holder(owners, query);
}

static u32 identify_slab(struct kc2c_owners *owners, struct kc2c_query *query)
{
	const u32 in_slab = query->tag.index * PAGE_SIZE + offset_in_page(query->addr);
	const u32 index = find_holder(owners, query);
	const struct kc2c_owner *cache = &owners->table[index];

	/* What lies between two objects is the allocator's. */
	if (!index || in_slab < cache->first ||
	    (in_slab - cache->first) % cache->stride >= cache->size)
		return kc2c_owner_sized(owners, KC2C_OWNER_SLAB, 0);
	query->offset = (in_slab - cache->first) % cache->stride;
	return index;
}

static u32 identify_struct(struct kc2c_owners *owners, struct kc2c_query *query)
{
	const size_t pages = query->tag.kind == KC2C_OWNER_STRUCT_FOLIO ? 2 : 1;
	const struct page *page = struct_page_at(query->addr);

	if (!page)
		return 0;
	query->offset = query->addr - (unsigned long)(page - query->tag.index);
	return kc2c_owner_sized(owners, query->tag.kind, pages * sizeof(*page));
}

u32 kc2c_page_identify(struct kc2c_owners *owners, struct kc2c_query *query)
{
	switch (query->tag.kind) {
	case KC2C_OWNER_SLAB:
		return identify_slab(owners, query);
	case KC2C_OWNER_STRUCT_PAGE:
	case KC2C_OWNER_STRUCT_FOLIO:
	case KC2C_OWNER_STRUCT_SLAB:
		return identify_struct(owners, query);
	case KC2C_OWNER_PAGE:
		return kc2c_owner_sized(owners, KC2C_OWNER_PAGE, 0);
	default:
		query->offset = offset_in_page(query->addr);
		return find_holder(owners, query) ?:
			       kc2c_owner_sized(owners, query->tag.kind, PAGE_SIZE);
	}
}

static bool is_kmalloc_cache(unsigned long cache)
{
	const unsigned long *caches = (const void *)kmalloc_caches;

	for (size_t i = 0; cache && i < sizeof(kmalloc_caches) / sizeof(void *); i++)
		if (caches[i] == cache)
			return true;
	return false;
}

static bool offsets_fit_kmalloc(const struct kc2c_offsets *offsets, u32 size)
{
	void *object = kmalloc(size, GFP_KERNEL);
	struct holder holder = {};
	struct page_use use;
	u32 object_size;

	if (!object)
		return false;
	use = read_use(offsets, virt_to_page(object));
	kfree(object);

	return use.kind == KC2C_OWNER_SLAB && is_kmalloc_cache(use.holder) &&
	       read_holder(offsets, &use, &holder) && strstarts(holder.name, "kmalloc-") &&
	       kc2c_peek(object_size, use.holder, offsets->cache_object_size) &&
	       object_size == size && holder.stride >= size && holder.stride <= 4 * size;
}

/*
 * A cache's name goes back to the client, and the client's offsets lead to it.
 * So they must first lead to the right answers for objects that are known.
 */
bool kc2c_slab_offsets_hold(const struct kc2c_offsets *offsets)
{
	return offsets->slab_cache && offsets_fit_kmalloc(offsets, SZ_256) &&
	       offsets_fit_kmalloc(offsets, SZ_2K);
}
