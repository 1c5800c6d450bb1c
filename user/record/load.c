// SPDX-License-Identifier: GPL-2.0
#include "record/load.h"

#include <unistd.h>

#include "perfdata/perfdata.h"
#include "profile/file.h"

static int load_saved(FILE *file, const char *name, const struct naming_options *naming,
		      struct profile *profile)
{
	const int err = profile_read(file, name, profile);

	if (err || !(naming->system_map || naming->vmlinux))
		return err;
	return profile_name(profile, &(struct naming_input){ .options = naming });
}

static int load_stream(FILE *file, const char *name, const struct naming_options *naming,
		       struct profile *profile)
{
	char magic[PROFILE_MAGIC_LEN + 1] = "";
	const size_t len = fread(magic, 1, PROFILE_MAGIC_LEN, file);

	if (ferror(file))
		return fail_errno("cannot read %s", name);
	if (!len)
		return fail(EBADMSG, "%s is empty: it was truncated, or never written", name);
	if (!strcmp(magic, PROFILE_MAGIC))
		return load_saved(file, name, naming, profile);
	if (!strcmp(magic, PERFDATA_MAGIC))
		return perfdata_read(file, name, naming, profile);
	if (perfdata_refuse(magic, name))
		return -ENOTSUP;
	if (!memcmp(magic, PROFILE_MAGIC, len) || !memcmp(magic, PERFDATA_MAGIC, len))
		return fail(EBADMSG, "%s is truncated: copy it again", name);
	return fail(EBADMSG, "%s is neither a kc2c profile nor a perf.data", name);
}

int profile_load(const char *path, const struct naming_options *naming, struct profile *profile)
{
	/* perf record makes a directory for --threads and --kcore. */
	char *inside __free = xasprintf("%s/data", path);
	FILE *file __fclose = NULL;

	if (!strcmp(path, "-"))
		return load_stream(stdin, "standard input", naming, profile);

	if (!access(inside, F_OK))
		path = inside;
	file = fopen(path, "re");
	if (!file && errno == ENOENT)
		return fail(ENOENT, "there is no %s: make one with kc2c record", path);
	if (!file && errno == EACCES)
		return fail(EACCES,
			    "cannot read %s: it holds kernel addresses, so run as its owner", path);
	if (!file)
		return fail_errno("cannot read %s", path);
	return load_stream(file, path, naming, profile);
}
