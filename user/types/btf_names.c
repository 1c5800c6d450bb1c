// SPDX-License-Identifier: GPL-2.0
#include "types/btf_names.h"

/* The two ends of a name tell nearly all names apart, at a fixed cost. */
static u32 bucket(const struct btf_names *names, const char *name)
{
	size_t len = strlen(name);
	u64 head = 0, tail = 0;

	if (len < sizeof(head)) {
		memcpy(&head, name, len);
	} else {
		memcpy(&head, name, sizeof(head));
		memcpy(&tail, name + len - sizeof(tail), sizeof(tail));
	}
	return kc2c_hash(kc2c_hash(len, head), tail) >> (64 - names->bits);
}

void btf_names_init(struct btf_names *names, const struct btf *btf)
{
	const struct btf *base = btf__base_btf(btf);
	u32 end = btf__type_cnt(btf);

	names->btf = btf;
	names->first_id = base ? btf__type_cnt(base) : 1;
	names->bits = ilog2(end - names->first_id + 2);
	names->heads = xcalloc(1UL << names->bits, sizeof(*names->heads));
	names->next = xcalloc(end - names->first_id + 1, sizeof(*names->next));

	for (u32 id = end - 1; id >= names->first_id; id--) {
		u32 offset = btf__type_by_id(btf, id)->name_off;
		const char *name = offset ? btf__name_by_offset(btf, offset) : NULL;
		u32 *head;

		if (!name)
			continue;
		head = &names->heads[bucket(names, name)];
		names->next[id - names->first_id] = *head;
		*head = id;
	}
}

void btf_names_free(struct btf_names *names)
{
	free(names->heads);
	free(names->next);
}

u32 btf_names_next(const struct btf_names *names, const char *name, u32 kind, u32 id)
{
	id = id ? names->next[id - names->first_id] : names->heads[bucket(names, name)];

	for (; id; id = names->next[id - names->first_id]) {
		const struct btf_type *type = btf__type_by_id(names->btf, id);

		if (btf_kind(type) == kind &&
		    !strcmp(btf__name_by_offset(names->btf, type->name_off), name))
			break;
	}
	return id;
}
