// SPDX-License-Identifier: GPL-2.0
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "analysis/finding.h"
#include "lib/perf_file.h"
#include "lib/recordings.h"
#include "lib/run.h"
#include "record/load.h"

#define SKYLAKE "GenuineIntel,6,85,4"
#define PID 4100

static struct perf_file file;
static struct profile profile;

static const struct kc2c_sample hitm = {
	.addr = 0x7f0000001008,
	.phys = 0x40001008,
	.ip = 0x401000,
	.data_src = SRC_HITM,
	.pid = PID,
	.tid = PID + 1,
	.latency = 200,
	.cpu = 3,
};

static const struct kc2c_sample store = {
	.addr = 0x7f0000001000,
	.phys = 0x40001000,
	.ip = 0x402000,
	.data_src = SRC_STORE,
	.pid = PID,
	.tid = PID,
};

static int load_path(const char *path)
{
	profile_init(&profile);
	return profile_load(path, &(struct naming_options){}, &profile);
}

static int load_bytes(const struct bytes *bytes)
{
	static bool moved;

	if (!moved)
		enter_scratch_dir();
	moved = true;
	save_bytes(bytes, "perf.data");
	return load_path("perf.data");
}

static int load(u32 form)
{
	const struct bytes bytes = perf_file_finish(&file, form);

	return load_bytes(&bytes);
}

#define count(class) profile.stats.counts[KC2C_##class]
#define meta(member) profile_str(&profile, profile.meta.member)

static bool noted(const char *words)
{
	vec_for_each(note, &profile.notes)
		if (strstr(profile_str(&profile, note->text), words))
			return true;
	return false;
}

static const struct site *site_at(u64 ip)
{
	static const struct site none;

	vec_for_each(site, &profile.sites)
		if (profile.codes.items[site->code].addr == ip)
			return site;
	return &none;
}

static void add_samples(u32 pairs)
{
	for (u32 i = 0; i < pairs; i++) {
		perf_file_sample(&file, 0, &hitm);
		perf_file_sample(&file, file.events.len - 1, &store);
	}
}

static void usual_recording(u32 pairs)
{
	perf_file_machine(&file, "x86_64", SKYLAKE);
	perf_file_event(&file, 0x01cd, C2C_SAMPLE_TYPE);
	perf_file_event(&file, 0x82d0, C2C_SAMPLE_TYPE);
	add_samples(pairs);
}

TEST(every_form_reads_alike)
{
	static const u32 forms[] = { 0, FORM_PIPE, FORM_ZSTD, FORM_ZSTD | FORM_ZSTD_ALIGNED,
				     FORM_PIPE | FORM_ZSTD };

	/* Several times the reader's buffers. */
	usual_recording(3000);
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		ASSERT_EQ(0, load(forms[i])) TH_LOG("%s", failure());
		EXPECT_EQ(6000, profile.stats.seen);
		EXPECT_EQ(3000, count(LOCAL_HITM));
		EXPECT_EQ(3000, count(STORE));
		ASSERT_EQ(1, profile.lines.len);
		EXPECT_EQ(0x40001000, profile.lines.items->base.addr);
		EXPECT_EQ(1, profile.lines.items->base.node);
		EXPECT_EQ(3000 * 200, site_at(hitm.ip)->latency);
		EXPECT_EQ(1, site_at(hitm.ip)->node);
		EXPECT_EQ(0, site_at(store.ip)->node);
		EXPECT_EQ(4, profile.cpus.len);
		EXPECT_EQ(5999000, profile.meta.duration_ns);
		EXPECT_EQ(PROFILE_MEASURED, profile.meta.flags);
		EXPECT_STREQ("pebs", meta(source));
		EXPECT_STREQ("5.5.5-elsewhere", meta(kernel_release));
	}
}

TEST(both_forms_come_through_standard_input)
{
	char *kc2c = realpath(xasprintf("%s/kc2c", getenv("KC2C_BUILD") ?: "build"), NULL);

	usual_recording(2000);
	for (u32 form = 0; form <= FORM_PIPE; form++) {
		json_object *report;

		ASSERT_EQ(0, load(form));
		report = run_json("cat perf.data | %s report --json -", kc2c);
		EXPECT_EQ(2000, json_u64(report, "/totals/local_hitm"));
		EXPECT_STREQ("5.5.5-elsewhere", json_str(report, "/kernel"));
		EXPECT_STREQ("false", json_str(report, "/lines/0/verdict"));
	}
}

TEST(any_sample_type_gives_the_same_sample)
{
	const u64 needed = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC |
			   PERF_SAMPLE_PHYS_ADDR;

	srandom(1);
	for (int i = 0; i < 100; i++) {
		const u64 weight = i % 2 ? PERF_SAMPLE_WEIGHT : PERF_SAMPLE_WEIGHT_STRUCT;
		const u64 any = random() & (PERF_SAMPLE_WEIGHT_STRUCT - 1) & ~PERF_SAMPLE_WEIGHT;
		struct perf_event_attr *attr;

		file = (struct perf_file){};
		perf_file_machine(&file, "x86_64", SKYLAKE);
		attr = perf_file_event(&file, 0x01cd, any | needed | weight);
		attr->read_format = random() & (PERF_FORMAT_MAX - 1);
		attr->branch_sample_type = random() & (PERF_SAMPLE_BRANCH_HW_INDEX | 1 << 19);
		attr->sample_regs_user = random() & 0x1001;
		attr->sample_regs_intr = random() & 0x111;
		attr->sample_stack_user = random() & 0x18;
		add_samples(1);
		ASSERT_EQ(0, load(0)) TH_LOG("%#llx: %s", attr->sample_type, failure());
		ASSERT_EQ(0x40001000, profile.lines.items->base.addr);
		ASSERT_EQ(hitm.addr, site_at(hitm.ip)->addr);
		ASSERT_EQ(200, site_at(hitm.ip)->latency);
		ASSERT_EQ(any & PERF_SAMPLE_CPU ? 3 : KC2C_MANY_CPUS, site_at(hitm.ip)->cpu);
		ASSERT_EQ(any & PERF_SAMPLE_CALLCHAIN ? 2 : 0,
			  profile.stacks.items[site_at(hitm.ip)->stack].len);
	}
}

TEST(attributes_may_be_older_or_newer)
{
	usual_recording(1);
	for (file.attr_size = PERF_ATTR_SIZE_VER0; file.attr_size < 300; file.attr_size += 56)
		for (u32 form = 0; form <= FORM_PIPE; form++)
			ASSERT_TRUE(!load(form) && count(LOCAL_HITM) == 1 && count(STORE) == 1);
}

TEST(events_may_differ_in_layout)
{
	perf_file_event(&file, 0x01cd, C2C_SAMPLE_TYPE | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_RAW);
	perf_file_event(&file, 0x003c, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP);
	perf_file_event(&file, 0x82d0,
			(C2C_SAMPLE_TYPE ^ PERF_SAMPLE_TID) | PERF_SAMPLE_IDENTIFIER);
	add_samples(5);
	perf_file_sample(&file, 1, &hitm);
	ASSERT_EQ(0, load(0));
	EXPECT_EQ(5, count(LOCAL_HITM));
	EXPECT_EQ(5, count(STORE));
	EXPECT_EQ(1, profile.stats.discarded[KC2C_FILTER_NOT_MEMORY]);
}

TEST(an_id_tells_the_cpu_that_perf_mem_leaves_out)
{
	static const u64 index[] = { 1, 1, 0, 2, PID };

	perf_file_machine(&file, "x86_64", SKYLAKE);
	perf_file_event(&file, 0x01cd, C2C_SAMPLE_TYPE ^ PERF_SAMPLE_CPU);
	perf_file_raw(&file, 69, 0, index, sizeof(index));
	add_samples(1);
	ASSERT_EQ(0, load(0));
	EXPECT_EQ(2, site_at(hitm.ip)->cpu);
	EXPECT_EQ(KC2C_CPU_ONLINE, profile.cpus.items[0].flags);
}

TEST(sharing_is_judged_without_any_cpu)
{
	struct analysis analysis;
	struct finding finding;

	perf_file_machine(&file, "x86_64", "AuthenticAMD,25,17,1");
	perf_file_event(&file, 0, C2C_SAMPLE_TYPE & ~(PERF_SAMPLE_CPU | PERF_SAMPLE_ID));
	add_samples(100);
	ASSERT_EQ(0, load(0));
	analysis_init(&analysis, &profile, NULL);
	ASSERT_EQ(1, analysis.lines.len);
	finding_of_line(&finding, &analysis, 0);
	EXPECT_EQ(VERDICT_FALSE, finding.judgement.verdict);
	EXPECT_TRUE(noted("another CCX"));
}

TEST(threads_get_names_from_records_in_any_order)
{
	usual_recording(1);
	file.time = 9000000;
	perf_file_fork(&file, PID, PID + 1, PID);
	perf_file_comm(&file, PID, PID, "bench\033");
	/* From another CPU's buffer. */
	file.time = 0;
	perf_file_comm(&file, PID, PID, "perf-exec");
	ASSERT_EQ(0, load(0));
	EXPECT_STREQ("bench\\x1b", profile_str(&profile, site_at(store.ip)->comm));
	EXPECT_STREQ("bench\\x1b", profile_str(&profile, site_at(hitm.ip)->comm));
}

TEST(this_machine_lends_no_names)
{
	struct kc2c_sample in_kernel = hitm;

	usual_recording(1);
	perf_file_mmap(&file, PID, 0x3f0000, 0x100000, "/proc/self/exe");
	in_kernel.ip = 0xffffffff81100000;
	in_kernel.addr = 0xffffffff82a00000;
	perf_file_sample(&file, 0, &in_kernel);
	ASSERT_EQ(0, load(0));
	ASSERT_EQ(3, profile.sites.len);
	vec_for_each(site, &profile.sites)
		EXPECT_EQ(0, profile.codes.items[site->code].symbol);
}

TEST(precise_hitm_events_count_as_hitm)
{
	struct kc2c_sample bare = hitm;

	bare.data_src = PERF_MEM_S(OP, LOAD);
	perf_file_machine(&file, "x86_64", "GenuineIntel,6,143,8");
	perf_file_event(&file, 0x04d2, C2C_SAMPLE_TYPE);
	perf_file_event(&file, 0x04d3, C2C_SAMPLE_TYPE);
	perf_file_event(&file, 0x81d0, C2C_SAMPLE_TYPE);
	for (u32 i = 0; i < 7; i++)
		perf_file_sample(&file, i % 3, &bare);
	ASSERT_EQ(0, load(0));
	EXPECT_EQ(7, count(LOAD));
	EXPECT_EQ(3, count(LOCAL_HITM));
	EXPECT_EQ(2, count(REMOTE_HITM));
	EXPECT_TRUE(profile.meta.flags & PROFILE_NO_STORES);
}

TEST(power_has_lines_of_128_bytes)
{
	struct kc2c_sample further = hitm;

	further.addr += 64;
	further.phys += 64;
	perf_file_machine(&file, "ppc64le", "78,4610");
	perf_file_event(&file, 0x34340401e0, C2C_SAMPLE_TYPE);
	add_samples(1);
	perf_file_sample(&file, 0, &further);
	ASSERT_EQ(0, load(0));
	EXPECT_EQ(128, profile.meta.line_size);
	EXPECT_EQ(1, profile.lines.len);
	EXPECT_STREQ("power", meta(source));
}

static void spe_recording(const char *cpuid, u64 midr)
{
	static const u32 previous_task[2];
	struct spe_access accesses[3000];

	perf_file_machine(&file, "aarch64", cpuid);
	perf_file_spe(&file, midr);
	perf_file_comm(&file, PID, PID + 1, "reader");
	perf_file_record(&file, PERF_RECORD_SWITCH_CPU_WIDE, &hitm, previous_task, 8);
	for (u32 i = 0; i < ARRAY_SIZE(accesses); i++)
		accesses[i] = (struct spe_access){ hitm.ip, hitm.addr, hitm.phys, file.time + i,
						   .source = i % 3 ? SOURCE_PEER_CORE :
								     SOURCE_REMOTE };
	perf_file_aux(&file, hitm.cpu, accesses, ARRAY_SIZE(accesses));
	accesses[0] = (struct spe_access){ store.ip, store.addr, store.phys, 0, PID + 1, .op = 1 };
	perf_file_aux(&file, 0, accesses, 1);
}

TEST(spe_traces_give_peer_loads)
{
	for (u32 i = 0; i < 4; i++) {
		file = (struct perf_file){};
		/* Older files have the MIDR only among their features. */
		spe_recording(i & 2 ? "0x00000000410fd0c0" : "", i & 2 ? 0 : MIDR_N1);
		ASSERT_EQ(0, load(i & FORM_PIPE)) TH_LOG("%s", failure());
		EXPECT_STREQ("spe", meta(source));
		EXPECT_EQ(2000, count(LOCAL_PEER));
		EXPECT_EQ(1000, count(REMOTE_PEER));
		/* One task is known by a switch, the other by a context packet. */
		EXPECT_EQ(PID, site_at(hitm.ip)->pid);
		EXPECT_EQ(PID, site_at(store.ip)->pid);
		EXPECT_STREQ("reader", profile_str(&profile, site_at(hitm.ip)->comm));
	}
}

TEST(a_directory_is_read_whole)
{
	struct bytes main_file;

	usual_recording(2);
	add_u64(&file.features[24], 1);
	main_file = perf_file_finish(&file, 0);
	enter_scratch_dir();
	ASSERT_EQ(0, mkdir("dir", 0700));
	save_bytes(&main_file, "dir/data");
	save_bytes(&file.records, "dir/data.0");
	save_bytes(&file.records, "dir/data.1");
	ASSERT_EQ(0, load_path("dir"));
	EXPECT_EQ(6, count(LOCAL_HITM));
}

TEST(a_file_cut_anywhere_says_truncated)
{
	struct bytes whole, cut;

	usual_recording(4);
	whole = perf_file_finish(&file, 0);
	for (cut = whole, cut.v.len = 1; cut.v.len < whole.v.len; cut.v.len += 7) {
		const bool said = load_bytes(&cut) ? !!strstr(failure(), "truncated") :
						     noted("truncated");

		ASSERT_TRUE(said) TH_LOG("at %u: %s", cut.v.len, failure());
		profile_free(&profile);
	}
	cut.v.len = whole.v.len - 1;
	ASSERT_EQ(0, load_bytes(&cut));
	EXPECT_EQ(4, count(LOCAL_HITM));
	EXPECT_TRUE(profile.meta.flags & PROFILE_TRUNCATED);
}

TEST(a_pipe_cut_within_a_record_says_truncated)
{
	usual_recording(100);
	for (u32 form = FORM_PIPE; form <= (FORM_PIPE | FORM_ZSTD); form += FORM_ZSTD) {
		struct bytes bytes = perf_file_finish(&file, form);

		bytes.v.len -= 12;
		ASSERT_EQ(0, load_bytes(&bytes));
		EXPECT_TRUE(noted("truncated"));
		EXPECT_LT(90, count(LOCAL_HITM));
	}
}

TEST(the_file_of_a_killed_perf_is_read)
{
	const size_t data_size_at = 48;
	struct bytes bytes;

	perf_file_event(&file, 0x01cd, C2C_SAMPLE_TYPE);
	add_samples(3);
	bytes = perf_file_finish(&file, 0);
	memset(bytes.v.items + data_size_at, 0, sizeof(u64));
	ASSERT_EQ(0, load_bytes(&bytes));
	EXPECT_EQ(3, count(LOCAL_HITM));
	EXPECT_TRUE(noted("truncated"));
}

TEST(losses_are_told)
{
	static const u64 lost[] = { 1, 77 };

	usual_recording(1);
	perf_file_record(&file, PERF_RECORD_LOST, &hitm, lost, sizeof(lost));
	perf_file_raw(&file, PERF_RECORD_SAMPLE, 0, lost, sizeof(lost));
	/* A record of no size. */
	add_u64(&file.records, 0);
	add_samples(1);
	ASSERT_EQ(0, load(0));
	EXPECT_TRUE(noted("lost 77"));
	EXPECT_TRUE(noted("malformed"));
	EXPECT_TRUE(noted("corrupt"));
	EXPECT_EQ(3, profile.stats.seen);
	EXPECT_EQ(2, profile.stats.kept);
}

TEST(other_files_are_refused_with_the_reason)
{
	struct bytes bytes;

	perf_file_event(&file, 0x003c, PERF_SAMPLE_IP | PERF_SAMPLE_TID);
	add_samples(10);
	bytes = perf_file_finish(&file, 0);
	EXPECT_NE(0, load_bytes(&bytes));
	EXPECT_NE(NULL, strstr(failure(), "has no memory samples; record with"));

	memcpy(bytes.v.items, "2ELIFREP", 8);
	EXPECT_NE(0, load_bytes(&bytes));
	EXPECT_NE(NULL, strstr(failure(), "big-endian"));
}

FIXTURE(real){};

/* The counts are those of perf c2c report --stats. */
FIXTURE_VARIANT(real)
{
	const char *name, *source;
	u64 samples, loads, stores, local, remote;
	struct {
		u64 phys, hitm;
	} lines[2];
};

FIXTURE_VARIANT_ADD(real, zen4){ "amd-zen4-ibs-c2c-ring",
				 "ibs",
				 27447,
				 6078,
				 1078,
				 0,
				 3,
				 { { 0x23c733180, 2 }, { 0x150bb3200, 1 } } };
FIXTURE_VARIANT_ADD(real, comet_lake){
	"intel-cometlake-c2c-syswide-sharing",	   "pebs", 21529, 6882, 14647, 10, 0,
	{ { 0x2813cb100, 4 }, { 0x2813cb0c0, 4 } }
};
FIXTURE_VARIANT_ADD(real, comet_lake_fixed){
	"intel-cometlake-c2c-syswide-fixed", "pebs", 3189, 47, 3142, 1, 0
};
FIXTURE_VARIANT_ADD(real, skylake){ "intel-skylake-mem-weightstruct", "pebs", 14, 14 };

FIXTURE_SETUP(real)
{
}

FIXTURE_TEARDOWN(real)
{
}

static u64 hitm_of_physical(u64 phys)
{
	vec_for_each(line, &profile.lines)
		if (line->base.space == KC2C_SPACE_PHYSICAL && line->base.addr == phys)
			return line->base.counts[KC2C_LOCAL_HITM] +
			       line->base.counts[KC2C_REMOTE_HITM];
	return 0;
}

TEST_F(real, gives_the_counts_of_perf_c2c)
{
	if (!have_recordings())
		SKIP(return, NO_RECORDINGS);
	ASSERT_EQ(0, load_path(xasprintf(RECORDINGS "%s.perf.data", variant->name)));
	EXPECT_STREQ(variant->source, meta(source));
	EXPECT_EQ(variant->samples, profile.stats.seen);
	EXPECT_EQ(variant->loads, count(LOAD));
	EXPECT_EQ(variant->stores, count(STORE));
	EXPECT_EQ(variant->local, count(LOCAL_HITM));
	EXPECT_EQ(variant->remote, count(REMOTE_HITM));
	/* An unused entry checks that nothing is piled into line 0. */
	for (size_t i = 0; i < ARRAY_SIZE(variant->lines); i++)
		EXPECT_EQ(variant->lines[i].hitm, hitm_of_physical(variant->lines[i].phys));
}

TEST_HARNESS_MAIN
