// SPDX-License-Identifier: GPL-2.0
#include "record/owners.h"

#include "record/kinds.h"

#define SMALLEST_PAGE 4096

struct converter {
	struct profile *profile;
	const struct snapshot *snapshot;
	struct map objects; /* by identity and start */
	struct map comms; /* by thread id */
};

static const struct kc2c_owner nobody = { .node = KC2C_OWNER_NONE, .cpu = KC2C_OWNER_NONE };

static const struct kc2c_owner *owner_of(const struct snapshot *snapshot, u32 index)
{
	if (!index || index >= snapshot->owners.len ||
	    snapshot->owners.items[index].kind >= KC2C_NR_OWNER_KINDS)
		return &nobody;
	return &snapshot->owners.items[index];
}

/* The name of the struct that @owner certainly is, or NULL. */
static const char *struct_of(const struct kc2c_owner *owner)
{
	if (owner->kind != KC2C_OWNER_STATE)
		return kinds[owner->kind].is_struct ? kinds[owner->kind].name : NULL;
	for (const struct controller *controller = controllers; controller->name; controller++)
		if (!strcmp(controller->name, owner->name))
			return controller->state;
	return NULL;
}

static const char *evidence_of(enum object_class class)
{
	switch (class) {
	case OBJECT_CGROUP:
		return "reached from its cgroup";
	case OBJECT_NODE:
		return "reached from its node";
	default:
		return "lies in the memory map";
	}
}

static void set_type(struct profile *profile, struct object *object, const char *name)
{
	char *type __free = xasprintf("struct %s", name);

	object->name = profile_add_str(profile, name);
	object->type_name = profile_add_str(profile, type);
	object->confidence = CONFIDENCE_CERTAIN;
	object->evidence = profile_add_str(profile, evidence_of(object->class));
}

static char *describe_task(const struct converter *converter, u32 tid)
{
	const str_id comm = map_get(&converter->comms, tid, 0);

	if (tid == KC2C_MANY_TASKS)
		return NULL;
	if (!tid)
		return xstrdup("idle task");
	return xasprintf("%s/%u", comm ? profile_str(converter->profile, comm) : "task", tid);
}

/* May be NULL. */
static char *describe(const struct converter *converter, const struct kc2c_owner *owner, u32 tid)
{
	switch (owner->kind) {
	case KC2C_OWNER_STACK:
		return describe_task(converter, tid);
	case KC2C_OWNER_SLAB:
		return owner->flags & KC2C_OWNER_F_MERGED ? xstrdup(MERGED_CACHE) : NULL;
	case KC2C_OWNER_FILE_PAGE:
		return owner->id ? xasprintf("inode %llu on %s", owner->id, owner->name) : NULL;
	default:
		return xstrdup(owner->path[0] ? owner->path : owner->name);
	}
}

/* Slabs start with a page, so nothing more is known of where their objects do. */
static u32 alignment_of(const struct kc2c_owner *owner)
{
	if (owner->stride)
		return 1U << __ffs(owner->stride | owner->first | SMALLEST_PAGE);
	return 0;
}

static u32 add_object(struct converter *converter, const struct kc2c_owner *owner, u64 start,
		      u32 tid)
{
	struct profile *profile = converter->profile;
	const struct kind *kind = &kinds[owner->kind];
	char *detail __free = describe(converter, owner, tid);
	struct object *object = vec_push(&profile->objects);
	const char *type = struct_of(owner);

	*object = (struct object){
		.start = start,
		.size = owner->size,
		.class = kind->class,
		.detail = profile_add_str(profile, detail),
		.align = alignment_of(owner),
		.node = owner->node,
		.cpu = owner->cpu,
	};
	if (kind->class == OBJECT_GLOBAL || kind->class == OBJECT_PERCPU_STATIC)
		object->symbol_addr = start + owner->base;

	if (type)
		set_type(profile, object, type);
	else if (kind->class == OBJECT_SLAB && owner->name[0])
		object->name = profile_add_str(profile, owner->name);
	else
		object->name = profile_add_str(profile, kind->name);
	return vec_index(&profile->objects, object);
}

static void convert_site(struct converter *converter, const struct kc2c_site *from,
			 struct site *site)
{
	const struct kc2c_owner *owner = owner_of(converter->snapshot, from->owner);
	const u32 offset = owner->size ? from->owner_offset : site_offset(converter->profile, site);
	const u64 start = site->addr - offset;
	u64 identity = from->owner;
	u32 tid = 0;
	u32 *index;

	/* A stack is one object, whether its own task or another touched it. */
	if (owner->kind == KC2C_OWNER_STACK) {
		tid = owner->id ?: from->tid;
		identity = 1ULL << 32 | tid;
	}

	index = map_slot(&converter->objects, identity, start);
	if (!*index)
		*index = add_object(converter, owner, start, tid);
	site->object = *index;
	site->object_offset = offset;
}

static void note_limits(struct profile *profile, u32 flags)
{
	if (flags & KC2C_OWNER_F_FULL)
		profile_note(profile, NOTE_SOURCE, "%s %s",
			     "Some objects have a vague name, because their table was full.",
			     "Record with a larger --mem.");
	if (flags & KC2C_OWNER_F_NO_SLABS)
		profile_note(profile, NOTE_SOURCE, "%s %s", "Slab objects have no cache name.",
			     "That needs a kernel with SLUB and CONFIG_DEBUG_INFO_BTF.");
}

void owners_to_objects(struct profile *profile, const struct snapshot *snapshot)
{
	struct converter converter = { .profile = profile, .snapshot = snapshot };

	vec_for_each(site, &profile->sites)
		if (site->comm)
			*map_slot(&converter.comms, site->tid, 0) = site->comm;

	for (u32 i = 0; i < profile->sites.len; i++)
		if (kc2c_is_kernel(profile->sites.items[i].addr))
			convert_site(&converter, &snapshot->sites.items[i],
				     &profile->sites.items[i]);

	if (snapshot->owners.len)
		note_limits(profile, snapshot->owners.items[0].flags);
	map_free(&converter.objects);
	map_free(&converter.comms);
}
