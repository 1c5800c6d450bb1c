// SPDX-License-Identifier: GPL-2.0
/* The cache of decoded instructions must give just what Zydis does. */
#include <kselftest_harness.h>

#include "types/x86.h"

#define ADDRESS 0xffffffff81000000ULL
#define NR_BYTES 400000

#ifdef __x86_64__

static bool same_insn(const struct insn *a, const struct insn *b)
{
	return !memcmp(a, b, offsetof(struct insn, string_writes) + sizeof(bool));
}

/* Decodes at every byte, and returns the first at which the two differ, or @len. */
static size_t first_difference(const u8 *code, size_t len, size_t *nr_decoded)
{
	struct x86_cache cache = {};
	size_t at;

	for (at = 0; at < len; at++) {
		struct insn plain, cached;
		const bool valid = x86_decode(code + at, len - at, ADDRESS + at, &plain);

		if (valid !=
			    x86_decode_cached(&cache, code + at, len - at, ADDRESS + at, &cached) ||
		    (valid && !same_insn(&plain, &cached)))
			break;
		*nr_decoded += valid;
	}
	x86_cache_free(&cache);
	return at;
}

TEST(random_bytes_decode_the_same)
{
	u8 *code __free = xcalloc(NR_BYTES + X86_CACHE_SLACK, 1);
	size_t nr_decoded = 0;

	srandom(1);
	/* One in four is a REX prefix or an escape, as in real code. */
	for (size_t i = 0; i < NR_BYTES; i++)
		code[i] = random() % 4 ? random() : random() % 2 ? 0x48 : 0x0f;
	EXPECT_EQ(NR_BYTES, first_difference(code, NR_BYTES, &nr_decoded));
	EXPECT_LT(NR_BYTES / 2, nr_decoded);
}

TEST(a_known_head_takes_the_numbers_that_follow_it)
{
	/* andl $-2,0x10(%rip); andl $-5,-0x20(%rip) */
	const u8 code[14 + X86_CACHE_SLACK] = "\x83\x25\x10\0\0\0\xfe\x83\x25\xe0\xff\xff\xff\xfb";
	struct x86_cache cache = {};
	struct insn insn;

	ASSERT_TRUE(x86_decode_cached(&cache, code, 14, ADDRESS, &insn));
	EXPECT_EQ(ADDRESS + 7 + 0x10, insn.disp);
	EXPECT_EQ(1, insn.mask);
	ASSERT_TRUE(x86_decode_cached(&cache, code + 7, 7, ADDRESS + 7, &insn));
	EXPECT_EQ(ADDRESS + 14 - 0x20, insn.disp);
	EXPECT_EQ(4, insn.mask);
	EXPECT_FALSE(x86_decode_cached(&cache, code + 7, 6, ADDRESS + 7, &insn));
	x86_cache_free(&cache);
}

#else

TEST(code_is_decoded)
{
	SKIP(return, "only x86-64 has a decoder");
}

#endif

TEST_HARNESS_MAIN
