// SPDX-License-Identifier: GPL-2.0
/*
 * A pretend kernel, which is never run. Each LOAD() leaves the address of its
 * instruction in a variable, so that a test can make up a sample of it.
 */
#include <stdint.h>

#define __apart __attribute__((__noinline__, __used__))

#define MARK(name)                                                                \
	"\n.pushsection .data\n.balign 8\n.size at_" #name ", 8\n.type at_" #name \
	", @object\nat_" #name ": .quad 1b\n.popsection"

#define LOAD(name, place)                                                             \
	({                                                                            \
		typeof(place) loaded;                                                 \
		asm volatile("1: mov %1, %0" MARK(name) : "=r"(loaded) : "m"(place)); \
		loaded;                                                               \
	})

/* Hides from the compiler what a function does with its arguments. */
#define ESCAPE(value) ({ asm volatile("" : : "r"(value) : "memory"); })

struct atomic {
	long counter;
};

struct spinlock {
	int word;
};

struct list_head {
	struct list_head *next, *prev;
};

struct lockref {
	union {
		unsigned long lock_count;
		struct {
			struct spinlock lock;
			int count;
		};
	};
};

/* Makes struct list_head the building block that it is in a kernel. */
struct lists {
	struct list_head a, b, c, d, e, f;
} lists;

/* Members of every kind. */
struct sundry {
	struct atomic users; /* 0 */
	struct {
		int x;
		short y[6];
	} cells[2]; /* 8 */
	union { /* 40 */
		unsigned long whole;
		struct {
			int low, high;
		};
	};
	union { /* 48 */
		struct list_head queue;
		long first_word;
	};
	unsigned int ready : 1, busy : 3; /* 64 */
	struct spinlock lock; /* 68 */
	struct lockref ref; /* 72 */
	char name[12]; /* 80 */
	long apart __attribute__((__aligned__(64))); /* 128 */
} sundry;

static struct {
	int first, second;
} anonymous __attribute__((__used__));

uint64_t counters[2][4];
struct spinlock lone_lock;

/* Three structs that share kmalloc-256; the last two have one shape. */
struct apple {
	long colour;
	struct spinlock lock;
	struct list_head link;
	char flesh[200];
};

struct pear {
	void *stalk[3];
	long weight;
	char flesh[200];
};

struct quince {
	void *stalk[3];
	long weight;
	char flesh[200];
};

struct tree {
	long age;
	struct pear *pear;
	struct quince *quince;
	struct list_head apples;
	void *private;
	struct seed *seeds;
};

struct seed {
	long kernel, husk, wing;
};

/* One is embedded in each of two others, as an inode is. */
struct node {
	long number;
	long size;
	struct node *parent;
	char rest[120];
};

struct red_node {
	long red[5];
	struct node node;
};

struct blue_node {
	long blue[5];
	struct node node;
	long more[4];
};

struct gadget_state {
	short mode;
	char flag;
	struct spinlock lock;
	int level;
	short low, high;
	long total;
	long spare[5];
};

struct message {
	int length;
	long words[];
};

/* For layouts: reads and writes meet on the first line, and the second is cold. */
struct table {
	long hits;
	long limit;
	long cold[6];
	long errors;
	long spare;
	long colder[6];
};

struct shelf {
	long label[8];
	struct table table;
} shelf __attribute__((__aligned__(64)));

struct tally {
	long count, other;
} tallies[2] __attribute__((__aligned__(64)));

struct quince *some_quince;
struct red_node *some_red;
struct blue_node *some_blue;
struct gadget_state *some_gadget;

__apart void _text(void)
{
	static int local_static __attribute__((__used__));
}

__apart int spin_lock(struct spinlock *lock)
{
	return LOAD(lock, lock->word);
}

__apart long peek(void *word)
{
	return LOAD(untyped, *(long *)word);
}

__apart int peek_int(void *word)
{
	return LOAD(untyped_int, *(int *)word);
}

__apart void peek_busy(char *flags)
{
	asm volatile("1: testb $0xe, %0" MARK(busy_bits) : : "m"(*flags) : "cc");
}

__apart void *list_next(struct list_head *head)
{
	return LOAD(link, head->next);
}

__apart void eat(struct apple *apple)
{
	ESCAPE(apple);
}

__apart struct pear *pick(struct tree *tree)
{
	ESCAPE(tree);
	return tree->pear;
}

__apart long by_parameter(int unused, struct apple *apple)
{
	ESCAPE(unused);
	return LOAD(parameter, apple->colour);
}

__apart long by_member(struct tree *tree)
{
	return LOAD(member, tree->quince->weight);
}

__apart long by_result(struct tree *tree)
{
	return LOAD(result, pick(tree)->weight);
}

__apart long by_use(struct tree *tree)
{
	struct apple *apple = tree->private;
	const long colour = LOAD(use, apple->colour);

	eat(apple);
	return colour;
}

__apart long either_fruit(struct tree *tree, int which)
{
	long *weight = which ? &tree->pear->weight : &tree->quince->weight;

	return LOAD(either, *weight);
}

/* The last link is in the tree, and in no apple. */
__apart void eat_all(struct tree *tree)
{
	struct list_head *link = tree->apples.next, *next = LOAD(maybe_head, link->next);

	if (next != link)
		eat((void *)link - __builtin_offsetof(struct apple, link));
}

__apart int lock_apple(struct apple *apple)
{
	int word = spin_lock(&apple->lock);

	asm volatile("1: nop" MARK(after_lock) : "+a"(word));
	return word;
}

__apart long seed_husk(struct tree *tree, long index)
{
	return LOAD(element, tree->seeds[index].husk);
}

__apart long node_size(struct node *node)
{
	return LOAD(embedded, node->size);
}

__apart void paint(struct red_node *red)
{
	ESCAPE(red);
}

/* Only some nodes are red. The loop makes the pointer one of two values. */
__apart void paint_if_red(struct node *node)
{
	do {
		if (LOAD(maybe_red, node->size))
			paint((void *)node - __builtin_offsetof(struct red_node, node));
		node = node->parent;
	} while (node);
}

__apart long gadget_update(struct tree *tree)
{
	struct gadget_state *state = tree->private;

	spin_lock(&state->lock);
	return LOAD(shape, state->total) + state->mode + state->flag + state->level + state->high;
}

__apart long message_word(struct message *message)
{
	return LOAD(flexible, message->words[3]);
}

__apart void *kmem_cache_alloc(void *object)
{
	return LOAD(free_pointer, *(void **)object);
}
