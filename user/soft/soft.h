/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The software source: contention inferred from a timer and the debug registers.
 *
 *	ticks -> passage -> access -> candidates	nominate lines, if no hazard
 *	candidates -> visit -> post -> watchpoints	see who touches which bytes
 *	hits -> estimate -> submit			price the lines that move
 *
 * docs/software-source.md explains the method and its limits.
 */
#ifndef KC2C_SOFT_SOFT_H
#define KC2C_SOFT_SOFT_H

#include "record/plan.h"

/* Sets the feeder of @plan and describes it. Fails on any machine but x86-64. */
int soft_plan(const struct record_options *options, struct plan *plan);

#endif
