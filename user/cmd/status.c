// SPDX-License-Identifier: GPL-2.0
/* kc2c status: what the module is doing. */
#include <json-c/json.h>

#include "cmd/cmd.h"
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

static void add_count(json_object *object, const char *key, u64 count)
{
	json_object_object_add(object, key, json_object_new_uint64(count));
}

static void print_json(const struct session_status *status, const struct profile *about)
{
	json_object *root = json_object_new_object();

	json_object_object_add(root, "state", json_object_new_string(state_names[status->state]));
	if (about) {
		json_object *samples = json_object_new_object();

		json_object_object_add(root, "source",
				       json_object_new_string(
					       profile_str(about, about->meta.source)));
		add_count(root, "duration_ns", status->duration_ns);
		add_count(root, "memory", status->memory);
		add_count(root, "owner", status->owner);
		add_count(samples, "seen", status->stats.seen);
		add_count(samples, "kept", status->stats.kept);
		add_count(samples, "filtered", stats_filtered(&status->stats));
		add_count(samples, "dropped", stats_dropped(&status->stats));
		add_count(samples, "contended", status->stats.contended);
		json_object_object_add(root, "samples", samples);
	}
	puts(json_object_to_json_string(root));
	json_object_put(root);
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
