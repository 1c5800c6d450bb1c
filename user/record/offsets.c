// SPDX-License-Identifier: GPL-2.0
#include "record/offsets.h"

#include "record/kinds.h"
#include "types/btf_file.h"

static const struct btf_type *type_of(const struct btf_file *btf, u32 id)
{
	return btf_file_type(btf, btf_file_resolve(btf, id));
}

static bool is_named(const struct btf_file *btf, u32 name_off, const char *name)
{
	return !strcmp(btf_file_name(btf, name_off), name);
}

/* Looks into anonymous members too. Adds to @offset, and returns the member's type or NULL. */
static const struct btf_type *find_member(const struct btf_file *btf, const struct btf_type *type,
					  const char *name, u32 *offset)
{
	for (u32 i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		const struct btf_type *found = type_of(btf, member->type);

		if (!member->name_off)
			found = find_member(btf, found, name, offset);
		else if (!is_named(btf, member->name_off, name))
			continue;
		if (found) {
			*offset += btf_member_bit_offset(type, i) / 8;
			return found;
		}
	}
	return NULL;
}

/* Void if there is no such struct. */
static const struct btf_type *find_struct(const struct btf_file *btf, const char *name)
{
	return btf_file_type(btf, btf_file_find(btf, name, BTF_KIND_STRUCT, 0));
}

static bool find_private(const struct btf_file *btf, const char *holder, const char *member,
			 u32 *result)
{
	u32 offset = 0;

	if (!find_member(btf, find_struct(btf, holder), member, &offset) ||
	    offset >= KC2C_MAX_PRIVATE_OFFSET)
		return false;
	*result = offset;
	return true;
}

static void read_slab(const struct btf_file *btf, struct kc2c_offsets *offsets)
{
	if (find_private(btf, "kmem_cache", "name", &offsets->cache_name) &&
	    find_private(btf, "kmem_cache", "size", &offsets->cache_size) &&
	    find_private(btf, "kmem_cache", "object_size", &offsets->cache_object_size) &&
	    find_private(btf, "kmem_cache", "red_left_pad", &offsets->cache_red_left_pad) &&
	    find_private(btf, "kmem_cache", "refcount", &offsets->cache_refcount))
		find_private(btf, "slab", "slab_cache", &offsets->slab_cache);
}

static void read_percpu(const struct btf_file *btf, struct kc2c_extent *percpu)
{
	const u32 id = btf_file_find(btf, ".data..percpu", BTF_KIND_DATASEC, 0);
	const struct btf_type *section = btf_file_type(btf, id);

	for (u32 i = 0; id && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *var = btf_var_secinfos(section) + i;

		if (is_named(btf, btf_file_type(btf, var->type)->name_off, "kstat"))
			*percpu = (struct kc2c_extent){ var->offset, section->size };
	}
}

/* Leaves out what the module would refuse. */
static void set_extent(struct kc2c_extent *extent, u32 offset, u32 size)
{
	if (offset < KC2C_MAX_PART_OFFSET && size <= KC2C_MAX_PART_SIZE)
		*extent = (struct kc2c_extent){ offset, size };
}

static void read_state(const struct btf_file *btf, const struct controller *controller,
		       struct kc2c_offsets *offsets)
{
	const u32 id = btf_file_find(btf, "cgroup_subsys_id", BTF_KIND_ENUM, 0);
	const struct btf_type *ids = btf_file_type(btf, id);
	const struct btf_type *state = find_struct(btf, controller->state);
	char *enumerator __free = xasprintf("%s_cgrp_id", controller->name);
	u32 offset = 0;

	if (!id || !find_member(btf, state, "css", &offset))
		return;
	for (u32 i = 0; i < btf_vlen(ids); i++) {
		const struct btf_enum *ssid = btf_enum(ids) + i;

		if (is_named(btf, ssid->name_off, enumerator) &&
		    (u32)ssid->val < KC2C_MAX_CONTROLLERS)
			set_extent(&offsets->states[ssid->val], offset, state->size);
	}
}

/* A member of the right name but of another type belongs to another kernel version. */
static void read_part(const struct btf_file *btf, const struct kind *kind, struct kc2c_extent *part)
{
	const struct btf_type *target = find_struct(btf, kind->name);
	const struct btf_type *type;
	u32 offset = 0;

	type = find_member(btf, find_struct(btf, kind->holder), kind->member, &offset);
	for (int depth = kind->is_array ? 2 : 1; depth && type; depth--)
		type = btf_is_ptr(type) ? type_of(btf, type->type) : NULL;
	if (type && is_named(btf, type->name_off, kind->name) && btf_is_struct(target))
		set_extent(part, offset, target->size);
}

static void read_all(const struct btf_file *btf, struct kc2c_offsets *offsets)
{
	*offsets = (struct kc2c_offsets){};
	read_slab(btf, offsets);
	read_percpu(btf, &offsets->percpu);
	find_private(btf, "pcpu_chunk", "base_addr", &offsets->chunk_base_addr);
	for (const struct controller *controller = controllers; controller->name; controller++)
		read_state(btf, controller, offsets);
	for (u32 i = 0; i < KC2C_NR_OWNER_KINDS; i++)
		if (kinds[i].holder)
			read_part(btf, &kinds[i], &offsets->parts[i]);
}

int offsets_read(struct kc2c_offsets *offsets)
{
	struct btf_file btf;
	const int err = btf_file_open(&btf, KERNEL_BTF, NULL);

	if (err)
		return fail(-err,
			    "cannot read the kernel's BTF (CONFIG_DEBUG_INFO_BTF) from %s: %s",
			    KERNEL_BTF, strerror(-err));
	read_all(&btf, offsets);
	btf_file_close(&btf);
	return 0;
}
