// SPDX-License-Identifier: GPL-2.0
#include "diff/side.h"

#include <regex.h>

#include "analysis/finding.h"
#include "analysis/place.h"
#include "record/load.h"

/* The first number in the text, which may have commas between its digits. */
static double number_in(const char *text, size_t len)
{
	char *digits __free = xcalloc(len + 1, 1);
	char *out = digits;

	for (size_t i = 0; i < len; i++)
		if (text[i] != ',')
			*out++ = text[i];
	return strtod(digits + strcspn(digits, "0123456789"), NULL);
}

/* Whether the word after the first number is a unit such as "ops/s" or "req/sec". */
static bool is_rate(const char *text)
{
	text += strcspn(text, "0123456789");
	text += strspn(text, "0123456789.,");
	text += strspn(text, " ");
	return memmem(text, strcspn(text, " "), "/s", strlen("/s"));
}

static int count_ops(struct side *side, const char *pattern)
{
	const struct profile *profile = &side->profile;
	regex_t regex;
	int err = regcomp(&regex, pattern, REG_EXTENDED);

	if (err) {
		char why[128];

		regerror(err, &regex, why, sizeof(why));
		return fail(EINVAL, "--ops '%s' is not a regular expression: %s", pattern, why);
	}
	vec_for_each(id, &profile->output) {
		const char *line = profile_str(profile, *id);
		regmatch_t match[2], *part = &match[1];

		if (regexec(&regex, line, ARRAY_SIZE(match), match, 0))
			continue;
		if (part->rm_so < 0)
			part = &match[0];
		side->exposure = number_in(line + part->rm_so, part->rm_eo - part->rm_so);
		if (is_rate(line + part->rm_so))
			side->exposure *= (double)profile->meta.duration_ns / NSEC_PER_SEC;
	}
	regfree(&regex);

	if (!profile->output.len)
		return fail(ENOENT, "%s holds no output for --ops: record with \"-- COMMAND\"",
			    side->path);
	if (!(side->exposure > 0 && side->exposure < (double)UINT64_MAX))
		return fail(
			ENOENT,
			"--ops '%s' finds no count above 0 in the output kept in %s, which ends: %s",
			pattern, side->path,
			profile_str(profile, profile->output.items[profile->output.len - 1]));
	return 0;
}

static int measure(struct side *side, const char *ops)
{
	const struct summary *summary = &side->analysis.summary;

	/* Otherwise every finding of the other side would seem to have come or gone. */
	vec_for_each(remark, &summary->remarks)
		if (summary->conclusion == CONCLUSION_BLIND && remark->kind == NOTE_BLIND)
			return fail(ENODATA, "%s could not see contention: %s", side->path,
				    remark->text);
	if (ops)
		return count_ops(side, ops);
	side->exposure = (double)side->profile.meta.duration_ns / NSEC_PER_SEC;
	return side->exposure ? 0 :
				fail(ENODATA, "%s has no duration, so it has no rates", side->path);
}

/* Where nothing says at which byte an object starts, its user is the only lasting name. */
static char *lasting_name(const struct profile *profile, const struct site *site, bool full)
{
	const struct object *object = site_object(profile, site);
	const struct code *code = site_code(profile, site);
	char *function __free = NULL;

	if (site_field(profile, site)->path ||
	    (object->size && object->class != OBJECT_USER_PAGE && object->class != OBJECT_VMALLOC))
		return (full ? place_full_name : place_name)(profile, site);
	if (!code->symbol && !(code->binary && code->symbol_offset))
		return xstrdup("data of unnamed code");
	function = code_name(profile, site->code);
	return xasprintf("data of %s", function);
}

static str_id intern(struct strings *names, char *name)
{
	const str_id id = strings_add(names, name);

	free(name);
	return id;
}

static void add_pair(struct side *side, const struct pair *pair, struct strings *names)
{
	const struct profile *profile = &side->profile;
	const str_id type = strings_add(names, site_type_name(profile, pair->victim));
	const str_id field = intern(names, lasting_name(profile, pair->victim, false));
	u32 *slot = map_slot(&side->index, type, field);
	struct entry *entry;

	if (!*slot) {
		*vec_push(&side->entries) = (struct entry){ .type = type, .field = field };
		*slot = side->entries.len;
	}
	entry = &side->entries.items[*slot - 1];
	entry->count += pair->count;
	entry->split[pair->kind] += pair->count;
	if (pair->kind != SHARING_FALSE && pair->kind != SHARING_LOCK)
		return;

	side->avoidable += pair->count;
	if (pair->count > entry->top_count) {
		entry->top_count = pair->count;
		entry->writer = intern(names, lasting_name(profile, pair->writer,
							   !(pair->flags & PAIR_SAME_OBJECT)));
	}
	if (sharing_matters(pair->count, entry->count))
		*vec_push(&entry->evictors) = intern(names,
						     lasting_name(profile, pair->writer, true));
}

int side_load(struct side *side, const char *path, const char *ops, struct strings *names)
{
	int err;

	*side = (struct side){ .path = path };
	profile_init(&side->profile);
	err = profile_load(path, &(struct naming_options){ .no_source = true }, &side->profile);
	if (err)
		return err;
	analysis_init(&side->analysis, &side->profile, NULL);
	err = measure(side, ops);
	if (err)
		return err;

	for (u32 rank = 0; rank < side->analysis.types.len; rank++) {
		struct finding finding;

		finding_of_type(&finding, &side->analysis, rank);
		vec_for_each(pair, &finding.pairs)
			add_pair(side, pair, names);
		finding_free(&finding);
	}
	return 0;
}

void side_free(struct side *side)
{
	if (!side->path)
		return;
	vec_for_each(entry, &side->entries)
		vec_free(&entry->evictors);
	vec_free(&side->entries);
	map_free(&side->index);
	analysis_free(&side->analysis);
	profile_free(&side->profile);
}

const struct entry *side_entry(const struct side *side, str_id type, str_id field)
{
	static const struct entry none;
	const u32 slot = map_get(&side->index, type, field);

	return slot ? &side->entries.items[slot - 1] : &none;
}

/* With no @type, @name is a full one. */
static bool line_has(const struct profile *profile, const struct line *line, const char *type,
		     const char *name)
{
	line_for_each_site(site, profile, line) {
		char *own __free = NULL;

		if (type && strcmp(site_type_name(profile, site), type))
			continue;
		own = lasting_name(profile, site, !type);
		if (!strcmp(own, name))
			return true;
	}
	return false;
}

bool side_saw_together(const struct side *side, const char *type, const char *field,
		       const char *neighbour)
{
	vec_for_each(line, &side->profile.lines)
		if (line_has(&side->profile, line, type, field) &&
		    line_has(&side->profile, line, NULL, neighbour))
			return true;
	return false;
}
