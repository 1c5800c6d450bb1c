/* SPDX-License-Identifier: GPL-2.0 */
/* The detail of one line, or of all the instances of one type. */
#ifndef KC2C_ANALYSIS_FINDING_H
#define KC2C_ANALYSIS_FINDING_H

#include "analysis/group.h"

/* The accesses that start at one byte of one field. */
struct cell {
	struct group group;
	u32 offset; /* in the line; for a type, in the object */
	u32 size; /* 0 if unknown */
	u32 first_access;
	u32 nr_accesses;
};

struct finding {
	const struct analysis *analysis;
	const struct hot_line *line; /* NULL for a type */
	char *label; /* "struct file (/dev/zero)" */
	struct group all; /* its top site is NULL if no site was kept */
	struct counts counts; /* of the sites, and "other" */
	struct counts other; /* in no site, for lack of room */
	u64 error[KC2C_NR_TIERS]; /* the true counts may be this much higher */
	u64 addr; /* of a line, within its space */
	u64 virt; /* as its top site saw it */
	bool physical;
	u16 node; /* of its memory */
	u32 nr_lines; /* that are contended */
	u32 nr_instances; /* likewise */
	struct cpus cpus;
	struct cpus nodes;
	struct judgement judgement;
	VEC(const struct site *) sites;
	VEC(const struct site *) objects; /* of a line: a site of each, hottest first */
	VEC(struct cell) cells; /* by offset */
	VEC(struct group) accesses; /* by cell, then hottest first; see enum coalesce */
	struct pairs pairs; /* hottest first */
};

/* @rank is an index into the lines or the types of @analysis. */
void finding_of_line(struct finding *finding, const struct analysis *analysis, u32 rank);
void finding_of_type(struct finding *finding, const struct analysis *analysis, u32 rank);

/* Every object with this type_name, contended or not. The finding may be empty. */
void finding_of_type_name(struct finding *finding, const struct analysis *analysis,
			  str_id type_name);
void finding_free(struct finding *finding);

/* Whether a part of it has enough of its contention, or of a line's writes, to be shown. */
bool finding_stands_out(const struct finding *finding, const struct counts *part);

/* As a cell's. */
u32 finding_offset(const struct finding *finding, const struct site *site);

/* The cell that @site, an end of a pair, stands for. NULL if it is in another type. */
const struct cell *finding_cell(const struct finding *finding, const struct site *site);

#endif
