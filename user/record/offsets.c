// SPDX-License-Identifier: GPL-2.0
#include "record/offsets.h"

#include "record/kinds.h"
#include "types/kernel_btf.h"

static const struct btf_type *type_of(u32 id)
{
	const int resolved = btf__resolve_type(kernel_btf(), id);

	return btf__type_by_id(kernel_btf(), max(resolved, 0));
}

static bool is_named(u32 name_off, const char *name)
{
	return !strcmp(btf__name_by_offset(kernel_btf(), name_off), name);
}

/* Looks into anonymous members too. Adds to @offset, and returns the member's type or NULL. */
static const struct btf_type *find_member(const struct btf_type *type, const char *name,
					  u32 *offset)
{
	for (u32 i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		const struct btf_type *found = type_of(member->type);

		if (!member->name_off)
			found = find_member(found, name, offset);
		else if (!is_named(member->name_off, name))
			continue;
		if (found) {
			*offset += btf_member_bit_offset(type, i) / 8;
			return found;
		}
	}
	return NULL;
}

/* Void if there is no such struct. */
static const struct btf_type *find_struct(const char *name)
{
	return btf__type_by_id(kernel_btf(), kernel_btf_find(name, BTF_KIND_STRUCT));
}

static bool find_private(const char *holder, const char *member, u32 *result)
{
	u32 offset = 0;

	if (!find_member(find_struct(holder), member, &offset) || offset >= KC2C_MAX_PRIVATE_OFFSET)
		return false;
	*result = offset;
	return true;
}

static void read_slab(struct kc2c_offsets *offsets)
{
	if (find_private("kmem_cache", "name", &offsets->cache_name) &&
	    find_private("kmem_cache", "size", &offsets->cache_size) &&
	    find_private("kmem_cache", "object_size", &offsets->cache_object_size) &&
	    find_private("kmem_cache", "red_left_pad", &offsets->cache_red_left_pad) &&
	    find_private("kmem_cache", "refcount", &offsets->cache_refcount))
		find_private("slab", "slab_cache", &offsets->slab_cache);
}

static void read_percpu(struct kc2c_extent *percpu)
{
	const u32 id = kernel_btf_find(".data..percpu", BTF_KIND_DATASEC);
	const struct btf_type *section = btf__type_by_id(kernel_btf(), id);

	for (u32 i = 0; id && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *var = btf_var_secinfos(section) + i;

		if (is_named(btf__type_by_id(kernel_btf(), var->type)->name_off, "kstat"))
			*percpu = (struct kc2c_extent){ var->offset, section->size };
	}
}

/* Leaves out what the module would refuse. */
static void set_extent(struct kc2c_extent *extent, u32 offset, u32 size)
{
	if (offset < KC2C_MAX_PART_OFFSET && size <= KC2C_MAX_PART_SIZE)
		*extent = (struct kc2c_extent){ offset, size };
}

static void read_state(const struct controller *controller, struct kc2c_offsets *offsets)
{
	const u32 id = kernel_btf_find("cgroup_subsys_id", BTF_KIND_ENUM);
	const struct btf_type *ids = btf__type_by_id(kernel_btf(), id);
	const struct btf_type *state = find_struct(controller->state);
	char *enumerator __free = xasprintf("%s_cgrp_id", controller->name);
	u32 offset = 0;

	if (!id || !find_member(state, "css", &offset))
		return;
	for (u32 i = 0; i < btf_vlen(ids); i++) {
		const struct btf_enum *ssid = btf_enum(ids) + i;

		if (is_named(ssid->name_off, enumerator) && (u32)ssid->val < KC2C_MAX_CONTROLLERS)
			set_extent(&offsets->states[ssid->val], offset, state->size);
	}
}

/* A member of the right name but of another type belongs to another kernel version. */
static void read_part(const struct kind *kind, struct kc2c_extent *part)
{
	const struct btf_type *target = find_struct(kind->name);
	const struct btf_type *type;
	u32 offset = 0;

	type = find_member(find_struct(kind->holder), kind->member, &offset);
	for (int depth = kind->is_array ? 2 : 1; depth && type; depth--)
		type = btf_is_ptr(type) ? type_of(type->type) : NULL;
	if (type && is_named(type->name_off, kind->name) && btf_is_struct(target))
		set_extent(part, offset, target->size);
}

int offsets_read(struct kc2c_offsets *offsets)
{
	if (!kernel_btf())
		return fail_errno("cannot read the kernel's BTF (CONFIG_DEBUG_INFO_BTF) from %s",
				  KERNEL_BTF_DIR "/vmlinux");

	*offsets = (struct kc2c_offsets){};
	read_slab(offsets);
	read_percpu(&offsets->percpu);
	find_private("pcpu_chunk", "base_addr", &offsets->chunk_base_addr);
	for (const struct controller *controller = controllers; controller->name; controller++)
		read_state(controller, offsets);
	for (u32 i = 0; i < KC2C_NR_OWNER_KINDS; i++)
		if (kinds[i].holder)
			read_part(&kinds[i], &offsets->parts[i]);
	return 0;
}
