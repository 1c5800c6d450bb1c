// SPDX-License-Identifier: GPL-2.0
#include "record/about.h"

#include <sys/utsname.h>

#include "profile/file.h"
#include "util/stream.h"

static void describe_kernel(struct profile *about)
{
	struct utsname names;

	uname(&names);
	about->meta.kernel_release = profile_add_str(about, names.release);
	about->meta.arch = profile_add_str(about, names.machine);
}

void about_describe(struct profile *about, const struct machine *machine,
		    const struct record_options *options)
{
	describe_kernel(about);
	about->meta.cpu_model = profile_add_str(about, machine->model_name);
	if (options->stacks)
		about->meta.flags |= PROFILE_STACKS;

	if (options->no_kernel || options->no_user)
		profile_note(about, NOTE_SOURCE, "Only accesses in %s mode were recorded.",
			     options->no_user ? "kernel" : "user");
	if (options->pids.len)
		profile_note(
			about, NOTE_SOURCE,
			"Only the processes given with -p were recorded: a writer may be missing.");
	if (options->cgroup)
		profile_note(about, NOTE_SOURCE,
			     "Only tasks in %s were recorded: a writer may be missing.",
			     options->cgroup);
}

struct link_context about_pack(const struct profile *about)
{
	struct link_context context = {};
	FILE *file = xmemstream(&context.data, &context.len);

	profile_write(about, file);
	if (fclose(file))
		out_of_memory();
	/* A few sentences, compressed, are far below the limit. */
	context.len = min_t(size_t, context.len, KC2C_MAX_CONTEXT);
	return context;
}

void about_unpack(const void *data, size_t len, struct profile *about)
{
	FILE *file __fclose = NULL;

	if (len > PROFILE_MAGIC_LEN && !memcmp(data, PROFILE_MAGIC, PROFILE_MAGIC_LEN))
		file = fmemopen((void *)data + PROFILE_MAGIC_LEN, len - PROFILE_MAGIC_LEN, "r");
	if (file && !profile_read(file, "the context", about) && !about->lines.len &&
	    !about->cpus.len)
		return;

	profile_free(about);
	profile_init(about);
	describe_kernel(about);
	about->meta.source = profile_add_str(about, "unknown");
	profile_note(about, NOTE_BLIND,
		     "Another program started this recording: its source is unknown.");
}
