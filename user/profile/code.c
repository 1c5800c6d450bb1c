// SPDX-License-Identifier: GPL-2.0
#include "profile/profile.h"

static bool code_valid(const struct profile *profile, const struct code *code)
{
	return profile_has_str(profile, code->symbol) && code->binary < profile->binaries.len &&
	       code->source < profile->sources.len;
}

/* Callers come first, so a walk from an inlined frame outwards always ends. */
static bool source_valid(const struct profile *profile, const struct source_line *source)
{
	return profile_has_str(profile, source->function) &&
	       profile_has_str(profile, source->file) &&
	       (!source->inlined_at || source->inlined_at < vec_index(&profile->sources, source));
}

static bool stack_valid(const struct profile *profile, const struct stack *stack)
{
	if (stack->len > KC2C_MAX_FRAMES || stack->cut_in >= profile->binaries.len ||
	    !range_valid(stack->first, stack->len, profile->ids.len))
		return false;
	for (u32 i = 0; i < stack->len; i++)
		if (profile->ids.items[stack->first + i] >= profile->codes.len)
			return false;
	return true;
}

bool code_tables_valid(const struct profile *profile)
{
	vec_for_each(code, &profile->codes)
		if (!code_valid(profile, code))
			return false;
	vec_for_each(binary, &profile->binaries)
		if (!profile_has_str(profile, binary->path) ||
		    !profile_has_str(profile, binary->build_id))
			return false;
	vec_for_each(source, &profile->sources)
		if (!source_valid(profile, source))
			return false;
	vec_for_each(stack, &profile->stacks)
		if (!stack_valid(profile, stack))
			return false;
	return true;
}
