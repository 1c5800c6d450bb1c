// SPDX-License-Identifier: GPL-2.0
/* A short, repeatable form of "make fuzz". */
#include <kselftest_harness.h>

#include "lib/inputs.h"

/* Sizes, counts and indexes break at their edges. */
static void mutate(struct bytes *bytes)
{
	static const u64 edges[] = { 0,	     1,		 7,	     8,		 0x7f,
				     0xffff, 0x7fffffff, 0xfffffff8, 1ULL << 63, ~0ULL };
	const size_t at = random() % bytes->v.len, width = 1 << random() % 4;
	const size_t aligned = at / width * width;

	switch (random() % 8) {
	case 0:
		bytes->v.len = at + 1;
		break;
	case 1 ... 3:
		bytes->v.items[at] ^= 1 << random() % 8;
		break;
	default:
		memcpy(bytes->v.items + aligned, &edges[random() % ARRAY_SIZE(edges)],
		       min(width, bytes->v.len - aligned));
	}
}

/* Returns how many were accepted. */
static u32 try_mutants(struct seeds seeds, bool (*check)(const u8 *, size_t), u32 count)
{
	u32 accepted = 0;

	vec_for_each(seed, &seeds.list)
		if (!check(seed->v.items, seed->v.len))
			return 0;
	srandom(1);
	for (u32 i = 0; i < count; i++) {
		const struct bytes *seed = &seeds.list.items[i % seeds.list.len];
		struct bytes mutant = {};

		add_bytes(&mutant, seed->v.items, seed->v.len);
		for (int n = 1 + random() % 3; n; n--)
			mutate(&mutant);
		accepted += check(mutant.v.items, mutant.v.len);
		vec_free(&mutant.v);
	}
	return accepted;
}

/* If too few were accepted, the reports would go untested. */
TEST(perfdata)
{
	EXPECT_LT(200, try_mutants(perfdata_seeds(), check_perfdata, 1000));
}

TEST(spe)
{
	EXPECT_LT(4000, try_mutants(spe_seeds(), check_spe, 20000));
}

TEST(profile)
{
	EXPECT_LT(200, try_mutants(profile_seeds(), check_profile, 4000));
}

TEST_HARNESS_MAIN
