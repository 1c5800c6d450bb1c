// SPDX-License-Identifier: GPL-2.0
/* Marks the locking code, and the user stacks that frame pointers could not follow. */
#include "symbols/frames.h"
#include "symbols/patterns.h"
#include "symbols/resolver.h"

static const char *const kernel_locking[] = {
	/* Spinning locks. */
	"_raw_*lock*", "do_raw_*lock", "raw_spin_rq_*lock*", "queued_*lock*",
	"native_queued_spin_*", "__pv_queued_spin_*", "__raw_callee_save___pv_queued_spin_*",
	".slowpath", "pv_wait_*", "pv_kick_node", "pv_hash", "pv_unhash", "kvm_wait", "osq_*",
	/* Sleeping locks. */
	"mutex_*", "__mutex_*", "ww_mutex_*", "__ww_mutex_*", "rt_mutex_*", "__rt_mutex_*",
	"rt_spin_*", "rt_read_*lock", "rt_write_*lock", "rtlock_*", "rwbase_*", "rwsem_*",
	"__rwsem_*", "down", "down_read*", "down_write*", "down_interruptible", "down_killable",
	"down_timeout", "down_trylock", "downgrade_write", "__down*", "up", "up_read*", "up_write*",
	"__up", "__up[._]*", "percpu_down_*", "percpu_up_*", "__percpu_down_*", "percpu_rwsem_*",
	"ldsem_*",
	/* Lockdep. */
	"lock_acquire*", "__lock_acquire*", "lock_release", "lock_contended", NULL
};

static const char *const user_locking[] = {
	"pthread_mutex_*",     "pthread_rwlock_*",	 "pthread_spin_*",     "_*_pthread_mutex_*",
	"_*_pthread_rwlock_*", "_*_lll_*lock*",		 "mtx_*lock",	       "__gthread_*mutex_*",
	"std::*mutex::*",      "std::lock_guard<*",	 "std::unique_lock<*", "std::scoped_lock<*",
	"std::shared_lock<*",  "std::*::Mutex*::*lock*", "std::*::RwLock*::*", NULL
};

/* The runtimes' functions that call main() and the routines of threads. */
static const char *const outermost[] = { "_start",
					 "__libc_start_*",
					 "start_thread",
					 "clone",
					 "clone3",
					 "__clone*",
					 "__start_context",
					 "std::thread::_State_impl<*",
					 "std::__1::__thread_proxy*",
					 "std::rt::lang_start*",
					 "std::sys*::__rust_begin_short_backtrace*",
					 NULL };

static const char *const c_libraries[] = { "libc.so*", "libc-*.so", "libpthread*", "ld-*.so*",
					   NULL };

static void mark_locking(struct profile *profile)
{
	struct map known = {}; /* by symbol: 1 + whether it locks */

	vec_for_each(code, &profile->codes) {
		u32 *locks = map_slot(&known, code->symbol, code_is_kernel(code));

		if (!*locks)
			*locks = 1 +
				 matches_any(profile_str(profile, code->symbol),
					     code_is_kernel(code) ? kernel_locking : user_locking);
		code->flags &= ~CODE_LOCKING;
		code->flags |= *locks > 1 ? CODE_LOCKING : 0;
	}
	map_free(&known);
}

static bool in_c_library(const struct profile *profile, const struct code *code)
{
	return matches_any(basename(profile_str(profile,
						profile->binaries.items[code->binary].path)),
			   c_libraries);
}

enum effect {
	UNDECIDED,
	FOLLOWED,
	OUTERMOST,
	/* The walk passes over its caller, and then goes on only by luck. */
	BREAKS,
};

struct walk {
	const struct resolver *resolver;
	u8 *effects; /* by code */
	struct map omits; /* by binary: 1 + image_omits_frame_pointers() */
};

static bool binary_omits(struct walk *walk, u32 binary, struct image *image)
{
	u32 *known = map_slot(&walk->omits, binary, 0);

	if (!*known)
		*known = 1 + image_omits_frame_pointers(image);
	return *known > 1;
}

static enum effect find_effect(struct walk *walk, const struct code *code,
			       const struct origin *origin)
{
	const struct profile *profile = walk->resolver->profile;
	enum frame_kind kind;

	if (code_is_kernel(code) || !origin->image)
		return FOLLOWED;
	if (matches_any(profile_str(profile, code->symbol), outermost))
		return OUTERMOST;
	kind = frame_at(origin->image, origin->addr);

	/* Even with frame pointers, a compiler gives a leaf function no frame. */
	if (kind == FRAME_NONE)
		return binary_omits(walk, code->binary, origin->image) ? BREAKS : FOLLOWED;
	return kind == FRAME_UNLINKED ? BREAKS : FOLLOWED;
}

static enum effect effect_of(struct walk *walk, u32 id)
{
	if (walk->effects[id] == UNDECIDED)
		walk->effects[id] = find_effect(walk, &walk->resolver->profile->codes.items[id],
						&walk->resolver->origins[id]);
	return walk->effects[id];
}

/*
 * Most C libraries have no frame pointers, and stand at both ends of a stack.
 * At the outer end nothing is lost; a stripped one has no name there. At the
 * inner end, a system call's wrapper hides one caller, and is to be expected.
 */
static bool c_library_cuts(const struct code *code, u32 position, bool last)
{
	if (code->flags & CODE_RETURN)
		return code->symbol || !last;
	return position == 0;
}

/* A register that held no frame pointer leads to words that are not return addresses. */
static void drop_junk(const struct resolver *resolver, struct stack *stack)
{
	const struct code *codes = resolver->profile->codes.items;
	const u32 *ids = resolver->profile->ids.items + stack->first;

	for (u32 i = 1; i < stack->len; i++)
		if (!code_is_kernel(&codes[ids[i - 1]]) &&
		    (code_is_kernel(&codes[ids[i]]) || resolver->origins[ids[i]].stray))
			stack->len = i;
}

static void find_cut(struct walk *walk, struct stack *stack)
{
	const struct profile *profile = walk->resolver->profile;
	const u32 *ids = profile->ids.items + stack->first;

	drop_junk(walk->resolver, stack);
	for (u32 i = 0; i < stack->len; i++) {
		const struct code *code = &profile->codes.items[ids[i]];
		const enum effect effect = effect_of(walk, ids[i]);

		if (effect == OUTERMOST)
			return;
		if (effect != BREAKS)
			continue;
		if (!in_c_library(profile, code)) {
			stack->cut_in = code->binary;
			stack->len = i + 1;
		} else if (c_library_cuts(code, i, i + 1 == stack->len)) {
			stack->cut_in = code->binary;
		}
	}
}

void resolve_stacks(struct resolver *resolver)
{
	struct profile *profile = resolver->profile;
	struct walk walk = { .resolver = resolver, .effects = xcalloc(profile->codes.len, 1) };

	mark_locking(profile);
	vec_for_each(stack, &profile->stacks)
		find_cut(&walk, stack);
	map_free(&walk.omits);
	free(walk.effects);
}
