// SPDX-License-Identifier: GPL-2.0
#include "relay.h"

volatile long relay_count;

/* Work after each call keeps it from becoming a jump. */
static __attribute__((__noinline__)) long relay_inner(void (*callback)(void))
{
	callback();
	return relay_count;
}

long relay_call(void (*callback)(void))
{
	return relay_inner(callback) + relay_count;
}

static __attribute__((__noinline__)) void relay_leaf(void)
{
	for (int i = 0; i < 1000; i++)
		relay_count++;
}

void relay_spin(void)
{
	for (;;)
		relay_leaf();
}
