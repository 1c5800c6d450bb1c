// SPDX-License-Identifier: GPL-2.0
/*
 * The differences between QEMU versions, and the one step outside the plugin
 * API: raising an NMI. A QEMU built with modules, as distributions build it,
 * exports the functions that its own devices use for that.
 */
#include <dlfcn.h>
#include <string.h>

#include "qemu.h"

/* CPU_INTERRUPT_NMI in target/i386/cpu.h */
#define X86_INTERRUPT_NMI 0x200

/* QEMU reads this after the constructor has run. */
QEMU_EXPORT int qemu_plugin_version = 1;

static const void *(*insn_data)(const struct qemu_insn *insn);
static size_t (*insn_copy)(const struct qemu_insn *insn, void *to, size_t size);
static void *(*get_cpu)(int index);
static void (*interrupt_cpu)(void *cpu, int mask);
static bool (*big_lock_held)(void);
static void (*big_lock)(const char *file, int line);
static void (*big_unlock)(void);
static void (*forget_callbacks)(void *cpu);

static void *find(const char *name)
{
	return dlsym(RTLD_DEFAULT, name);
}

__attribute__((constructor)) static void bind_qemu(void)
{
	/* 9.0 brought scoreboards and API version 2, and renamed the big lock. */
	bool since_9_0 = find("qemu_plugin_scoreboard_new");

	if (since_9_0)
		qemu_plugin_version = 2;
	big_lock_held = find(since_9_0 ? "bql_locked" : "qemu_mutex_iothread_locked");
	big_lock = find(since_9_0 ? "bql_lock_impl" : "qemu_mutex_lock_iothread_impl");
	big_unlock = find(since_9_0 ? "bql_unlock" : "qemu_mutex_unlock_iothread");
	get_cpu = find("qemu_get_cpu");
	interrupt_cpu = find("cpu_interrupt");
	forget_callbacks = find("qemu_plugin_disable_mem_helpers");

	/* 9.1 brought conditional callbacks, and made this call copy the bytes. */
	if (find("qemu_plugin_register_vcpu_tb_exec_cond_cb"))
		insn_copy = find("qemu_plugin_insn_data");
	else
		insn_data = find("qemu_plugin_insn_data");
}

bool qemu_can_raise_nmi(void)
{
	return get_cpu && interrupt_cpu && big_lock_held && big_lock && big_unlock;
}

/* Called on @vcpu's own thread, which takes the NMI when its current block ends. */
void qemu_raise_nmi(unsigned int vcpu)
{
	bool held = big_lock_held();

	if (!held)
		big_lock(__FILE__, __LINE__);
	interrupt_cpu(get_cpu((int)vcpu), X86_INTERRUPT_NMI);
	if (!held)
		big_unlock();
}

/* When 7.2 drops its translations, a CPU may keep a pointer to their freed callbacks. */
void qemu_on_flush(uint64_t id)
{
	for (int i = 0; forget_callbacks && get_cpu(i); i++)
		forget_callbacks(get_cpu(i));
}

size_t qemu_insn_bytes(const struct qemu_insn *insn, uint8_t bytes[X86_MAX_INSN])
{
	size_t size = qemu_plugin_insn_size(insn);

	if (size > X86_MAX_INSN)
		size = X86_MAX_INSN;
	if (insn_copy)
		return insn_copy(insn, bytes, size);
	memcpy(bytes, insn_data(insn), size);
	return size;
}
