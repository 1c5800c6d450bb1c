// SPDX-License-Identifier: GPL-2.0
/*
 * A program to be named: subject LIBRARY {tell|callback|leaf} [SECONDS].
 *
 * "tell" prints addresses of all kinds, and its own stack, and then is busy
 * until its input ends. In the other modes two threads fight over a counter,
 * below the library or within it.
 */
#include <dlfcn.h>
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <kc2c/port.h>

#include "relay.h"

#define NR_FRAMES 5

static typeof(relay_call) *call;
static typeof(relay_spin) *spin;

static volatile long initialised = 1;
/* Most of it lies past the last page of the file, in anonymous memory. */
static volatile char zeroed[1 << 20];

/* Names as C++ and the two manglings of Rust would have them. */
static void _ZN5queue4Ring4pushEi(void)
{
	zeroed[1] = 1;
}

static void _ZN4demo5Queue4push17h0123456789abcdefE(void)
{
	zeroed[2] = 2;
}

static void _RNvNtCs1234_4demo5queue3pop(void)
{
	zeroed[3] = 3;
}

static void tell(const char *what, const volatile void *addr)
{
	printf("%s %p\n", what, addr);
}

static noinline void tell_caller(const char *what, long line)
{
	tell(what, __builtin_return_address(0) - 1);
	printf("%s_line %#lx\n", what, line);
}

static inline __attribute__((__always_inline__)) void inlined(long caller_line)
{
	tell_caller("inlined", __LINE__);
	printf("call_line %#lx\n", caller_line);
}

/* As the kernel does, it follows frame pointers for as long as they lead up the stack. */
static noinline void tell_stack(void)
{
	void **frame = __builtin_frame_address(0);

	for (int i = 0; i < NR_FRAMES + 1; i++) {
		void **next = frame[0];

		tell("frame", frame[1]);
		if (next <= frame || next > frame + 4096)
			break;
		frame = next;
	}
}

static noinline void innermost(void)
{
	tell_stack();
	initialised++;
}

static noinline void tell_all(void *library)
{
	char *heap = malloc(64);
	char local[8];

	inlined(__LINE__);
	tell("cxx", _ZN5queue4Ring4pushEi);
	tell("rust_legacy", _ZN4demo5Queue4push17h0123456789abcdefE);
	tell("rust_v0", _RNvNtCs1234_4demo5queue3pop);
	tell("library_code", call);
	tell("mutex", dlsym(RTLD_DEFAULT, "pthread_mutex_lock"));
	tell("jit", mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	tell("initialised", &initialised);
	tell("zeroed", &zeroed[sizeof(zeroed) - 1]);
	tell("library_data", dlsym(library, "relay_count"));
	tell("heap", heap);
	tell("stack", local);
	tell("anonymous", mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	call(innermost);
	fclose(stdout);
	free(heap);
}

static noinline void count(void)
{
	/* A call gives it a frame. */
	for (;;) {
		for (int i = 0; i < 100000; i++)
			initialised++;
		getpid();
	}
}

static void *worker(void *mode)
{
	if (!strcmp(mode, "leaf"))
		spin();
	else
		call(count);
	return mode;
}

int main(int argc, char **argv)
{
	void *library = argc > 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
	pthread_t thread;

	if (!library)
		errx(2, "usage: subject LIBRARY {tell|callback|leaf} [SECONDS]");
	call = dlsym(library, "relay_call");
	spin = dlsym(library, "relay_spin");

	if (!strcmp(argv[2], "tell")) {
		tell_all(library);
		while (!poll(&(struct pollfd){ .events = POLLIN }, 1, 0))
			for (int i = 0; i < 100000; i++)
				initialised++;
		return 0;
	}
	for (int i = 0; i < 2; i++)
		if (pthread_create(&thread, NULL, worker, argv[2]))
			errx(1, "cannot start a thread");
	usleep(1e6 * (argc > 3 ? strtod(argv[3], NULL) : 1));
	_exit(0);
}
