// SPDX-License-Identifier: GPL-2.0
/* kc2c status: what the module is doing. */
#include "cmd/cmd.h"
#include "output/writer.h"
#include "record/session.h"

enum {
	OPT_JSON = 0x100,
};

static const char *const state_names[] = {
	[KC2C_STATE_IDLE] = "idle",
	[KC2C_STATE_RUNNING] = "running",
	[KC2C_STATE_STOPPED] = "stopped",
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key != OPT_JSON)
		return ARGP_ERR_UNKNOWN;
	*(bool *)state->input = true;
	return 0;
}

static const struct argp parser = {
	.options = (const struct argp_option[]){ { "json", OPT_JSON, NULL, 0, "Print JSON" }, {} },
	.parser = parse_option,
	.doc = "Say whether a recording is running, and how far it has come.\v"
	       "Example:\n"
	       "  watch kc2c status",
};

static void print_text(const struct session_status *status, const struct profile *about)
{
	const struct kc2c_stats *stats = &status->stats;

	if (!about) {
		puts("idle: nothing is being recorded");
		return;
	}
	printf("%s: %.1f s of recording", state_names[status->state],
	       (double)status->duration_ns / NSEC_PER_SEC);
	if (status->owner && !status->owner_is_feeder)
		printf(", for process %d\n", status->owner);
	else
		puts("; kc2c stop saves it");
	printf("source:  %s%s, %s\n", profile_str(about, about->meta.source),
	       about->meta.flags & PROFILE_SIMULATED ? " (simulated)" : "",
	       profile_str(about, about->meta.events));
	printf("samples: %llu seen, %llu kept, %llu filtered, %llu dropped; %llu contended\n",
	       stats->seen, stats->kept, stats_filtered(stats), stats_dropped(stats),
	       stats->contended);
	printf("tables:  %llu MiB\n", status->memory >> 20);
}

static void print_json(const struct session_status *status, const struct profile *about)
{
	struct writer writer = { .out = stdout };

	put_open(&writer, NULL, '{');
	put_string(&writer, "state", state_names[status->state]);
	if (about) {
		put_string(&writer, "source", profile_str(about, about->meta.source));
		put_u64(&writer, "duration_ns", status->duration_ns);
		put_u64(&writer, "memory", status->memory);
		put_known(&writer, "owner", status->owner, status->owner);
		put_open(&writer, "samples", '{');
		put_u64(&writer, "seen", status->stats.seen);
		put_u64(&writer, "kept", status->stats.kept);
		put_u64(&writer, "filtered", stats_filtered(&status->stats));
		put_u64(&writer, "dropped", stats_dropped(&status->stats));
		put_u64(&writer, "contended", status->stats.contended);
		put_close(&writer, '}');
	}
	put_close(&writer, '}');
}

int cmd_status(int argc, char **argv)
{
	struct session_status status = {};
	struct session *session = NULL;
	bool json = false;
	int err;

	argp_parse(&parser, argc, argv, 0, NULL, &json);
	err = session_attach(&session) ?: session_status(session, &status);
	if (err == -ENOENT) {
		err = 0;
		status.state = KC2C_STATE_IDLE;
	}
	if (!err)
		(json ? print_json : print_text)(&status,
						 status.state ? session_about(session) : NULL);
	session_destroy(session);
	return err;
}
