/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The little that the shared code needs from its surroundings, under the
 * kernel's names. It never allocates: callers hand it zeroed memory.
 */
#ifndef KC2C_PORT_H
#define KC2C_PORT_H

#ifdef __KERNEL__

#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/sched.h>
#include <linux/sort.h>
#include <linux/string.h>

#define kc2c_sort(base, n, size, cmp) sort(base, n, size, cmp, NULL)

#else

#include <assert.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* 64-bit values are long long, as in the kernel: print them with %llu. */
typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#ifndef ARRAY_SIZE /* the kselftest harness has one too */
#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#endif
#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))
#define ALIGN(x, a) (DIV_ROUND_UP(x, a) * (a))
#define container_of(ptr, type, member) ((type *)((char *)(ptr)-offsetof(type, member)))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define __printf(fmt, args) __attribute__((__format__(printf, fmt, args)))
#define __cleanup(fn) __attribute__((__cleanup__(fn)))
#define fallthrough __attribute__((__fallthrough__))
#define noinline __attribute__((__noinline__))

#define min(a, b)                              \
	({                                     \
		__auto_type min_a = (a);       \
		__auto_type min_b = (b);       \
		min_a < min_b ? min_a : min_b; \
	})
#define max(a, b)                              \
	({                                     \
		__auto_type max_a = (a);       \
		__auto_type max_b = (b);       \
		max_a > max_b ? max_a : max_b; \
	})
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, x, lo, hi) min_t(type, max_t(type, x, lo), hi)

#define __ffs(x) __builtin_ctzl(x)
#define ilog2(x) (63 - __builtin_clzll(x))
#define rounddown_pow_of_two(x) (1UL << ilog2(x))
#define cond_resched() ((void)0)
#define data_race(expr) (expr) /* only the handler races */
#define kc2c_sort qsort

#endif

#include <uapi/kc2c.h>

/* For comparison functions: a subtraction would overflow an int. */
#define kc2c_cmp(a, b) (((a) > (b)) - ((a) < (b)))

/* Folds @value into @hash. Only the high bits of the result are well mixed. */
static inline u64 kc2c_hash(u64 hash, u64 value)
{
	return ((hash << 23 | hash >> 41) ^ value) * 0x9e3779b97f4a7c15ULL;
}

/* True on x86-64, arm64 and ppc64, for code and data alike. */
static inline bool kc2c_is_kernel(u64 addr)
{
	return (s64)addr < 0;
}

#endif
