// SPDX-License-Identifier: GPL-2.0
#include "record/module.h"

#include <libgen.h>
#include <libkmod.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODULE_NAME "kc2c"

bool module_is_loaded(void)
{
	return !access("/sys/module/" MODULE_NAME "/initstate", F_OK);
}

/* Only a file that belongs to root or to whoever owns the executable is picked up unasked. */
static char *find_beside_executable(void)
{
	char *dir __free = realpath("/proc/self/exe", NULL);
	struct stat program, module;

	if (!dir || stat(dir, &program))
		return NULL;
	for (int up = 0; up < 2; up++) {
		char *path = xasprintf("%s/" MODULE_NAME ".ko", dirname(dir));

		if (!stat(path, &module) && (!module.st_uid || module.st_uid == program.st_uid))
			return path;
		free(path);
	}
	return NULL;
}

static int insert(struct kmod_ctx *kmod, const char *path)
{
	struct kmod_module *module;
	int err;

	err = path ? kmod_module_new_from_path(kmod, path, &module) :
		     kmod_module_new_from_name(kmod, MODULE_NAME, &module);
	if (err)
		return err;
	if (path)
		err = kmod_module_insert_module(module, 0, NULL);
	else if (kmod_module_get_path(module))
		err = kmod_module_probe_insert_module(module, 0, NULL, NULL, NULL, NULL);
	else
		err = -ENOENT;
	kmod_module_unref(module);
	return err == -EEXIST ? 0 : err;
}

static int explain(int err, const char *path)
{
	const char *name = path ?: "the kc2c module";

	if (access("/proc/modules", F_OK))
		return fail(ENOTSUP,
			    "this kernel cannot load modules: boot one with CONFIG_MODULES");
	if (geteuid() && (err == -EPERM || err == -EACCES || err == -ENOENT))
		return fail(EPERM, "loading the kc2c module takes privilege: run as root");

	switch (-err) {
	case ENOENT:
		return fail(ENOENT, "%s was not found: build it with make, then insmod kc2c.ko",
			    name);
	case ENOEXEC:
	case EINVAL:
		return fail(ENOEXEC, "%s was built for another kernel: run make again on this one",
			    name);
	case EKEYREJECTED:
	case ENOKEY:
		return fail(EKEYREJECTED, "this kernel loads only signed modules: sign %s", name);
	case EPERM:
		return fail(
			EPERM,
			"loading %s is not permitted: run as root, outside any container, and sign it if the kernel is locked down",
			name);
	default:
		return fail(-err, "cannot load %s: %s: see dmesg", name, strerror(-err));
	}
}

int module_load(void)
{
	const char *named = secure_getenv("KC2C_MODULE");
	char *path __free = NULL;
	struct kmod_ctx *kmod;
	int err;

	if (module_is_loaded())
		return 0;

	path = named && *named ? xstrdup(named) : find_beside_executable();
	kmod = kmod_new(NULL, NULL);
	if (!kmod)
		out_of_memory();
	kmod_set_log_priority(kmod, 0);
	err = insert(kmod, path);
	kmod_unref(kmod);
	return err ? explain(err, path) : 0;
}
