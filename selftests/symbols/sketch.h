/* SPDX-License-Identifier: GPL-2.0 */
/* Profiles made by hand, for the tests of naming. */
#ifndef KC2C_SELFTESTS_SKETCH_H
#define KC2C_SELFTESTS_SKETCH_H

#include "lib/run.h"
#include "profile/profile.h"

static inline u32 sketch_code(struct profile *profile, u32 pid, u64 addr, u32 flags)
{
	*vec_push(&profile->codes) = (struct code){ .addr = addr, .pid = pid, .flags = flags };
	return profile->codes.len - 1;
}

/* One contended load, on a line of its own. */
static inline u32 sketch_site(struct profile *profile, u32 pid, u64 ip, u64 addr)
{
	*vec_push(&profile->lines) = (struct line){ .first_site = profile->sites.len,
						    .nr_sites = 1 };
	*vec_push(&profile->sites) = (struct site){
		.addr = addr,
		.count = 1,
		.line = profile->lines.len - 1,
		.kind = KC2C_KIND(KC2C_LOAD) | KC2C_KIND(KC2C_LOCAL_HITM),
		.code = sketch_code(profile, pid, ip, 0),
		.pid = pid,
	};
	return profile->sites.len - 1;
}

static inline struct code *code_at(const struct profile *profile, u32 site)
{
	return &profile->codes.items[profile->sites.items[site].code];
}

static inline struct object *object_at(const struct profile *profile, u32 site)
{
	return &profile->objects.items[profile->sites.items[site].object];
}

static inline const char *function_at(const struct profile *profile, u32 site)
{
	return profile_str(profile, code_at(profile, site)->symbol);
}

static inline const char *variable_at(const struct profile *profile, u32 site)
{
	return profile_str(profile, object_at(profile, site)->name);
}

static inline const char *binary_name(const struct profile *profile, u32 binary)
{
	return basename(profile_str(profile, profile->binaries.items[binary].path));
}

static inline const struct object *object_named(const struct profile *profile, const char *name)
{
	vec_for_each(object, &profile->objects)
		if (!strcmp(profile_str(profile, object->name), name))
			return object;
	return NULL;
}

static inline bool has_note(const struct profile *profile, const char *words)
{
	vec_for_each(note, &profile->notes)
		if (strstr(profile_str(profile, note->text), words))
			return true;
	return false;
}

/* Moves into a directory with copies of the programs built here. Returns 0 on success. */
static inline int enter_copy_of_subjects(void)
{
	char *built __free = realpath(getenv("KC2C_BUILD") ?: "build", NULL);

	enter_scratch_dir();
	/* Symbols must come from no server, and from no cache of the user's. */
	unsetenv("DEBUGINFOD_URLS");
	setenv("HOME", ".", 1);
	return built ? run("cp '%s'/selftests/symbols/* .", built).status : -1;
}

/* Stores @text as @path, or ends the test. */
static inline void write_text(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	if (!file || fputs(text, file) < 0 || fclose(file))
		abort();
}

#endif
