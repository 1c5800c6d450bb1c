/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the plugin needs from QEMU. Debian ships no qemu-plugin.h, so the calls
 * that are the same from 7.2 to 10 are declared here; qemu.c hides the others.
 */
#ifndef SIM_QEMU_H
#define SIM_QEMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QEMU_EXPORT __attribute__((visibility("default")))
#define QEMU_CB_NO_REGS 0
#define QEMU_MEM_RW 3
#define X86_MAX_INSN 15

struct qemu_tb;
struct qemu_insn;
struct qemu_hwaddr;

typedef void qemu_exec_fn(unsigned int vcpu, void *data);
typedef void qemu_mem_fn(unsigned int vcpu, uint32_t info, uint64_t virt, void *data);

QEMU_EXPORT int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

void qemu_plugin_reset(uint64_t id, void (*done)(uint64_t id));
void qemu_plugin_register_flush_cb(uint64_t id, void (*fn)(uint64_t id));
void qemu_plugin_register_vcpu_idle_cb(uint64_t id, void (*fn)(uint64_t id, unsigned int vcpu));
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*fn)(uint64_t, struct qemu_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_tb *tb, qemu_exec_fn *fn, int flags,
					  void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *insn, qemu_exec_fn *fn, int flags,
					    void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *insn, qemu_mem_fn *fn, int flags, int rw,
				      void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_tb *tb);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_tb *tb, size_t index);
size_t qemu_plugin_insn_size(const struct qemu_insn *insn);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_insn *insn);
bool qemu_plugin_mem_is_store(uint32_t info);
struct qemu_hwaddr *qemu_plugin_get_hwaddr(uint32_t info, uint64_t virt);
bool qemu_plugin_hwaddr_is_io(const struct qemu_hwaddr *hwaddr);
uint64_t qemu_plugin_hwaddr_phys_addr(const struct qemu_hwaddr *hwaddr);

bool qemu_can_raise_nmi(void);
void qemu_raise_nmi(unsigned int vcpu);
void qemu_on_flush(uint64_t id);
size_t qemu_insn_bytes(const struct qemu_insn *insn, uint8_t bytes[X86_MAX_INSN]);

#endif /* SIM_QEMU_H */
