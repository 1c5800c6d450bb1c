// SPDX-License-Identifier: GPL-2.0
/* Each generation of processors is a directory tree, with what its driver puts in sysfs. */
#include <kselftest_harness.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/stat.h>

#include <kc2c/classify.h>

#include "lib/run.h"
#include "pmu/pmu.h"

#define PMUS "sys/bus/event_source/devices/"
#define CPUS "sys/devices/system/cpu/"

static struct record_options options;
static struct machine machine;
static struct plan plan;

static __printf(2, 3) void put(const char *text, const char *path_fmt, ...)
{
	char path[256];
	va_list args;
	FILE *file;

	va_start(args, path_fmt);
	vsnprintf(path, sizeof(path), path_fmt, args);
	va_end(args);
	for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "w");
	fprintf(file, "%s\n", text);
	fclose(file);
}

static void machine_with(const char *cpuinfo)
{
	enter_scratch_dir();
	put(cpuinfo, "proc/cpuinfo");
	put("0-7", CPUS "online");
}

static void x86(const char *vendor, u32 family, u32 model, const char *flags)
{
	machine_with(xasprintf("processor\t: 0\nvendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: %u\n"
			       "model name\t: Some CPU\nflags\t\t: fpu %s\n\nmodel\t\t: 1",
			       vendor, family, model, flags));
}

enum core {
	NO_PEBS,
	HASWELL,
	GOLDEN_COVE,
	REDWOOD_COVE,
	GRACEMONT
};

static void core_pmu(const char *name, const char *type, enum core core, const char *cpus)
{
	static const char *const stores[] = {
		[HASWELL] = "event=0xd0,umask=0x82",
		[GOLDEN_COVE] = "event=0xcd,umask=0x2",
		[REDWOOD_COVE] = "event=0xcd,umask=0x2",
		[GRACEMONT] = "event=0xd0,umask=0x6",
	};

	put(type, PMUS "%s/type", name);
	put("config:0-7", PMUS "%s/format/event", name);
	put("config:8-15", PMUS "%s/format/umask", name);
	put("config1:0-15", PMUS "%s/format/ldlat", name);
	put(core ? "3" : "0", PMUS "%s/caps/max_precise", name);
	if (cpus)
		put(cpus, PMUS "%s/cpus", name);
	if (!core)
		return;
	put(core == GRACEMONT ? "event=0xd0,umask=0x5,ldlat=3" : "event=0xcd,umask=0x1,ldlat=3",
	    PMUS "%s/events/mem-loads", name);
	put(stores[core], PMUS "%s/events/mem-stores", name);
	if (core == GOLDEN_COVE)
		put("event=0x03,umask=0x82", PMUS "%s/events/mem-loads-aux", name);
}

static void intel(u32 model, enum core core)
{
	x86("GenuineIntel", 6, model, "pebs");
	core_pmu("cpu", "4", core, NULL);
}

static void hybrid(u32 model, enum core big)
{
	x86("GenuineIntel", 6, model, "pebs");
	core_pmu("cpu_core", "4", big, "0-3");
	core_pmu("cpu_atom", "10", GRACEMONT, "4-5");
}

static void amd(u32 family, u32 model)
{
	x86("AuthenticAMD", family, model, "ibs");
	put("11", PMUS "ibs_op/type");
	put("config:19", PMUS "ibs_op/format/cnt_ctl");
	put("config:16", PMUS "ibs_op/format/l3missonly");
}

static void arm(const char *midr)
{
	static const char *const formats[][2] = {
		{ "ts_enable", "config:0" },	 { "pa_enable", "config:1" },
		{ "jitter", "config:16" },	 { "load_filter", "config:33" },
		{ "store_filter", "config:34" }, { "min_latency", "config2:0-11" },
	};

	machine_with("processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c");
	put("9", PMUS "arm_spe_0/type");
	put("0-7", PMUS "arm_spe_0/cpumask");
	put("1024", PMUS "arm_spe_0/caps/min_interval");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		put(formats[i][1], PMUS "arm_spe_0/format/%s", formats[i][0]);
	for (int cpu = 0; cpu < 8; cpu++)
		put(midr, CPUS "cpu%d/regs/identification/midr_el1", cpu);
}

/* @events is an argument of -e, or NULL. */
static int make_plan(const char *events)
{
	options.events.len = 0;
	if (events)
		*vec_push(&options.events) = events;
	plan = (struct plan){};
	profile_init(&plan.about);
	return machine_read(".", &machine) ?: pmu_plan_for(&machine, &options, &plan);
}

/* As "type:config/config1@cpus", for each event. */
static const char *planned(const char *events)
{
	const char *text = "";

	if (make_plan(events))
		return failure();
	vec_for_each(event, &plan.events) {
		struct cpus cpus = event->cpus;

		cpus_and(&cpus, &machine.online);
		text = xasprintf("%s%s%u:%llx/%llu@%s", text, *text ? " " : "", event->type,
				 event->config, event->config1, cpus_format(&cpus));
	}
	return text;
}

#define EXPECT_PLAN(events, expected)                          \
	do {                                                   \
		const char *got = planned(events);             \
		EXPECT_STREQ(expected, got) TH_LOG("%s", got); \
	} while (0)

static bool noted(enum note_kind kind, const char *words)
{
	vec_for_each(note, &plan.about.notes)
		if (note->kind == kind && strstr(profile_str(&plan.about, note->text), words))
			return true;
	return false;
}

static bool refused(const char *events, int err, const char *words)
{
	return make_plan(events) == -err && strstr(failure(), words);
}

static u32 kind_of(u32 event)
{
	return kc2c_classify(plan.events.items[event].data_src, true);
}

TEST(machine_is_read_with_sparse_cpus_and_nodes)
{
	intel(0x55, HASWELL);
	put("0-1,64,130", CPUS "online");
	put("0-1", "sys/devices/system/node/node0/cpulist");
	put("", "sys/devices/system/node/node1/cpulist");
	put("64,130", "sys/devices/system/node/node12/cpulist");
	put("128", CPUS "cpu0/cache/index0/coherency_line_size");
	ASSERT_EQ(0, machine_read(".", &machine));
	EXPECT_EQ(0x55, machine.model);
	EXPECT_STREQ("Some CPU", machine.model_name);
	EXPECT_EQ(131, machine.nr_cpus);
	EXPECT_EQ(0, machine.nodes[1]);
	EXPECT_EQ(12, machine.nodes[130]);
	EXPECT_EQ(128, machine.line_size);
}

TEST(haswell_server)
{
	intel(0x3f, HASWELL);
	EXPECT_PLAN(NULL, "4:1cd/30@0-7 4:82d0/0@0-7");
	EXPECT_EQ(2, plan.events.items[0].precise);
	EXPECT_EQ(4000, plan.events.items[0].freq);
	EXPECT_EQ(0, plan.events.items[0].data_src);
	EXPECT_EQ(PROFILE_MEASURED, plan.about.meta.flags);
	EXPECT_EQ(0, plan.about.notes.len);
	EXPECT_PLAN("hitm", "4:4d2/0@0-7 4:10d3/0@0-7");
	EXPECT_TRUE(plan.about.meta.flags & PROFILE_NO_STORES);
}

TEST(client_has_no_remote_event_and_misses_none)
{
	intel(0xa6, HASWELL);
	EXPECT_PLAN("hitm,stores", "4:4d2/0@0-7 4:82d0/0@0-7");
	EXPECT_FALSE(noted(NOTE_BLIND, ""));
}

TEST(sapphire_rapids_uses_precise_hitm_events)
{
	intel(0x8f, GOLDEN_COVE);
	EXPECT_PLAN(NULL, "4:4d2/0@0-7 4:4d3/0@0-7 4:2cd/0@0-7");
	EXPECT_EQ(KC2C_KIND(KC2C_LOAD) | KC2C_KIND(KC2C_LOCAL_HITM), kind_of(0));
	EXPECT_EQ(KC2C_KIND(KC2C_LOAD) | KC2C_KIND(KC2C_REMOTE_HITM), kind_of(1));
	EXPECT_EQ(0, plan.events.items[2].data_src);
	/* Otherwise the two counts would not be in proportion. */
	EXPECT_EQ(0, plan.events.items[0].freq);
	EXPECT_EQ(plan.events.items[0].period, plan.events.items[1].period);
	EXPECT_TRUE(plan.about.meta.flags & PROFILE_ONLY_CONTENDED);

	EXPECT_TRUE(refused("ldlat-loads", EINVAL, "-e hitm"));
	EXPECT_TRUE(refused("cpu/event=0xcd,umask=1/", EINVAL, "-e hitm"));
	EXPECT_PLAN("hitm-local", "4:4d2/0@0-7");
	EXPECT_TRUE(noted(NOTE_BLIND, "another socket"));
}

TEST(granite_rapids_needs_no_aux_event)
{
	intel(0xad, REDWOOD_COVE);
	EXPECT_PLAN(NULL, "4:1cd/30@0-7 4:2cd/0@0-7");
}

TEST(sierra_forest_has_no_hitm_event_with_an_address)
{
	intel(0xaf, GRACEMONT);
	EXPECT_PLAN(NULL, "4:5d0/30@0-7 4:6d0/0@0-7");
	EXPECT_TRUE(refused("hitm", EINVAL, "-e list"));
}

TEST(future_processor_works_from_sysfs_alone)
{
	x86("GenuineIntel", 19, 0x55, "pebs");
	core_pmu("cpu", "4", REDWOOD_COVE, NULL);
	EXPECT_PLAN(NULL, "4:1cd/30@0-7 4:2cd/0@0-7");
	EXPECT_TRUE(refused("hitm", EINVAL, "-e list"));
}

TEST(alder_lake_has_an_event_for_each_kind_of_core)
{
	hybrid(0x97, GOLDEN_COVE);
	EXPECT_PLAN(NULL, "4:4d2/0@0-3 4:2cd/0@0-3 10:20d1/0@4-5 10:6d0/0@4-5");
	EXPECT_EQ(kind_of(0), kind_of(2));
	EXPECT_TRUE(noted(NOTE_BLIND, "CPUs 6-7"));

	options.has_cpus = !cpus_parse("5", &options.cpus);
	EXPECT_PLAN(NULL, "10:20d1/0@5 10:6d0/0@5");
	EXPECT_FALSE(noted(NOTE_BLIND, ""));
	EXPECT_PLAN("loads", "10:5d0/30@5");
	options.has_cpus = !cpus_parse("9", &options.cpus);
	EXPECT_TRUE(refused(NULL, EINVAL, "-C"));
}

TEST(arrow_lake_has_three_pmus)
{
	hybrid(0xc5, REDWOOD_COVE);
	core_pmu("cpu_lowpower", "11", GRACEMONT, "6-7");
	EXPECT_PLAN(NULL, "4:1cd/30@0-3 4:2cd/0@0-3 10:5d0/30@4-5 10:6d0/0@4-5 "
			  "11:5d0/30@6-7 11:6d0/0@6-7");
	EXPECT_PLAN("hitm", "4:4d2/0@0-3");
	EXPECT_TRUE(noted(NOTE_BLIND, "CPUs 4-7"));
}

TEST(events_are_spelled_as_in_perf)
{
	intel(0x55, HASWELL);
	EXPECT_PLAN("ldlat-loads,ldlat-stores", "4:1cd/30@0-7 4:82d0/0@0-7");
	EXPECT_PLAN("load, mem-loads", "4:1cd/30@0-7");
	EXPECT_PLAN("cpu/mem-loads,ldlat=70/P,cpu/mem-stores/P", "4:1cd/70@0-7 4:82d0/0@0-7");
	EXPECT_PLAN("cpu/mem-loads/", "4:1cd/3@0-7");
	EXPECT_PLAN("cpu/event=0xd3,umask=0x4,period=77/pp", "4:4d3/0@0-7");
	EXPECT_EQ(77, plan.events.items[0].period);
	EXPECT_TRUE(kind_of(0) & KC2C_KIND(KC2C_REMOTE_HITM));
	EXPECT_PLAN("stores", "4:82d0/0@0-7");
	EXPECT_TRUE(noted(NOTE_BLIND, "contended loads"));

	EXPECT_TRUE(refused("cycles", EINVAL, "no event 'cycles'"));
	EXPECT_TRUE(refused(",", EINVAL, "no event"));
	EXPECT_TRUE(refused("cpu/mem-loads", EINVAL, "cpu/TERM"));
	EXPECT_TRUE(refused("cpu/colour=3/", EINVAL, "'colour'"));
	EXPECT_TRUE(refused("cpu/event=x/", EINVAL, "number"));
	EXPECT_TRUE(refused("cpu/umask=0x100/", EINVAL, "8 bits"));
	EXPECT_TRUE(refused("cpu/mem-loads/k", EINVAL, "-k"));
	EXPECT_TRUE(refused("ibs_op//", EINVAL, "no PMU 'ibs_op'"));
	EXPECT_TRUE(refused("software", ENODEV, "software"));
}

TEST(rates_follow_the_options_and_the_sysctl)
{
	intel(0x55, HASWELL);
	options.period = 1000;
	options.ldlat = 64;
	EXPECT_PLAN(NULL, "4:1cd/64@0-7 4:82d0/0@0-7");
	EXPECT_EQ(1000, plan.events.items[1].period);
	EXPECT_EQ(0, plan.events.items[1].freq);

	options.period = 0;
	options.freq = 50000;
	put("2500", "proc/sys/kernel/perf_event_max_sample_rate");
	ASSERT_EQ(0, make_plan(NULL));
	EXPECT_EQ(2500, plan.events.items[0].freq);
	EXPECT_TRUE(noted(NOTE_SOURCE, "perf_event_max_sample_rate"));
}

TEST(virtual_machine_falls_back_unless_an_event_is_named)
{
	x86("GenuineIntel", 6, 0x8f, "hypervisor");
	EXPECT_TRUE(refused(NULL, ENODEV, "virtual machine"));
	EXPECT_TRUE(refused("loads", EOPNOTSUPP, "virtual machine"));
	core_pmu("cpu", "4", NO_PEBS, NULL);
	EXPECT_TRUE(refused(NULL, ENODEV, "no PEBS"));
}

TEST(ibs_may_be_off_in_the_firmware)
{
	x86("AuthenticAMD", 0x19, 0x11, "");
	EXPECT_TRUE(refused(NULL, ENODEV, "firmware"));
}

TEST(zen2_sees_one_node)
{
	amd(0x17, 0x31);
	EXPECT_PLAN(NULL, "11:80000/0@0-7");
	EXPECT_TRUE(noted(NOTE_BLIND, "both local and remote"));
}

TEST(zen3_flags_no_hitm)
{
	amd(0x19, 0x21);
	EXPECT_TRUE(refused(NULL, ENODEV, "Zen 3"));
	EXPECT_PLAN("mem-ldst", "11:80000/0@0-7");
	EXPECT_TRUE(noted(NOTE_BLIND, "no HITM"));
}

TEST(zen4_takes_no_exclude_bits_and_rounds_periods)
{
	amd(0x19, 0x11);
	options.ldlat = 200;
	options.period = 1009;
	EXPECT_PLAN(NULL, "11:80000/0@0-7");
	EXPECT_EQ(KC2C_EVENT_F_PHYS, plan.events.items[0].flags);
	EXPECT_EQ(1008, plan.events.items[0].period);
	EXPECT_EQ(200, plan.min_latency);
	EXPECT_TRUE(noted(NOTE_SOURCE, "another CCX"));
	EXPECT_FALSE(noted(NOTE_BLIND, ""));

	EXPECT_PLAN("ibs_op/l3missonly/", "11:10000/0@0-7");
	EXPECT_TRUE(noted(NOTE_BLIND, "within a CCX"));
	options.period = 100;
	EXPECT_TRUE(refused(NULL, EINVAL, "144"));
}

TEST(zen5_filters_latency_at_a_price)
{
	amd(0x1a, 0x02);
	put("config1:0-11", PMUS "ibs_op/format/ldlat");
	EXPECT_PLAN(NULL, "11:80000/0@0-7");
	options.ldlat = 50;
	EXPECT_PLAN(NULL, "11:80000/0@0-7");
	options.ldlat = 256;
	EXPECT_PLAN(NULL, "11:80000/256@0-7");
	EXPECT_TRUE(plan.about.meta.flags & PROFILE_NO_STORES);
	EXPECT_TRUE(noted(NOTE_BLIND, "within a CCX"));
	EXPECT_TRUE(refused("ibs_op/ldlat=30/", EINVAL, "128"));
}

TEST(power9_has_long_lines_and_wide_events)
{
	machine_with("processor\t: 0\ncpu\t\t: POWER9, altivec supported");
	put("4", PMUS "cpu/type");
	put("config:0-51", PMUS "cpu/format/event");
	EXPECT_TRUE(refused(NULL, ENODEV, "POWER9"));
	put("event=0x34340401e0", PMUS "cpu/events/mem-loads");
	put("event=0x343c0401e0", PMUS "cpu/events/mem-stores");
	EXPECT_PLAN(NULL, "4:34340401e0/0@0-7 4:343c0401e0/0@0-7");
	EXPECT_EQ(0, plan.events.items[0].precise);
	EXPECT_EQ(128, machine.line_size);
}

TEST(neoverse_has_a_feeder)
{
	arm("0x00000000413fd0c1");
	EXPECT_PLAN(NULL, "9:600010003/0@0-7");
	EXPECT_EQ(30, plan.events.items[0].config2);
	EXPECT_NE(NULL, plan.feeder);
	EXPECT_FALSE(noted(NOTE_BLIND, ""));
	EXPECT_PLAN("spe-load", "9:200010003/0@0-7");
	EXPECT_TRUE(refused("spe-load,spe-store", EINVAL, "spe-ldst"));
	options.freq = 1000;
	EXPECT_TRUE(refused(NULL, EINVAL, "-c"));
	options.freq = 0;
	options.period = 512;
	EXPECT_TRUE(refused(NULL, EINVAL, "1024"));
}

TEST(unknown_arm_core_is_never_called_clean)
{
	arm("0x00000000481fd010");
	ASSERT_EQ(0, make_plan(NULL));
	EXPECT_TRUE(noted(NOTE_BLIND, "0x481fd010"));
}

TEST(list_has_only_events_that_open)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	intel(0x8f, GOLDEN_COVE);
	ASSERT_EQ(0, machine_read(".", &machine));
	pmu_list_events(&machine, out);
	fclose(out);
	EXPECT_NE(NULL, strstr(text, "hitm-remote   default"));
	EXPECT_NE(NULL, strstr(text, "cpu/event=0xd3,umask=0x4/"));
	EXPECT_EQ(NULL, strstr(text, "ldlat-loads"));
}

TEST_HARNESS_MAIN
