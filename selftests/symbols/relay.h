/* SPDX-License-Identifier: GPL-2.0 */
/* A library that is built both with and without frame pointers. */
#ifndef KC2C_SELFTESTS_RELAY_H
#define KC2C_SELFTESTS_RELAY_H

/* Calls @callback from two calls deep. */
long relay_call(void (*callback)(void));

/* Adds to relay_count for ever, in a leaf function. */
void relay_spin(void);

extern volatile long relay_count;

#endif
