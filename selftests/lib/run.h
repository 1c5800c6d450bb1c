/* SPDX-License-Identifier: GPL-2.0 */
/* Runs commands as a user would, and reads what they print. */
#ifndef KC2C_SELFTESTS_RUN_H
#define KC2C_SELFTESTS_RUN_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>

#include <kc2c/port.h>

/* Tests are short-lived processes: nothing that these return is freed. */
struct result {
	int status; /* as the shell gives it */
	char *out;
	char *err;
};

/* Runs a command line through the shell. */
__printf(1, 2) struct result run(const char *fmt, ...);

/* The parsed output of a command. If it fails, logs why and returns NULL. */
__printf(1, 2) json_object *run_json(const char *fmt, ...);

/* Whether a command failed with one line that holds both phrases. If not, logs what it did. */
bool fails_with(struct result result, const char *cause, const char *remedy);

/* If it does not, logs both. */
bool text_has(const char *text, const char *words);
#define EXPECT_HAS(text, words) EXPECT_TRUE(text_has(text, words))

/* Whether the release of the running kernel starts so: "6.1.". */
bool kernel_is(const char *prefix);

/* Moves into a new directory, which goes away when the process ends. */
void enter_scratch_dir(void);

int count_lines(const char *text);

/* Members by JSON pointer: json_u64(report, "/lines/%d/local_hitm", i). */
__printf(2, 3) json_object *json_at(json_object *root, const char *fmt, ...);

/* A missing or null member reads as 0 or "". */
#define json_u64(...) ((u64)json_object_get_uint64(json_at(__VA_ARGS__)))
#define json_str(...) (json_object_get_string(json_at(__VA_ARGS__)) ?: "")
#define json_hex(...) strtoull(json_str(__VA_ARGS__), NULL, 16)
#define json_len(...) array_length(json_at(__VA_ARGS__))

int array_length(json_object *array);

#endif
