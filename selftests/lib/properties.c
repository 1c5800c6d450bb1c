// SPDX-License-Identifier: GPL-2.0
#include "layout/print.h"
#include "lib/inputs.h"
#include "lib/outputs.h"
#include "output/html.h"
#include "output/json.h"
#include "output/text.h"
#include "perfdata/perfdata.h"
#include "profile/file.h"
#include "profile/sections.h"
#include "spe/trace.h"

enum output_kind {
	OUTPUT_TEXT,
	OUTPUT_JSON,
	OUTPUT_HTML,
	OUTPUT_LAYOUT,
	OUTPUT_DIFF,
	NR_OUTPUTS
};

static void check_layout(const struct analysis *analysis, const char *type)
{
	struct proposal proposal;
	struct layout layout;

	if (!layout_init(&layout, analysis, type)) {
		proposal_init(&proposal, &layout);
		check_printer(false, layout_print_text, &layout, &proposal);
		check_printer(true, layout_print_json, &layout, &proposal);
		proposal_free(&proposal);
	}
	layout_free(&layout);
}

/* Printing takes far longer than parsing, so the bits of @choice pick one output, and its options. */
static void check_an_output(const struct profile *profile, u32 choice)
{
	const struct analysis_options grouping = {
		.double_line = choice & 1,
		.coalesce = choice >> 1 & 15,
		.display = choice & 1 << 14 ? (choice >> 24) % NR_DISPLAYS : DISPLAY_ALL,
	};
	const struct report_options options = {
		.show_all = choice & 1 << 5,
		.verbose = choice & 1 << 6,
		.stacks = choice & 1 << 7,
		.node_info = choice >> 8 & 3,
		.view = (choice >> 16) % NR_VIEWS,
		.stats = (choice >> 11 & 7) == 7,
	};
	static typeof(text_report) *const reports[] = {
		[OUTPUT_TEXT] = text_report,
		[OUTPUT_JSON] = json_report,
		[OUTPUT_HTML] = html_report,
	};
	const enum output_kind kind = choice % NR_OUTPUTS;
	struct analysis analysis;

	require(profile_valid(profile));
	if (kind == OUTPUT_DIFF) {
		check_diff(profile, choice);
		return;
	}
	analysis_init(&analysis, profile, &grouping);
	if (kind == OUTPUT_LAYOUT)
		check_layout(&analysis, SEED_TYPE);
	else
		check_printer(kind == OUTPUT_JSON, reports[kind], &analysis, &options);
	analysis_free(&analysis);
}

static u32 choice_of(const u8 *data, size_t size)
{
	u64 hash = 0;

	for (size_t i = 0; i < size; i++)
		hash = kc2c_hash(hash, data[i]);
	return hash >> 32;
}

static FILE *open_after_magic(const u8 *data, size_t size, const char *magic)
{
	FILE *file;

	if (size < strlen(magic) || memcmp(data, magic, strlen(magic)))
		return NULL;
	file = fmemopen((void *)data, size, "r");
	fseek(file, strlen(magic), SEEK_SET);
	return file;
}

bool check_perfdata(const u8 *data, size_t size)
{
	FILE *file __fclose = open_after_magic(data, size, PERFDATA_MAGIC);
	struct profile profile __cleanup(profile_free);
	const struct kc2c_stats *stats = &profile.stats;

	/* The file names binaries by build ID, and libdw would ask a server for them. */
	unsetenv("DEBUGINFOD_URLS");
	profile_init(&profile);
	if (!file || perfdata_read(file, "input", &(struct naming_options){}, &profile)) {
		require(!file || strstr(failure(), "input"));
		return false;
	}
	require(stats->seen == stats->kept + stats_filtered(stats) + stats_dropped(stats));
	check_an_output(&profile, choice_of(data, size));
	return true;
}

bool decode_sections(const void *data, size_t size, struct profile *profile)
{
	FILE *file __fclose = fmemopen((void *)data, size, "r");

	return file && profile_decode(file, size, profile);
}

bool check_profile(const u8 *data, size_t size)
{
	FILE *file __fclose = open_after_magic(data, size, PROFILE_MAGIC);
	struct profile profile __cleanup(profile_free), again __cleanup(profile_free);
	void *saved __free = NULL, *resaved __free = NULL;
	size_t saved_size, resaved_size;

	profile_init(&profile);
	profile_init(&again);
	if (file ? profile_read(file, "input", &profile) : !decode_sections(data, size, &profile))
		return false;
	check_an_output(&profile, choice_of(data, size));

	/* What was read can be saved, and then stays as it is. */
	saved = sections_of(&profile, &saved_size);
	require(decode_sections(saved, saved_size, &again));
	resaved = sections_of(&again, &resaved_size);
	require(saved_size == resaved_size && !memcmp(saved, resaved, saved_size));
	return true;
}

struct digest {
	struct sink sink;
	u64 hash;
	u64 count;
};

static void add_to_digest(struct sink *sink, const struct kc2c_sample *sample, const u64 *frames)
{
	struct digest *digest = container_of(sink, struct digest, sink);

	digest->hash = kc2c_hash(digest->hash, choice_of((const u8 *)sample, sizeof(*sample)));
	digest->count++;
}

static struct digest digest_trace(const u8 *data, size_t size, size_t piece, u32 choice)
{
	static const u64 midrs[] = { MIDR_N1, 0xc00fac40, 0x480fd060, 0 };
	const struct spe_clock clock = { choice % 70, choice, 1, 2, choice & 4 ? 0xffffff : 0 };
	struct digest digest = { .sink.add = add_to_digest };
	struct spe_trace trace = { &digest.sink, spe_find_core(midrs[choice % 4]), &clock };

	for (u32 i = 1; i < 4; i++)
		spe_trace_switch(&trace, (struct spe_task){ 1ULL << 16 * i, i, i });
	for (size_t done = 0; done < size; done += piece)
		spe_trace_feed(&trace, data + done, min(piece, size - done));
	spe_trace_break(&trace);
	spe_trace_free(&trace);
	return digest;
}

/* The samples do not depend on where the bytes are cut. */
bool check_spe(const u8 *data, size_t size)
{
	const u32 choice = choice_of(data, size);
	const struct digest whole = digest_trace(data, size, size, choice);
	const struct digest cut = digest_trace(data, size, 1 + (choice >> 8) % 13, choice);

	require(whole.count == cut.count && whole.hash == cut.hash);
	require(whole.count <= size / 2);
	return whole.count;
}
