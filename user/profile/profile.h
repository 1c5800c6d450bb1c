/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A profile: all that a report needs, with no tie to the machine that made it.
 *
 * It is a set of tables whose rows refer to each other by index. In the tables
 * marked below, row 0 is all zeroes and means "none", so an index can always be
 * followed. Rows are saved as they are (see sections.c): they hold fixed-width
 * integers only, and gain members only at the end.
 */
#ifndef KC2C_PROFILE_PROFILE_H
#define KC2C_PROFILE_PROFILE_H

#include "profile/code.h"
#include "profile/data.h"

enum profile_flags {
	PROFILE_MEASURED = 1 << 0, /* else contention is inferred, and no HITM count */
	PROFILE_SIMULATED = 1 << 1, /* the PMU says so of itself */
	PROFILE_NO_STORES = 1 << 2, /* the source cannot see writers */
	PROFILE_STACKS = 1 << 3,
	PROFILE_TRUNCATED = 1 << 4, /* its input ended early */
	PROFILE_ONLY_CONTENDED = 1 << 5, /* the source samples no other loads */
};

struct profile_meta {
	u64 time; /* of its end, in seconds since the epoch */
	u64 duration_ns;
	u64 kernel_text; /* the address of _text, or 0 */
	/* 0 where they were not counted. */
	u64 cycles;
	u64 instructions;
	u64 machine_clears; /* for memory ordering */
	u32 flags;
	u32 line_size;
	str_id source; /* "pebs", "ibs", "spe", "power", "software" */
	str_id pmu; /* its own name for itself */
	str_id events;
	str_id kernel_release;
	str_id kernel_build_id;
	str_id arch;
	str_id cpu_model;
	str_id command;
};

enum note_kind {
	NOTE_BLIND, /* contention may have gone unseen: never call this profile clean */
	NOTE_SOURCE, /* how to read this source */
	NOTE_SYMBOLS, /* why names are missing */
	NOTE_TYPES, /* why types are missing */
	NR_NOTE_KINDS
};

struct note {
	u32 kind;
	str_id text;
};

/*
 * The contended lines come first, hottest first. The rest are their neighbours,
 * which tell of adjacent-line effects and of the other fields of an object.
 */
struct line {
	struct kc2c_line base;
	u32 first_site;
	u32 nr_sites;
	u32 first_cpu; /* in the profile's ids: the CPUs that touched it */
	u32 nr_cpus;
};

/* As struct kc2c_site, with names. */
struct site {
	u64 addr;
	u64 count;
	u64 latency;
	u32 line;
	u32 kind;
	u32 size;
	u32 code;
	u32 stack;
	u32 object;
	u32 object_offset;
	u32 field;
	u32 pid;
	u32 tid;
	str_id comm;
	u16 cpu;
	u16 node;
};

struct profile {
	struct profile_meta meta;
	struct kc2c_stats stats;
	struct strings strings;
	VEC(u32) ids;
	VEC(struct note) notes;
	VEC(str_id) output; /* the last lines that the command printed */
	VEC(struct kc2c_cpu) cpus; /* by CPU number */
	VEC(struct line) lines;
	VEC(struct site) sites; /* by line */

	/* These have a row 0. */
	VEC(struct code) codes;
	VEC(struct binary) binaries;
	VEC(struct source_line) sources;
	VEC(struct stack) stacks;
	VEC(struct object) objects;
	VEC(struct field) fields;
	VEC(struct type) types;
	VEC(struct member) members;
};

/* The samples that the options turned away, and those that were lost. */
u64 stats_filtered(const struct kc2c_stats *stats);
u64 stats_dropped(const struct kc2c_stats *stats);

void profile_init(struct profile *profile);
void profile_free(struct profile *profile);

/* Whether every index can be followed. True of any profile that was loaded. */
bool profile_valid(const struct profile *profile);

/* Adds a sentence for the reader, unless it is there already. */
__printf(3, 4) void profile_note(struct profile *profile, enum note_kind kind, const char *fmt,
				 ...);
void profile_clear_notes(struct profile *profile, enum note_kind kind);

static inline str_id profile_add_str(struct profile *profile, const char *text)
{
	return strings_add(&profile->strings, text);
}

/* Valid for as long as the profile is. */
static inline const char *profile_str(const struct profile *profile, str_id id)
{
	return profile->strings.texts.items[id];
}

static inline bool profile_has_str(const struct profile *profile, str_id id)
{
	return id < profile->strings.texts.len;
}

/* Whether @len rows from @first lie within a table of @table_len. */
static inline bool range_valid(u32 first, u32 len, u32 table_len)
{
	return (u64)first + len <= table_len;
}

static inline bool line_size_valid(u32 size)
{
	return size >= 32 && size <= 256 && !(size & (size - 1));
}

static inline u32 site_offset(const struct profile *profile, const struct site *site)
{
	return site->addr & (profile->meta.line_size - 1);
}

#endif
