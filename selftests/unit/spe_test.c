// SPDX-License-Identifier: GPL-2.0
#include <kselftest_harness.h>

#include <kc2c/classify.h>

#include "lib/recordings.h"
#include "spe/encode.h"
#include "spe/trace.h"

#define KIND(class) KC2C_KIND(KC2C_##class)

#define MIDR_AMPERE 0xc00fac40
#define MIDR_HIP12 0x480fd060
#define MIDR_UNKNOWN 0x481fd010

static VEC(struct spe_record) records;
static VEC(struct kc2c_sample) samples;

static void decode(const u8 *bytes, size_t len, size_t piece)
{
	struct spe_decoder decoder = {};
	struct spe_record record;

	records.len = 0;
	for (const u8 *at = bytes; at < bytes + len;) {
		const u8 *end = min(at + piece, bytes + len);

		while (spe_decode(&decoder, &at, end, &record))
			*vec_push(&records) = record;
	}
	if (spe_decode_rest(&decoder, &record))
		*vec_push(&records) = record;
}

static void decode_file(const char *path)
{
	FILE *file __fclose = fopen(path, "r");
	u8 bytes[256];

	decode(bytes, fread(bytes, 1, sizeof(bytes), file), sizeof(bytes));
}

static u32 kind_of(u64 midr, struct spe_access access)
{
	u8 bytes[SPE_RECORD_SIZE];

	spe_encode(&access, bytes);
	decode(bytes, sizeof(bytes), sizeof(bytes));
	return kc2c_classify(spe_data_src(spe_find_core(midr), records.items), true);
}

static u32 load_from(u64 midr, u8 source)
{
	return kind_of(midr, (struct spe_access){ .source = source }) & ~KIND(LOAD);
}

TEST(real_records_of_a_load_and_a_branch)
{
	const struct spe_record *load;

	if (!have_recordings())
		SKIP(return, NO_RECORDINGS);
	decode_file(RECORDINGS "arm-spe-raw-quipper-2records.bin");
	ASSERT_EQ(2, records.len);
	load = records.items;
	EXPECT_EQ(SPE_OP_LOAD, load->op);
	EXPECT_EQ(0xffffba66eda1c2d0, load->pc);
	EXPECT_EQ(0xffff0e3703096b28, load->addr);
	EXPECT_EQ(0x5f80, load->context);
	EXPECT_EQ(12, load->latency);
	EXPECT_EQ(44731163950, load->timestamp);
	EXPECT_EQ(SPE_OP_BRANCH, records.items[1].op);
}

TEST(real_record_without_an_end)
{
	if (!have_recordings())
		SKIP(return, NO_RECORDINGS);
	decode_file(RECORDINGS "arm-spe-raw-telemetry-1load-with-pa.bin");
	ASSERT_EQ(1, records.len);
	EXPECT_EQ(SPE_OP_LOAD, records.items->op);
	EXPECT_EQ(0xaaaae4a9b600, records.items->pc);
	EXPECT_EQ(0xaaaae65dda43, records.items->addr);
	EXPECT_EQ(0x8032c955a43, records.items->phys);
	EXPECT_EQ(8, records.items->latency);
	EXPECT_EQ(0, records.items->timestamp);
}

TEST(bytes_may_be_cut_anywhere)
{
	const struct spe_access access = { 0xffff800008001234, 0xffff0000c0de0008, 0x80de0008, 77,
					   42 };
	u8 bytes[3 * SPE_RECORD_SIZE];

	for (int i = 0; i < 3; i++)
		spe_encode(&access, bytes + i * SPE_RECORD_SIZE);
	for (size_t piece = 1; piece <= sizeof(bytes); piece++) {
		decode(bytes, sizeof(bytes), piece);
		ASSERT_EQ(3, records.len);
		ASSERT_EQ(access.pc, records.items[2].pc);
		ASSERT_EQ(access.addr, records.items[2].addr);
		ASSERT_EQ(access.phys, records.items[2].phys);
		ASSERT_EQ(77, records.items[2].timestamp);
		ASSERT_EQ(42, records.items[2].context);
	}
}

TEST(tags_and_newer_packets_are_passed_over)
{
	static const u8 bytes[] = {
		0x49, 0x00, /* a load */
		0xb2, 8,    0,	  0, 0, 0, 0, 0, 0x2a, /* of a tagged address */
		0x21, 0xb2, 1,	  1, 1, 1, 1, 1, 1,    1, /* address number 10 */
		0x9e, 0x71, 0x01, /* counter number 6 */
		0x20, 0x98, 55,	  0, /* the latency, with a long header */
		0x01,
	};

	decode(bytes, sizeof(bytes), sizeof(bytes));
	ASSERT_EQ(1, records.len);
	EXPECT_EQ(8, records.items->addr);
	EXPECT_EQ(55, records.items->latency);
}

TEST(sources_depend_on_the_core)
{
	EXPECT_EQ(KIND(LOAD_L1), load_from(MIDR_N1, 0x0));
	EXPECT_EQ(KIND(LOAD_L2) | KIND(LOCAL_PEER), load_from(MIDR_N1, 0x9));
	EXPECT_EQ(KIND(LOAD_LLC) | KIND(LOCAL_PEER), load_from(MIDR_N1, 0xa));
	EXPECT_EQ(KIND(LOAD_LLC), load_from(MIDR_N1, 0xb));
	EXPECT_EQ(KIND(LOAD_LLC) | KIND(LOCAL_PEER), load_from(MIDR_N1, 0xc));
	EXPECT_EQ(KIND(LOAD_REMOTE_HIT) | KIND(REMOTE_PEER), load_from(MIDR_N1, 0xd));
	EXPECT_EQ(0, load_from(MIDR_N1, 0xff));

	EXPECT_EQ(KIND(LOAD_L2) | KIND(LOCAL_PEER), load_from(MIDR_AMPERE, 0x0));
	EXPECT_EQ(KIND(LOAD_L2), load_from(MIDR_AMPERE, 0x9));
	EXPECT_EQ(KIND(LOCAL_HITM) | KIND(LOCAL_PEER), load_from(MIDR_HIP12, 1));
	EXPECT_EQ(KIND(REMOTE_HITM), load_from(MIDR_HIP12, 7));
	EXPECT_EQ(0, load_from(MIDR_UNKNOWN, 0x9));
}

TEST(events_serve_an_unknown_core)
{
	const u32 l1_miss = 3 << 2, l3_hit = 1 << 8, snooped_dirty = 1 << 23 | 1 << 21;

	EXPECT_EQ(KIND(LOAD) | KIND(LOAD_LLC),
		  kind_of(MIDR_UNKNOWN, (struct spe_access){ .events = l1_miss | l3_hit }));
	EXPECT_EQ(KIND(LOAD) | KIND(LOCAL_HITM),
		  kind_of(MIDR_UNKNOWN,
			  (struct spe_access){ .events = l1_miss | l3_hit | snooped_dirty }));
}

TEST(only_operations_that_write_are_locked)
{
	const u8 atomic = 0x06, exclusive = 0x0a;

	EXPECT_TRUE(kind_of(MIDR_N1, (struct spe_access){ .op = atomic }) & KIND(LOCKED));
	EXPECT_TRUE(kind_of(MIDR_N1, (struct spe_access){ .op = exclusive | 1 }) & KIND(LOCKED));
	EXPECT_FALSE(kind_of(MIDR_N1, (struct spe_access){ .op = exclusive }) & KIND(LOCKED));
}

static void keep_sample(struct sink *sink, const struct kc2c_sample *sample, const u64 *frames)
{
	*vec_push(&samples) = *sample;
}

static struct sink sink = { keep_sample };

static struct kc2c_sample feed(struct spe_trace *trace, u64 timestamp, u32 context)
{
	u8 bytes[SPE_RECORD_SIZE];

	spe_encode(&(struct spe_access){ .pc = 0x1000, .timestamp = timestamp, .context = context },
		   bytes);
	spe_trace_feed(trace, bytes, sizeof(bytes));
	return samples.items[samples.len - 1];
}

TEST(switches_name_the_task_of_a_timestamp)
{
	/* 40 ns a cycle, from 1000. */
	const struct spe_clock clock = { .shift = 10, .mult = 40 << 10, .zero = 1000 };
	struct spe_trace trace = { &sink, NULL, &clock };

	spe_trace_switch(&trace, (struct spe_task){ 2000, 10, 11 });
	spe_trace_switch(&trace, (struct spe_task){ 3000, 20, 21 });
	EXPECT_EQ(0, feed(&trace, 24, 0).tid);
	EXPECT_EQ(11, feed(&trace, 25, 0).tid);
	EXPECT_EQ(10, feed(&trace, 49, 0).pid);
	EXPECT_EQ(20, feed(&trace, 50, 21).pid);
	/* A context packet knows better. */
	EXPECT_EQ(33, feed(&trace, 51, 33).tid);
	EXPECT_EQ(0, feed(&trace, 52, 33).pid);
	EXPECT_EQ(1, trace.without_task);
}

TEST(no_task_is_guessed_without_timestamps)
{
	const struct spe_clock clock = {};
	struct spe_trace trace = { &sink, NULL, &clock };

	spe_trace_switch(&trace, (struct spe_task){ 2000, 10, 11 });
	EXPECT_EQ(11, feed(&trace, 0, 0).tid);
	spe_trace_switch(&trace, (struct spe_task){ 3000, 20, 21 });
	EXPECT_EQ(0, feed(&trace, 0, 0).tid);
}

TEST_HARNESS_MAIN
