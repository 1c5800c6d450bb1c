/* SPDX-License-Identifier: GPL-2.0 */
/* The command that a recording runs, and what it prints. */
#ifndef KC2C_RECORD_CHILD_H
#define KC2C_RECORD_CHILD_H

#include <signal.h>

#include "profile/profile.h"

struct child {
	pid_t pid; /* 0 once it has ended */
	int status; /* as a shell would give it */
	int output; /* readable end of its standard output, or -1 */
	int gate; /* it execs when it can read from this, and answers on it if that fails */
	char **argv;
	VEC(char) tail;
	bool tail_is_cut;
};

#define NO_CHILD ((struct child){ .output = -1, .gate = -1 })

/* Forks, with @mask as its signal mask, but does not exec yet. */
int child_create(struct child *child, char **argv, const sigset_t *mask);

/* If the exec fails, the status is a shell's 126 or 127. */
int child_run(struct child *child);

/* Passes on what it has printed, and returns whether there was any. */
bool child_relay(struct child *child);

/* Call this on SIGCHLD. */
void child_reap(struct child *child);

/* Signals the command and all it has left behind. Returns whether any is there. */
bool child_signal_all(const struct child *child, int signal);

/* Adds the command line, and the last lines of its output for "diff --ops". */
void child_describe(const struct child *child, struct profile *profile);

void child_destroy(struct child *child);

#endif
