// SPDX-License-Identifier: GPL-2.0
/*
 * When libdw's search fails it loads libdebuginfod, and with it thirty libraries
 * for HTTP and TLS, even if there is no server to ask. That costs more than the
 * rest of naming. So it is left to search only where it may find something.
 */
#include "symbols/debug_file.h"

#include <libgen.h>
#include <unistd.h>

#include "util/base.h"

static bool exists(const char *root, const char *directory, const char *below, const char *name)
{
	char *path __free = xasprintf("%s%s/%s%s", root, directory, below, name);

	return !access(path, F_OK);
}

/* Where libdw looks for a file that is called @name. */
static bool lies_near(const char *path, const char *name)
{
	char *copy __free = xstrdup(path);
	const char *directory = dirname(copy);

	if (exists("", directory, "", name) || exists("", directory, ".debug/", name))
		return true;
	for (; directory; directory = strchr(directory + 1, '/'))
		if (exists("/usr/lib/debug", directory, "", name))
			return true;
	return exists("/usr/lib/debug", "", "", name);
}

static bool may_find(const char *path, const char *link)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	char *real __free = NULL;
	char *usual __free = NULL;

	/* A link with a directory is to the file that dwz leaves, which debug files share. */
	if (!path || (servers && *servers) || (link && strchr(link, '/')))
		return true;
	real = realpath(path, NULL);
	usual = xasprintf("%s.debug", strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
	return lies_near(path, link ?: usual) || (real && lies_near(real, link ?: usual));
}

int debug_file_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    const char *path, const char *link, GElf_Word crc, char **found)
{
	if (may_find(path, link))
		return dwfl_standard_find_debuginfo(module, data, name, base, path, link, crc,
						    found);
	return dwfl_build_id_find_debuginfo(module, data, name, base, path, link, crc, found);
}
