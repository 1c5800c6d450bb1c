// SPDX-License-Identifier: GPL-2.0
/* Writes the first inputs of the target that is named first, into the directory named second. */
#include <err.h>

#include "lib/inputs.h"

static struct seeds system_map_seeds(void)
{
	static const char map[] = "0000000000000000 D __per_cpu_start\n"
				  "0000000000001000 D cpu_number\n"
				  "0000000000002000 D __per_cpu_end\n"
				  "ffffffff81000000 T _text\n"
				  "ffffffff81000000 T _stext\n"
				  "FFFFFFFF81000100 t helper\r\n\n"
				  "ffffffff81e00000 T _etext\n"
				  "ffffffff82a00000 D init_task\n"
				  "ffffffff83000000 B _end\n"
				  "0000000000002040 a hits\t[module]\n"
				  "ffffffffc0001000 t setup\t[module]\n";
	struct seeds seeds = {};

	add_bytes(vec_push(&seeds.list), map, strlen(map));
	return seeds;
}

static const struct {
	const char *name;
	struct seeds (*make)(void);
} targets[] = {
	{ "perfdata", perfdata_seeds },
	{ "profile", profile_seeds },
	{ "spe", spe_seeds },
	{ "system_map", system_map_seeds },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(targets); i++) {
		struct seeds seeds;

		if (strcmp(argv[1], targets[i].name))
			continue;
		seeds = targets[i].make();
		vec_for_each(seed, &seeds.list) {
			char *path __free = xasprintf("%s/seed-%u", argv[2],
						      vec_index(&seeds.list, seed));

			save_bytes(seed, path);
		}
		return EXIT_SUCCESS;
	}
	errx(EXIT_FAILURE, "usage: write_seeds perfdata|profile|spe|system_map DIRECTORY");
}
