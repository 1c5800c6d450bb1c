// SPDX-License-Identifier: GPL-2.0
#include "lib/terminal.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_S 90
#define RETRY_US 50000

void terminal_open(const char *command)
{
	/* The timeout ends the server even if the test dies. */
	tmux("new-session -d -x 100 -y 30 timeout --foreground 240 sh -c '"
	     "trap : INT; modes=$(stty -g); %s; status=$?; "
	     "[ $modes = $(stty -g) ] && echo restored; echo status $status; exec cat'",
	     command);
}

void terminal_close(void)
{
	tmux("kill-server");
}

static bool await(const char *words, bool present)
{
	const time_t deadline = time(NULL) + PATIENCE_S;

	for (;;) {
		const struct result screen = tmux("capture-pane -p");

		if (!screen.status && !!strstr(screen.out, words) == present)
			return true;
		if (screen.status || time(NULL) > deadline) {
			fprintf(stderr, "# waiting on '%s':\n%s%s", words, screen.out, screen.err);
			return false;
		}
		usleep(RETRY_US);
	}
}

bool terminal_shows(const char *words)
{
	return await(words, true);
}

bool terminal_lacks(const char *words)
{
	return await(words, false);
}
