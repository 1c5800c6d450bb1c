// SPDX-License-Identifier: GPL-2.0
/* What kc2c report prints, in each of its forms. */
#include <err.h>

#include <kselftest_harness.h>

#include "lib/draft.h"
#include "lib/run.h"
#include "output/table.h"

#define HOSTILE "</pre><script>alert(\"x\")</script>'\\\033[2J\n\xff%s"

static struct result report(const struct profile *profile, const char *flags)
{
	draft_save(profile, "kc2c.data");
	return run("$KC2C_BUILD/kc2c report %s", flags);
}

/* Ends the test if the report fails, since no output would pass for a short or harmless one. */
static char *printed(const struct profile *profile, const char *flags)
{
	const struct result result = report(profile, flags);

	if (result.status)
		errx(1, "status %d with '%s': %s", result.status, flags, result.err);
	return result.out;
}

static json_object *report_json(const struct profile *profile, const char *flags)
{
	draft_save(profile, "kc2c.data");
	return run_json("$KC2C_BUILD/kc2c report --json %s", flags);
}

static struct profile *start(void)
{
	enter_scratch_dir();
	return draft_profile();
}

static struct profile *start_with_file(void)
{
	struct profile *profile = start();

	draft_file(profile, 0x1000, 550, 450);
	return profile;
}

static u32 widest_line(const char *text)
{
	char *rest = xstrdup(text);
	u32 widest = 0;

	while (rest)
		widest = max(widest, text_columns(strsep(&rest, "\n")));
	return widest;
}

TEST(json_has_the_promised_keys)
{
	json_object *json = report_json(start_with_file(), "");

	EXPECT_EQ(1, json_u64(json, "/format"));
	EXPECT_STREQ("pebs", json_str(json, "/source"));
	EXPECT_STREQ("true", json_str(json, "/measured"));
	EXPECT_EQ(2000, json_u64(json, "/samples/kept"));
	EXPECT_EQ(2000, json_u64(json, "/totals/local_hitm"));
	EXPECT_STREQ("0x1000", json_str(json, "/lines/0/phys"));
	EXPECT_STREQ("struct file", json_str(json, "/lines/0/object/type"));
	EXPECT_STREQ("mixed", json_str(json, "/lines/0/verdict"));
	EXPECT_EQ(40, json_u64(json, "/lines/0/accesses/0/offset"));
	EXPECT_STREQ("f_op", json_str(json, "/lines/0/accesses/0/field"));
	EXPECT_STREQ("vfs_read", json_str(json, "/lines/0/accesses/0/symbol"));
	EXPECT_EQ(900, json_u64(json, "/lines/0/accesses/0/hitm"));
	EXPECT_EQ(200, json_u64(json, "/lines/0/latency/local_hitm"));
	EXPECT_STREQ("reorder", json_str(json, "/lines/0/pairs/1/remedy"));
}

TEST(the_text_names_fields_and_splits_the_verdict)
{
	const char *text = printed(start_with_file(), "");

	EXPECT_HAS(text, "40     8  f_op       900       0     200  read    vfs_read");
	EXPECT_HAS(text, "false 45%: writes to f_count (fput) evict f_op (vfs_read)");
	EXPECT_HAS(text, "true 55%");
}

TEST(order_holds_with_64_bit_counts_and_ties)
{
	static const u64 counts[] = { 7, (1ULL << 32) + 1, 7, 1ULL << 62, 1ULL << 31 };
	static const u64 order[] = { 1, 3, 0, 2, 4 };
	struct profile *profile = start();
	json_object *json;

	for (u32 i = 0; i < ARRAY_SIZE(counts); i++)
		draft(profile, .offset = 64 * (4 - i), .kind = MISS, .count = counts[i]);
	json = report_json(profile, "");
	for (u32 i = 0; i < ARRAY_SIZE(order); i++)
		EXPECT_EQ(64 * order[i], json_hex(json, "/lines/%u/phys", i));
	EXPECT_EQ(1ULL << 62, json_u64(json, "/lines/0/local_hitm"));
	EXPECT_GE(TEXT_WIDTH, widest_line(printed(profile, "")));
}

TEST(accesses_and_other_add_up_to_the_line)
{
	struct profile *profile = start_with_file();
	struct kc2c_line *line = &profile->lines.items[0].base;
	json_object *json;

	line->samples[KC2C_CONTENDED] += 30;
	line->counts[KC2C_LOCAL_HITM] += 30;
	line->error[KC2C_CONTENDED] = 5;
	json = report_json(profile, "");
	EXPECT_EQ(2030, json_u64(json, "/lines/0/hitm"));
	EXPECT_EQ(30, json_u64(json, "/lines/0/other/hitm"));
	EXPECT_EQ(30, json_u64(json, "/lines/0/split/unknown"));
	EXPECT_EQ(5, json_u64(json, "/lines/0/error/contended"));
	EXPECT_HAS(printed(profile, ""), "up to 5 HITM more");
	EXPECT_HAS(printed(profile, ""), "30       0                  (others)");
}

TEST(cpu_numbers_may_be_sparse)
{
	struct profile *profile = start();
	json_object *json;

	vec_grow(&profile->cpus, 997)[996].flags = KC2C_CPU_ONLINE | KC2C_CPU_SAMPLED;
	profile->cpus.items[1].flags = 0;
	draft(profile, .kind = ATOMIC_MISS, .count = 30, .cpu = 0);
	draft(profile, .kind = ATOMIC_MISS, .count = 10, .cpu = 1000);
	json = report_json(profile, "");
	EXPECT_STREQ("[ 0, 2, 3, 1000 ]", json_str(json, "/cpus/online"));
	EXPECT_STREQ("[ 0, 1000 ]", json_str(json, "/lines/0/cpus"));
	EXPECT_HAS(printed(profile, "-N"), "0{1 75.0% 75.0%} 500{1 25.0% 25.0%}");
	EXPECT_HAS(printed(profile, "-NN"), "0{0} 500{1000}");
}

TEST(only_a_recording_that_could_see_is_clean)
{
	struct profile *profile = start();

	EXPECT_STREQ("blind", json_str(report_json(profile, ""), "/conclusion"));
	draft(profile, .kind = READ, .count = 5000);
	EXPECT_HAS(printed(profile, ""), "clean");

	profile->cpus.items[3].flags = KC2C_CPU_ONLINE;
	EXPECT_HAS(printed(profile, ""), "CPU 3 went unsampled");
	EXPECT_FALSE(strstr(printed(profile, ""), "clean"));
	profile->cpus.items[3].flags |= KC2C_CPU_SAMPLED | KC2C_CPU_STARVED;
	EXPECT_STREQ("blind", json_str(report_json(profile, ""), "/conclusion"));
	profile->cpus.items[3].flags = 0;

	profile->stats.discarded[KC2C_DROP_NO_ADDRESS] = 5000;
	profile->stats.seen += 5000;
	EXPECT_HAS(printed(profile, ""), "50% of the samples were dropped: 5,000 with no address");
	EXPECT_HAS(printed(profile, "--html"), "Could not see");
}

TEST(the_modules_own_contention_hides_nothing)
{
	struct profile *profile = start();

	draft(profile, .kind = READ, .count = 5000);
	profile->stats.discarded[KC2C_FILTER_OWN] = 9;
	profile->stats.counts[KC2C_LOCAL_HITM] = 9;
	profile->stats.contended = 9;
	EXPECT_STREQ("clean", json_str(report_json(profile, ""), "/conclusion"));

	profile->stats.discarded[KC2C_FILTER_OWN] = 2;
	EXPECT_HAS(printed(profile, ""), "7 contended samples had no address");
}

TEST(stray_samples_are_called_that)
{
	struct profile *profile = start();

	draft(profile, .offset = 0, .kind = MISS, .count = 2);
	EXPECT_HAS(printed(profile, ""), "No line stands out");
	EXPECT_HAS(printed(profile, "--by function"), "No line stands out");
	EXPECT_HAS(printed(profile, "--html"), "No line stands out");
	EXPECT_STREQ("sparse", json_str(report_json(profile, ""), "/conclusion"));
	draft(profile, .offset = 64, .kind = MISS, .count = 20);
	EXPECT_FALSE(strstr(printed(profile, ""), "No line stands out"));
	EXPECT_STREQ("contended", json_str(report_json(profile, ""), "/conclusion"));
}

TEST(objects_that_read_alike_are_named_once)
{
	static const char *const types[] = { "struct a", "struct b", "struct b", "struct a" };
	struct profile *profile = start();

	for (u64 i = 0; i < ARRAY_SIZE(types); i++)
		draft(profile, draft_object(profile, "cache", types[i], 16 * i, 16), .kind = MISS,
		      .count = 9 - i);
	EXPECT_STREQ("struct a, struct b", json_str(report_json(profile, ""), "/lines/0/label"));
}

TEST(the_function_gives_way_to_the_object)
{
	struct profile *profile = start();
	const u32 object = draft_object(profile, "a_global_whose_name_takes_up_forty_bytes", NULL,
					0, 8);

	draft(profile, object, 0, NULL, "a_function_whose_name_takes_up_as_many__", MISS, 9);
	EXPECT_HAS(printed(profile, ""), "up_forty_by..  a_function_whose_name_ta..\n");
}

TEST(a_source_that_is_blind_says_so)
{
	struct profile *profile = start();

	draft(profile, .kind = READ, .count = 5000);
	profile_note(profile, NOTE_BLIND, "This CPU flags nothing.");
	EXPECT_HAS(printed(profile, ""), "Could not see");
	EXPECT_HAS(printed(profile, ""), "Warning: This CPU flags nothing.");
}

TEST(inferred_findings_are_never_hitm)
{
	struct profile *profile = start();
	json_object *json;

	profile->meta.flags = 0;
	for (u16 cpu = 0; cpu < 2; cpu++)
		draft(profile, .kind = STORE | KC2C_KIND(KC2C_INFERRED), .count = 40, .cpu = cpu);
	json = report_json(profile, "");
	EXPECT_STREQ("false", json_str(json, "/measured"));
	EXPECT_EQ(80, json_u64(json, "/lines/0/inferred"));
	EXPECT_EQ(0, json_u64(json, "/lines/0/hitm"));
	EXPECT_HAS(printed(profile, ""), "80 points");
	EXPECT_FALSE(strstr(printed(profile, "-v"), "HITM"));
}

TEST(the_header_has_the_first_symptoms)
{
	struct profile *profile = start_with_file();

	profile->meta.flags |= PROFILE_SIMULATED;
	profile->meta.cycles = 700;
	profile->meta.instructions = 200;
	profile->meta.machine_clears = 1234;
	EXPECT_HAS(printed(profile, ""), "3.50 cycles per instruction, 1,234 machine clears");
	EXPECT_HAS(printed(profile, "--by function"), "simulated");
}

TEST(display_ranks_by_one_kind)
{
	struct profile *profile = start_with_file();

	draft(profile, .offset = 0x4000, .kind = REMOTE_MISS, .count = 9);
	EXPECT_EQ(2, json_len(report_json(profile, "-d tot"), "/lines"));
	EXPECT_EQ(0x4000, json_hex(report_json(profile, "-d rmt"), "/lines/0/phys"));
	EXPECT_EQ(1, json_len(report_json(profile, "--display lcl"), "/lines"));
	EXPECT_HAS(printed(profile, "-d peer"), "Could not see");
}

TEST(perf_flags_work_as_spelled)
{
	struct profile *profile = start_with_file();
	const str_id file = profile_add_str(profile, "/src/fs/read_write.c");

	*vec_push(&profile->sources) = (struct source_line){ 0, file, 470 };
	*vec_push(&profile->sources) = (struct source_line){ profile_add_str(profile, "call_read"),
							     file, 12, 1 };
	profile->codes.items[profile->sites.items[1].code].source = 2;
	EXPECT_HAS(printed(profile, "-i kc2c.data --stdio -f --call-graph none"),
		   "read_write.c:12");
	EXPECT_HAS(printed(profile, "-v"), "read_write.c:12 (call_read) < read_write.c:470");
	profile->sources.items[2].file = profile_add_str(profile, "/src/include/asm/atomic.h");
	EXPECT_HAS(printed(profile, ""), "read_write.c:470");
	EXPECT_FALSE(strstr(printed(profile, "--no-source"), "read_write.c"));
	EXPECT_HAS(printed(profile, "-c tid,iaddr"), "101:bench");
	EXPECT_EQ(4, json_len(report_json(profile, "-c tid"), "/lines/0/accesses"));
	EXPECT_EQ(2, json_len(report_json(profile, "-c pid,dso"), "/lines/0/accesses"));
	EXPECT_HAS(printed(profile, "--stats"), "locked operations");
	EXPECT_HAS(printed(profile, "--double-cl"), "128 bytes");
	EXPECT_HAS(printed(profile, "-g kc2c.data"), "no stacks");
	EXPECT_HAS(report(profile, "-c pid,cpu").err, "takes pid,tid,iaddr,dso, not 'cpu'");
	EXPECT_EQ(2, report(profile, "--by object").status);
}

TEST(the_function_view_leads_from_reader_to_writer_to_line)
{
	json_object *json = report_json(start_with_file(), "--by function");

	EXPECT_STREQ("vfs_read", json_str(json, "/functions/1/symbol"));
	EXPECT_STREQ("fput", json_str(json, "/functions/1/writers/0/symbol"));
	EXPECT_STREQ("file.f_count", json_str(json, "/functions/1/writers/0/lines/0/field"));
	EXPECT_EQ(1100, json_u64(json, "/functions/1/writes"));
}

TEST(stacks_skip_locking_code_and_mark_a_cut)
{
	static const char *const frames[] = { "spin_lock_irq", "add_page", "fault" };
	struct profile *profile = start();
	const u32 stack = draft_stack(profile, frames, ARRAY_SIZE(frames), "/lib/libext.so");

	for (u16 cpu = 0; cpu < 2; cpu++)
		draft(profile, 0, 0, NULL, "spin_slowpath", ATOMIC_MISS, 50, cpu, .stack = stack);
	EXPECT_HAS(printed(profile, ""), "spin_slowpath < add_page");
	EXPECT_HAS(printed(profile, ""), "libext.so");
	EXPECT_HAS(printed(profile, "-g --full-symbols"),
		   "100.0%  spin_slowpath < spin_lock_irq < add_page < fault [cut in libext.so: "
		   "rebuild it with -fno-omit-frame-pointer]");
	EXPECT_STREQ("/lib/libext.so",
		     json_str(report_json(profile, ""), "/lines/0/accesses/0/stacks/0/cut_in"));
}

static struct profile *start_with_name(const char *name)
{
	struct profile *profile = start();
	const u32 object = draft_object(profile, name, name, 0, 128);
	const u32 stack = draft_stack(profile, &name, 1, name);

	profile->objects.items[object].detail = profile_add_str(profile, name);
	profile->meta.kernel_release = profile_add_str(profile, name);
	profile_note(profile, NOTE_SOURCE, "%s", name);
	draft(profile, object, 0, name, name, STORE, 50, 0, .stack = stack);
	draft(profile, object, 8, name, name, MISS, 50, 1, .stack = stack);
	return profile;
}

TEST(hostile_names_stay_text)
{
	const struct profile *profile = start_with_name(HOSTILE);
	const char *html = printed(profile, "--html");

	EXPECT_STREQ("</pre><script>alert(\"x\")</script>'\\\\x1b[2J\\x0a\\xff%s",
		     json_str(report_json(profile, "--by type"), "/types/0/object/type"));
	EXPECT_FALSE(strpbrk(printed(profile, "-g -v"), "\033\xff"));
	EXPECT_FALSE(strstr(html, "<script"));
	EXPECT_FALSE(strstr(html, "\"x\""));
	EXPECT_HAS(html, "&#60;script&#62;");
}

TEST(long_and_wide_names_fit_unless_asked_not_to)
{
	char name[901] = "";
	const struct profile *profile;

	for (u32 i = 0; i < 900; i += 3)
		snprintf(name + i, sizeof(name) - i, "\xe7\xb7\x9a");
	profile = start_with_name(name);
	EXPECT_GE(TEXT_WIDTH, widest_line(printed(profile, "-g")));
	EXPECT_GE(TEXT_WIDTH, widest_line(printed(profile, "--by type")));
	EXPECT_GE(TEXT_WIDTH, widest_line(printed(profile, "--by function")));
	EXPECT_HAS(printed(profile, "--full-symbols"), name);
	EXPECT_HAS(printed(profile, "-g | iconv -f utf-8 -t utf-8"), "stacks of");
}

TEST(the_page_has_a_byte_map_and_a_cpu_picture)
{
	const char *html = printed(start_with_file(), "--html");

	EXPECT_HAS(html, "class=written style='grid-column:57/span 8;--heat:0.55' title='f_count'");
	EXPECT_HAS(html, "<tr><th>0<td style=--heat:0.00>0<td style=--heat:1.00>1000");
	EXPECT_FALSE(strstr(html, "src="));
}

TEST(the_default_is_short)
{
	struct profile *profile = start();

	for (u64 i = 0; i < 1000; i++)
		draft_file(profile, 256 * i, 5, 5);
	EXPECT_GT(80, count_lines(printed(profile, "")));
	EXPECT_HAS(printed(profile, ""), "and 985 more with 98.5%");
	EXPECT_HAS(printed(profile, ""), "1,000  struct file");
	EXPECT_HAS(printed(profile, "--by type"), "1,000 instances");
	EXPECT_HAS(printed(profile, "--show-all"), "#1000 ");
	EXPECT_EQ(1000, json_len(report_json(profile, ""), "/lines"));
}

TEST_HARNESS_MAIN
