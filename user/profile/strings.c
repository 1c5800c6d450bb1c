// SPDX-License-Identifier: GPL-2.0
#include "profile/strings.h"

#include "util/text.h"

void strings_init(struct strings *strings)
{
	*strings = (struct strings){};
	*vec_push(&strings->texts) = xstrdup("");
}

void strings_free(struct strings *strings)
{
	vec_for_each(text, &strings->texts)
		free(*text);
	vec_free(&strings->texts);
	map_free(&strings->index);
}

static str_id intern(struct strings *strings, const char *text)
{
	u64 hash = 0;

	for (const char *c = text; *c; c++)
		hash = kc2c_hash(hash, (unsigned char)*c);

	for (u64 collisions = 0;; collisions++) {
		str_id *id = map_slot(&strings->index, hash, collisions);

		if (!*id) {
			*id = strings->texts.len;
			*vec_push(&strings->texts) = xstrdup(text);
		}
		if (!strcmp(strings->texts.items[*id], text))
			return *id;
	}
}

str_id strings_add(struct strings *strings, const char *text)
{
	char *escaped __free = NULL;

	if (!text || !*text)
		return 0;
	if (text_is_printable(text))
		return intern(strings, text);
	escaped = text_printable(text);
	return intern(strings, escaped);
}
