// SPDX-License-Identifier: GPL-2.0
/* The formats are those of the write_*() functions in tools/perf/util/header.c. */
#include "perfdata/setting.h"

#define MAX_COMMAND_LEN 4096
#define MAX_MEMORY_RANGES 4096

void setting_init(struct setting *setting)
{
	*setting = (struct setting){ .maps = maps_create() };
	strings_init(&setting->strings);
}

void setting_free(struct setting *setting)
{
	events_free(&setting->events);
	maps_destroy(setting->maps);
	strings_free(&setting->strings);
	map_free(&setting->pmu_by_type);
	vec_free(&setting->memory);
}

/* Counts come from the file too, so each loop also ends with the data. */
static bool has_item(const struct cursor *data, u64 index, u64 count)
{
	return index < count && !data->overrun;
}

static str_id keep_string(struct setting *setting, struct cursor *data)
{
	return strings_add(&setting->strings, take_string(data));
}

void setting_add_build_id(struct setting *setting, const struct record *record)
{
	struct cursor body = record->body;
	const char *path;
	const u8 *id;

	take_u32(&body); /* the pid of a virtual machine */
	id = take_array(&body, BUILD_ID_FIELD_SIZE, 1);
	path = take_chars(&body, body.left);
	if (!id || record_is_from_guest(record))
		return;
	maps_add_build_id(setting->maps, path, id,
			  record->header.misc & BUILD_ID_HAS_LEN ?
				  min_t(u8, id[BUILD_ID_MAX_LEN], BUILD_ID_MAX_LEN) :
				  BUILD_ID_MAX_LEN);
}

static void read_build_ids(struct setting *setting, struct cursor *data)
{
	while (data->left) {
		struct record record;

		take_bytes(data, &record.header, sizeof(record.header));
		record.body = take_cursor(data, record.header.size - sizeof(record.header));
		setting_add_build_id(setting, &record);
	}
}

static void read_release(struct setting *setting, struct cursor *data)
{
	setting->release = keep_string(setting, data);
}

static void read_arch(struct setting *setting, struct cursor *data)
{
	const char *arch = take_string(data);

	setting->arch = strings_add(&setting->strings, arch);
	if (!strncmp(arch, "ppc", strlen("ppc")))
		setting->machine.vendor = VENDOR_POWER;
	else if (!strcmp(arch, "aarch64"))
		setting->machine.vendor = VENDOR_ARM;
}

static void read_nr_cpus(struct setting *setting, struct cursor *data)
{
	setting->machine.nr_cpus = min_t(u32, take_u32(data), KC2C_MAX_CPUS);
}

static void read_cpu_name(struct setting *setting, struct cursor *data)
{
	snprintf(setting->machine.model_name, sizeof(setting->machine.model_name), "%s",
		 take_string(data));
}

/* "GenuineIntel,6,85,4" on x86, and the MIDR on arm64. */
static void read_cpu_id(struct setting *setting, struct cursor *data)
{
	char *copy __free = xstrdup(take_string(data));
	char *numbers = copy;
	const char *vendor = strsep(&numbers, ",");

	if (!numbers) {
		setting->midr = strtoull(vendor, NULL, 16);
	} else if (x86_vendor(vendor)) {
		setting->machine.vendor = x86_vendor(vendor);
		setting->machine.family = strtoul(strsep(&numbers, ","), NULL, 10);
		setting->machine.model = numbers ? strtoul(numbers, NULL, 10) : 0;
	}
}

static void read_command(struct setting *setting, struct cursor *data)
{
	char command[MAX_COMMAND_LEN] = "";
	size_t len = 0;

	for (u64 i = 0, nr = take_u32(data); has_item(data, i, nr) && len < sizeof(command); i++)
		len += snprintf(command + len, sizeof(command) - len, "%s%s", i ? " " : "",
				take_string(data));
	setting->command = strings_add(&setting->strings, command);
}

/* In the order of the events. */
static void read_event_names(struct setting *setting, struct cursor *data)
{
	const u32 nr_events = take_u32(data);
	const u32 attr_size = take_u32(data);

	for (u64 i = 0, nr = min(nr_events, setting->events.list.len); has_item(data, i, nr); i++) {
		u32 nr_ids;

		take_array(data, attr_size, 1);
		nr_ids = take_u32(data);
		setting->events.list.items[i].name = keep_string(setting, data);
		take_array(data, nr_ids, sizeof(u64));
	}
}

static void read_nodes(struct setting *setting, struct cursor *data)
{
	struct machine *machine = &setting->machine;

	for (u64 i = 0, nr = min_t(u32, take_u32(data), KC2C_MAX_CPUS); has_item(data, i, nr);
	     i++) {
		const u32 node = take_u32(data);
		struct cpus cpus;

		take_array(data, 2, sizeof(u64)); /* its total and free memory */
		if (cpus_parse(take_string(data), &cpus) || node >= KC2C_NO_NODE)
			continue;
		cpus_for_each(cpu, &cpus) {
			cpus_add(&machine->online, cpu);
			machine->nodes[cpu] = node;
			machine->nr_cpus = max(machine->nr_cpus, cpu + 1);
		}
	}
}

static void read_pmu_types(struct setting *setting, struct cursor *data)
{
	for (u64 i = 0, nr = take_u32(data); has_item(data, i, nr); i++) {
		const u32 type = take_u32(data);
		const str_id name = keep_string(setting, data);

		*map_slot(&setting->pmu_by_type, type, 0) = name;
	}
}

static void read_line_size(struct setting *setting, struct cursor *data)
{
	setting->machine.line_size = take_u32(data);
}

static void read_caches(struct setting *setting, struct cursor *data)
{
	/* A version, a count, and the level of the first cache. */
	take_array(data, 3, sizeof(u32));
	read_line_size(setting, data);
}

static void add_memory_block(struct setting *setting, u64 start, u64 size, u16 node)
{
	struct memory_range *last = setting->memory.len ?
					    &setting->memory.items[setting->memory.len - 1] :
					    NULL;

	if (last && last->node == node && last->end == start)
		last->end += size;
	else if (setting->memory.len < MAX_MEMORY_RANGES)
		*vec_push(&setting->memory) = (struct memory_range){ start, start + size, node };
}

/* Each node has a bitmap of the blocks of memory that are its own. */
static void read_memory(struct setting *setting, struct cursor *data)
{
	const u64 version = take_u64(data);
	const u64 block_size = take_u64(data);

	for (u64 i = 0, nr = version == 1 ? take_u64(data) : 0; has_item(data, i, nr); i++) {
		const u16 node = take_u64(data);

		take_u64(data); /* the size of the bitmap, which also starts it */
		for (u64 block = 0, bits = take_u64(data); has_item(data, block, bits); block += 64)
			for (u64 word = take_u64(data); word; word &= word - 1)
				add_memory_block(setting, (block + __ffs(word)) * block_size,
						 block_size, node);
	}
}

static void read_directory_version(struct setting *setting, struct cursor *data)
{
	setting->is_directory = take_u64(data) == 1;
}

static void read_capabilities(struct setting *setting, struct cursor *data)
{
	for (u64 i = 0, nr = take_u32(data); has_item(data, i, nr); i++) {
		const char *key = take_string(data);
		const char *value = take_string(data);

		if (!strcmp(key, "pmu_name") && !setting->pmu_name)
			setting->pmu_name = strings_add(&setting->strings, value);
	}
}

static void read_all_capabilities(struct setting *setting, struct cursor *data)
{
	for (u64 i = 0, nr = take_u32(data); has_item(data, i, nr); i++) {
		read_capabilities(setting, data);
		take_string(data); /* their PMU */
	}
}

static void (*const readers[])(struct setting *setting, struct cursor *data) = {
	[FEATURE_BUILD_ID] = read_build_ids,
	[FEATURE_OSRELEASE] = read_release,
	[FEATURE_ARCH] = read_arch,
	[FEATURE_NRCPUS] = read_nr_cpus,
	[FEATURE_CPUDESC] = read_cpu_name,
	[FEATURE_CPUID] = read_cpu_id,
	[FEATURE_CMDLINE] = read_command,
	[FEATURE_EVENT_DESC] = read_event_names,
	[FEATURE_NUMA_TOPOLOGY] = read_nodes,
	[FEATURE_PMU_MAPPINGS] = read_pmu_types,
	[FEATURE_CACHE] = read_caches,
	[FEATURE_MEM_TOPOLOGY] = read_memory,
	[FEATURE_DIR_FORMAT] = read_directory_version,
	[FEATURE_CPU_PMU_CAPS] = read_capabilities,
	[FEATURE_PMU_CAPS] = read_all_capabilities,
	[FEATURE_CLN_SIZE] = read_line_size,
};

bool setting_wants(u64 feature)
{
	return feature < ARRAY_SIZE(readers) && readers[feature];
}

void setting_add_feature(struct setting *setting, u64 feature, struct cursor data)
{
	if (setting_wants(feature))
		readers[feature](setting, &data);
}

const char *setting_pmu(const struct setting *setting, const struct event *event)
{
	return setting_str(setting, map_get(&setting->pmu_by_type, event->attr.type, 0));
}

u32 setting_line_size(const struct setting *setting)
{
	return usable_line_size(setting->machine.vendor, setting->machine.line_size);
}

u16 setting_memory_node(const struct setting *setting, u64 phys)
{
	vec_for_each(range, &setting->memory)
		if (phys >= range->start && phys < range->end)
			return range->node;
	return KC2C_NO_NODE;
}
