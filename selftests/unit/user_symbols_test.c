// SPDX-License-Identifier: GPL-2.0
/* A child prints addresses of its own; a profile is made of them, and named. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <poll.h>

#include "lib/run.h"
#include "symbols/sketch.h"
#include "symbols/space.h"
#include "symbols/symbols.h"

#define MAX_TOLD 32
#define PATIENCE_NS (20 * NSEC_PER_SEC)

struct subject {
	pid_t pid;
	int input;
	struct maps *maps;
	struct watcher *watcher;
	struct profile profile;
	struct {
		char what[32];
		u64 value;
	} told[MAX_TOLD];
};

FIXTURE(user)
{
	struct subject subject;
};

FIXTURE_SETUP(user)
{
	ASSERT_EQ(0, enter_copy_of_subjects());
	self->subject = (struct subject){ .maps = maps_create() };
	profile_init(&self->subject.profile);
}

static void finish(struct subject *subject)
{
	if (subject->input) {
		close(subject->input);
		waitpid(subject->pid, NULL, 0);
	}
	subject->input = 0;
}

FIXTURE_TEARDOWN(user)
{
	finish(&self->subject);
	watcher_close(self->subject.watcher);
	maps_destroy(self->subject.maps);
	profile_free(&self->subject.profile);
}

/* Each address becomes a site, both as its code and as its data. Frames become one stack. */
static void listen_to(struct subject *subject, int fd)
{
	struct profile *profile = &subject->profile;
	struct stack *stack = vec_push(&profile->stacks);
	FILE *output __fclose = fdopen(fd, "r");
	char what[32];
	u64 value;

	while (fscanf(output, "%31s %llx", what, &value) == 2) {
		if (!strcmp(what, "frame")) {
			*vec_push(&profile->ids) = sketch_code(profile, subject->pid, value,
							       stack->len++ ? CODE_RETURN : 0);
		} else {
			const u32 site = sketch_site(profile, subject->pid, value, value);

			snprintf(subject->told[site].what, sizeof(subject->told[site].what), "%s",
				 what);
			subject->told[site].value = value;
		}
	}
}

static void start(struct subject *subject, const char *program, const char *library, bool watched)
{
	int input[2], output[2];
	char go = 0;

	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC))
		abort();
	subject->pid = fork();
	if (!subject->pid) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		if (read(STDIN_FILENO, &go, 1) == 1)
			execl(program, program, library, "tell", NULL);
		_exit(127);
	}
	close(input[0]);
	close(output[1]);
	subject->input = input[1];
	if (watched)
		subject->watcher = watcher_open_child(subject->maps, subject->pid);
	if (write(subject->input, &go, 1) != 1)
		abort();
	listen_to(subject, output[0]);
}

/* Runs it under the watcher until that has found it busy. False if perf events are forbidden. */
static bool run_watched(struct subject *subject, const char *program, const char *library)
{
	const u64 began = monotonic_ns();
	const struct process *process;
	u64 told;

	start(subject, program, library, true);
	told = monotonic_ns();
	if (!subject->watcher)
		return false;
	do {
		poll(&(struct pollfd){ .fd = watcher_fd(subject->watcher), .events = POLLIN }, 1,
		     -1);
		watcher_drain(subject->watcher);
		process = maps_process(subject->maps, subject->pid);
	} while ((!process || process->read_time < told) && monotonic_ns() - began < PATIENCE_NS);
	finish(subject);
	watcher_drain(subject->watcher);
	return true;
}

static struct profile *name(struct subject *subject)
{
	struct snapshot snapshot = {};
	const struct naming_input input = { .live = true,
					    .snapshot = &snapshot,
					    .maps = subject->maps };

	if (symbols_resolve(&subject->profile, &input) || !code_tables_valid(&subject->profile))
		abort();
	return &subject->profile;
}

static struct profile *name_running(struct subject *subject, const char *program,
				    const char *library)
{
	start(subject, program, library, false);
	return name(subject);
}

static u32 site_of(const struct subject *subject, const char *what)
{
	for (u32 i = 0; i < MAX_TOLD; i++)
		if (!strcmp(subject->told[i].what, what))
			return i;
	abort();
}

#define TOLD(what) (self->subject.told[site_of(&self->subject, what)].value)
#define CODE(what) code_at(&self->subject.profile, site_of(&self->subject, what))
#define FUNCTION(what) function_at(&self->subject.profile, site_of(&self->subject, what))
#define OBJECT(what) object_at(&self->subject.profile, site_of(&self->subject, what))
#define VARIABLE(what) variable_at(&self->subject.profile, site_of(&self->subject, what))
#define NO_PERF "perf_event_open() is not allowed here"

TEST_F(user, code_and_data_are_named_after_the_exit)
{
	struct profile *profile;

	if (!run_watched(&self->subject, "./subject", "./librelay-fp.so"))
		SKIP(return, NO_PERF);
	profile = name(&self->subject);

	EXPECT_STREQ("tell_all", FUNCTION("inlined"));
	EXPECT_STREQ("relay_call", FUNCTION("library_code"));
	EXPECT_STREQ("librelay-fp.so", binary_name(profile, CODE("library_code")->binary));
	EXPECT_STREQ("initialised", VARIABLE("initialised"));
	EXPECT_EQ(OBJECT_USER_GLOBAL, OBJECT("initialised")->class);
	EXPECT_EQ(sizeof(long), OBJECT("initialised")->size);
	EXPECT_STREQ("zeroed", VARIABLE("zeroed"));
	EXPECT_EQ(TOLD("zeroed") + 1, OBJECT("zeroed")->start + OBJECT("zeroed")->size);
	EXPECT_STREQ("relay_count", VARIABLE("library_data"));
	EXPECT_STREQ("heap", VARIABLE("heap"));
	EXPECT_STREQ("stack", VARIABLE("stack"));
	EXPECT_STREQ("anonymous memory", VARIABLE("anonymous"));
}

TEST_F(user, names_are_demangled_and_locks_are_marked)
{
	name_running(&self->subject, "./subject", "./librelay-fp.so");
	EXPECT_STREQ("queue::Ring::push", FUNCTION("cxx"));
	EXPECT_STREQ("demo::Queue::push", FUNCTION("rust_legacy"));
	EXPECT_STREQ("demo::queue::pop", FUNCTION("rust_v0"));
	EXPECT_STREQ("pthread_mutex_lock", FUNCTION("mutex"));
	EXPECT_EQ(CODE_LOCKING, CODE("mutex")->flags);
	EXPECT_EQ(0, CODE("cxx")->flags);
}

static void expect_inlined_frames(struct __test_metadata *_metadata, FIXTURE_DATA(user) * self,
				  const char *program)
{
	const struct profile *profile = name_running(&self->subject, program, "./librelay-fp.so");
	const struct source_line *inner = &profile->sources.items[CODE("inlined")->source];
	const struct source_line *outer = &profile->sources.items[inner->inlined_at];

	EXPECT_STREQ("inlined", profile_str(profile, inner->function));
	EXPECT_STREQ("subject.c", basename(profile_str(profile, inner->file)));
	EXPECT_EQ(TOLD("inlined_line"), inner->line);
	EXPECT_STREQ("tell_all", profile_str(profile, outer->function));
	EXPECT_EQ(inner->file, outer->file);
	EXPECT_EQ(TOLD("call_line"), outer->line);
	EXPECT_EQ(0, outer->inlined_at);
	EXPECT_STREQ("zeroed", VARIABLE("zeroed"));
}

TEST_F(user, source_lines_have_their_inlined_frames)
{
	expect_inlined_frames(_metadata, self, "./subject");
}

TEST_F(user, a_program_needs_neither_pie_nor_a_build_id)
{
	expect_inlined_frames(_metadata, self, "./subject-fixed");
}

TEST_F(user, a_separate_debug_file_is_found)
{
	expect_inlined_frames(_metadata, self, "./subject-split");
}

TEST_F(user, a_stripped_program_is_called_that)
{
	const struct profile *profile = name_running(&self->subject, "./subject-stripped",
						     "./librelay-fp.so");

	EXPECT_STREQ("", FUNCTION("cxx"));
	EXPECT_STREQ("subject-stripped", binary_name(profile, CODE("cxx")->binary));
	EXPECT_STREQ("static data", VARIABLE("zeroed"));
	EXPECT_TRUE(has_note(profile, "subject-stripped is stripped"));
	/* With no server to ask, its libraries are not worth loading. */
	EXPECT_EQ(1, run("grep libdebuginfod /proc/%d/maps", getpid()).status);
}

TEST_F(user, a_running_program_may_have_been_deleted)
{
	start(&self->subject, "./subject", "./librelay-fp.so", false);
	ASSERT_EQ(0, unlink("subject"));
	name(&self->subject);
	EXPECT_STREQ("subject", binary_name(&self->subject.profile, CODE("cxx")->binary));
	EXPECT_STREQ("queue::Ring::push", FUNCTION("cxx"));
}

TEST_F(user, a_replaced_file_gives_no_names)
{
	if (!run_watched(&self->subject, "./subject-fixed", "./librelay-fp.so"))
		SKIP(return, NO_PERF);
	/* In place, so each keeps its inode. */
	ASSERT_EQ(0, run("cat librelay-nofp.so >librelay-fp.so && echo >>subject-fixed").status);

	EXPECT_TRUE(
		has_note(name(&self->subject), "librelay-fp.so: the file is missing, or is not"));
	EXPECT_STREQ("", FUNCTION("library_code"));
	EXPECT_STREQ("", FUNCTION("cxx"));
}

TEST_F(user, jit_code_takes_its_latest_name)
{
	char *path __free = NULL, *text __free = NULL;

	start(&self->subject, "./subject", "./librelay-fp.so", false);
	path = xasprintf("/tmp/perf-%d.map", self->subject.pid);
	text = xasprintf("%llx 40 old\r\n0x%llx 0x20 JS:*add file@2.js:1\nbroken", TOLD("jit"),
			 TOLD("jit"));
	write_text(path, text);
	name(&self->subject);
	unlink(path);
	EXPECT_STREQ("JS:*add file@2.js:1", FUNCTION("jit"));
}

static char *stack_text(const struct profile *profile)
{
	const struct stack *stack = &profile->stacks.items[1];
	static char text[1024];

	for (u32 i = 0, len = 0; i < stack->len; i++)
		len += snprintf(text + len, sizeof(text) - len, "%s ",
				profile_str(profile,
					    profile->codes
						    .items[profile->ids.items[stack->first + i]]
						    .symbol));
	return text;
}

#ifdef __x86_64__
TEST_F(user, a_library_with_frame_pointers_gives_a_whole_stack)
{
	const struct profile *profile = name_running(&self->subject, "./subject",
						     "./librelay-fp.so");

	EXPECT_TRUE(strstr(stack_text(profile), "innermost relay_inner relay_call tell_all main "))
	TH_LOG("%s", stack_text(profile));
	EXPECT_EQ(0, profile->stacks.items[1].cut_in);
}

TEST_F(user, a_library_without_them_gives_a_marked_one)
{
	const struct profile *profile = name_running(&self->subject, "./subject",
						     "./librelay-nofp.so");

	EXPECT_STREQ("innermost relay_inner ", stack_text(profile));
	EXPECT_STREQ("librelay-nofp.so", binary_name(profile, profile->stacks.items[1].cut_in));
}
#endif

TEST_HARNESS_MAIN
