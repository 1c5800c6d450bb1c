/* SPDX-License-Identifier: GPL-2.0 */
/* What a perf.data says of its machine and its events, in perf's "features". */
#ifndef KC2C_PERFDATA_SETTING_H
#define KC2C_PERFDATA_SETTING_H

#include "perfdata/events.h"
#include "pmu/machine.h"
#include "symbols/maps.h"

struct memory_range {
	u64 start;
	u64 end;
	u16 node;
};

/* Whatever the file leaves out is 0, or the empty string. */
struct setting {
	struct events events;
	struct maps *maps;
	struct machine machine; /* has no root */
	u64 midr; /* of the first CPU */
	bool is_directory;
	struct strings strings;
	str_id release;
	str_id arch;
	str_id command;
	str_id pmu_name; /* what the core PMU calls itself */
	struct map pmu_by_type; /* to the name of its directory */
	VEC(struct memory_range) memory;
};

void setting_init(struct setting *setting);
void setting_free(struct setting *setting);

/* Whether setting_add_feature() has a use for this one. */
bool setting_wants(u64 feature);
/* Takes what it can of a damaged feature. */
void setting_add_feature(struct setting *setting, u64 feature, struct cursor data);
void setting_add_build_id(struct setting *setting, const struct record *record);

static inline const char *setting_str(const struct setting *setting, str_id id)
{
	return setting->strings.texts.items[id];
}

/* The name of the PMU of an event, or "". */
const char *setting_pmu(const struct setting *setting, const struct event *event);
u32 setting_line_size(const struct setting *setting);
/* The node of a physical address, or KC2C_NO_NODE. */
u16 setting_memory_node(const struct setting *setting, u64 phys);

#endif
