/* SPDX-License-Identifier: GPL-2.0 */
/* A terminal for tests: a tmux server of their own, with its socket in the current directory. */
#ifndef KC2C_SELFTESTS_TERMINAL_H
#define KC2C_SELFTESTS_TERMINAL_H

#include "lib/run.h"

#define tmux(...) run("tmux -f /dev/null -S tmux.socket " __VA_ARGS__)

/*
 * Runs @command on 100 columns by 30 lines. When it ends, the screen says
 * "status N", and "restored" if the terminal's modes are as they were.
 */
void terminal_open(const char *command);
void terminal_close(void);

/* Each waits for the screen to have @words, or to lack them. If it never does, logs it. */
bool terminal_shows(const char *words);
bool terminal_lacks(const char *words);

#endif
