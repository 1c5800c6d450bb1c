// SPDX-License-Identifier: GPL-2.0
#include "analysis/traffic.h"

/* The row of a site, or traffic->len if it was merged across CPUs. */
static u32 row_of(const struct traffic *traffic, const struct site *site)
{
	const u32 id = traffic->by_node ? site->node : site->cpu;
	u32 row = 0;

	while (row < traffic->len && traffic->ids[row] != id)
		row++;
	return row;
}

static void add_span(struct traffic *traffic, const struct analysis *analysis,
		     const struct span *span)
{
	u64 missed[TRAFFIC_MAX + 1] = {}, writes[TRAFFIC_MAX + 1] = {}, total = 0;

	span_for_each(line, span) {
		line_for_each_site(site, analysis->profile, line) {
			const u32 row = row_of(traffic, site);

			missed[row] += site_contended(site, analysis->options.display);
			writes[row] += site_writes(site);
			total += site_writes(site);
		}
	}
	for (u32 to = 0; to < traffic->len; to++) {
		/* A node takes lines from itself; a CPU does not. */
		const u64 foreign = total - (traffic->by_node ? 0 : writes[to]);

		for (u32 from = 0; missed[to] && foreign && from < traffic->len; from++) {
			if (from == to && !traffic->by_node)
				continue;
			traffic->flow[from][to] += (double)missed[to] * writes[from] / foreign;
			traffic->peak = max(traffic->peak, traffic->flow[from][to]);
		}
	}
}

void traffic_estimate(struct traffic *traffic, const struct analysis *analysis, u32 first,
		      u32 count)
{
	struct cpus cpus = {}, nodes = {};
	const struct cpus *ids;

	for (u32 rank = first; rank < first + count; rank++) {
		span_for_each(line, &analysis->lines.items[rank].span) {
			line_for_each_site(site, analysis->profile, line) {
				cpus_add(&cpus, site->cpu);
				cpus_add(&nodes, site->node);
			}
		}
	}
	*traffic = (struct traffic){ .by_node = cpus_count(&cpus) > TRAFFIC_MAX };
	ids = traffic->by_node ? &nodes : &cpus;
	if (cpus_count(ids) > TRAFFIC_MAX)
		return;
	cpus_for_each(id, ids)
		traffic->ids[traffic->len++] = id;
	for (u32 rank = first; rank < first + count; rank++)
		add_span(traffic, analysis, &analysis->lines.items[rank].span);
}
