// SPDX-License-Identifier: GPL-2.0
#include "lib/outputs.h"

#include <json-c/json.h>
#include <sys/mman.h>
#include <unistd.h>

#include "diff/print.h"
#include "lib/inputs.h"
#include "profile/file.h"
#include "util/text.h"

FILE *capture(struct output *output)
{
	output->file = open_memstream(&output->text, &output->size);
	return output->file;
}

void check_output(struct output *output, bool is_json)
{
	json_object *root;

	fclose(output->file);
	root = is_json ? json_tokener_parse(output->text) : NULL;
	require(root || !is_json);
	json_object_put(root);
	for (size_t i = 0; i < output->size; i++)
		if (output->text[i] == '\n' || output->text[i] == '\t')
			output->text[i] = ' ';
	require(strlen(output->text) == output->size && text_is_printable(output->text));
	free(output->text);
}

char *in_memory(const void *data, size_t size, int *fd)
{
	*fd = memfd_create("input", MFD_CLOEXEC);
	require(write(*fd, data, size) == size);
	return xasprintf("/proc/self/fd/%d", *fd);
}

/* Against the profile that the input descends from, so that the two have names in common. */
void check_diff(const struct profile *profile, u32 choice)
{
	static struct seeds seeds;
	static char *before;
	struct comparison comparison;
	char *after __free = NULL;
	char *saved __free = NULL;
	int fd __close = -1;
	size_t size;
	FILE *out = open_memstream(&saved, &size);

	if (!before) {
		int kept_open;

		seeds = profile_seeds();
		before = in_memory(seeds.list.items[1].v.items, seeds.list.items[1].v.len,
				   &kept_open);
	}
	profile_write(profile, out);
	fclose(out);
	after = in_memory(saved, size, &fd);
	if (!comparison_init(&comparison, (const char *[]){ before, after },
			     choice & 1 ? "([0-9]+) ops" : NULL, 10)) {
		check_printer(false, diff_text, &comparison);
		check_printer(false, diff_commit_message, &comparison);
		check_printer(true, diff_json, &comparison);
	}
	comparison_free(&comparison);
}
