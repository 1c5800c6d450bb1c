// SPDX-License-Identifier: GPL-2.0
#include "symbols/resolver.h"

/* Last, because it too defines ARRAY_SIZE(). */
#include <libiberty/demangle.h>

str_id add_symbol_name(struct profile *profile, const char *name)
{
	char *demangled __free = NULL;
	char *bare __free = NULL;

	/* Each mangling starts with an underscore and a capital. */
	if (!strchr(name, '@') && (name[0] != '_' || name[1] < 'A' || name[1] > 'Z'))
		return profile_add_str(profile, name);

	bare = xasprintf("%.*s", (int)strcspn(name, "@"), name);
	/* Rust's older mangling is valid C++ too. Parameters and hashes are left out. */
	demangled = rust_demangle(bare, 0) ?: cplus_demangle_v3(bare, 0);
	return profile_add_str(profile, demangled ?: bare);
}

u32 add_binary(struct profile *profile, const char *path, const char *build_id)
{
	const struct binary wanted = {
		.path = profile_add_str(profile, path),
		.build_id = profile_add_str(profile, build_id),
	};

	vec_for_each(binary, &profile->binaries)
		if (binary->path == wanted.path && binary->build_id == wanted.build_id)
			return vec_index(&profile->binaries, binary);
	*vec_push(&profile->binaries) = wanted;
	return profile->binaries.len - 1;
}

bool name_code(struct profile *profile, struct code *code, const struct symbol *symbol, u64 addr)
{
	if (!symbol || !symbol_may_be_code(symbol) || !strcmp(symbol->name, "_etext"))
		return false;
	code->symbol = add_symbol_name(profile, symbol->name);
	code->symbol_offset = addr - symbol->start + (code->addr - code_lookup_addr(code));
	return true;
}
