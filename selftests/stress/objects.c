// SPDX-License-Identifier: GPL-2.0
/* Cgroups, tasks, slab caches and modules are destroyed while they are being named. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "stress.h"
#include "util/base.h"

#define PAGES 8
#define MAX_WAITS 600

/* A task that lives and dies in a cgroup that does the same. */
static void brief_life(const char *parent, u32 number)
{
	char *dir __free = xasprintf("%s/%u", parent, number);
	int status;

	CHECK(!mkdir(dir, 0755));
	if (!fork()) {
		CHECK(!write_text("0", "%s/cgroup.procs", dir));
		make_traffic(number % 2);
		CHECK(mmap(NULL, (size_t)PAGES * getpagesize(), PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED);
		_exit(0);
	}
	CHECK(wait(&status) > 0 && !status);
	CHECK(!rmdir(dir));
}

static void brief_module(void)
{
	const int fixture = fixture_open();

	fixture_command(fixture, "share 2");
	fixture_command(fixture, "churn 1 2");
	close(fixture);
	CHECK(!unload("fixture"));
}

static u32 owners_from(const struct client *client, enum kc2c_owner_kind first,
		       enum kc2c_owner_kind last)
{
	const struct kc2c_owner *owners = client->reply[KC2C_A_OWNERS].data;
	u32 count = 0;

	for (size_t i = 0; i < ROWS(client, KC2C_A_OWNERS, *owners); i++)
		count += owners[i].kind >= first && owners[i].kind <= last;
	return count;
}

void objects_destroyed(u32 count)
{
	struct client *client = connect_client();
	u32 cgroups, caches;

	CHECK(!write_text("+memory +cpu", CGROUP_ROOT "/cgroup.subtree_control"));
	CHECK(!mkdir(CGROUP_ROOT "/memory", 0755) && !mkdir(CGROUP_ROOT "/cpu", 0755));
	CHECK(!write_text("+memory +cpu", CGROUP_ROOT "/memory/cgroup.subtree_control"));
	CHECK(!write_text("+cpu", CGROUP_ROOT "/cpu/cgroup.subtree_control"));

	CHECK(!start(client, KC2C_F_OWNED | KC2C_F_STACKS));
	for (u32 i = 0; i < count; i++) {
		brief_life(CGROUP_ROOT "/memory", i);
		brief_life(CGROUP_ROOT "/cpu", i);
		if (i % 4 == 0)
			brief_module();
		snapshot(client);
	}
	cgroups = owners_from(client, KC2C_OWNER_CGROUP, KC2C_NR_OWNER_KINDS);
	caches = owners_from(client, KC2C_OWNER_SLAB, KC2C_OWNER_SLAB);
	CHECK(cgroups && caches);

	/* The recording keeps none of them alive. Memory cgroups linger for other reasons. */
	for (int waits = 0; read_number(CGROUP_ROOT "/cpu/cgroup.stat", "nr_dying_descendants");
	     waits++) {
		CHECK(waits < MAX_WAITS);
		usleep(100000);
	}
	finish(client);
	CHECK(!rmdir(CGROUP_ROOT "/memory") && !rmdir(CGROUP_ROOT "/cpu"));
	tell("%u cgroups and tasks, %u module loads; named %u parts of cgroups and %u caches",
	     2 * count, DIV_ROUND_UP(count, 4), cgroups, caches);
}
