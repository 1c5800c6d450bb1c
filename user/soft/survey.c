// SPDX-License-Identifier: GPL-2.0
#include "soft/survey.h"

int survey_init(struct survey *survey, const struct feeder_target *target)
{
	int err;

	survey->kcore = target->options->no_kernel ? NULL : kcore_open();
	survey->passages = passages_create();
	survey->candidates = candidates_create();
	err = scope_init(&survey->scope, target, survey->kcore);
	if (err)
		return err;
	roster_init(&survey->roster, &survey->scope);
	if (survey->scope.kernel)
		hazards_find(&survey->hazards, survey->kcore);
	return 0;
}

void survey_free(struct survey *survey)
{
	roster_free(&survey->roster);
	scope_free(&survey->scope);
	candidates_destroy(survey->candidates);
	passages_destroy(survey->passages);
	hazards_free(&survey->hazards);
	kcore_close(survey->kcore);
}

const struct passage *survey_passage(struct survey *survey, const struct event *event)
{
	const struct memory memory = { survey->kcore, event->pid };

	return event->is_64bit ? passage_at(survey->passages, &memory, event->ip, event->time) :
				 NULL;
}

void survey_nominate(struct survey *survey, const struct passage *passage,
		     const struct event *event, bool is_tick)
{
	const struct memory memory = { survey->kcore, event->pid };
	struct guess guesses[MAX_GUESSES];
	const u32 len = guess_accesses(passage, event, &memory, guesses);

	for (u32 i = 0; i < len; i++) {
		struct guess guess = { guesses[i].addr };
		bool is_first = true;

		/* One vote for each line, however many of its fields the code uses. */
		for (u32 j = 0; j < len; j++) {
			if (line_of(guesses[j].addr) == line_of(guess.addr)) {
				guess.written |= guesses[j].written;
				guess.stalled |= is_tick && guesses[j].stalled;
				is_first &= j >= i;
			}
		}
		if (is_first && !hazards_cover(&survey->hazards, guess.addr))
			candidates_nominate(survey->candidates, &guess, event,
					    actor_of(&survey->scope, event));
	}
}
