// SPDX-License-Identifier: GPL-2.0
/*
 * Start-up, and the driver's commands. Until it is powered on the plugin has
 * no callback but the one for a halting CPU, and costs the guest nothing.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plugin.h"
#include "qemu.h"

struct sim_device *device;
static bool switching;

static void on_halt(uint64_t id, unsigned int vcpu);

static void finish_command(void)
{
	__atomic_store_n(&device->command, SIM_COMMAND_NONE, __ATOMIC_RELEASE);
}

/* Runs with every CPU stopped, once QEMU has dropped all translations and callbacks. */
static void on_reset(uint64_t id)
{
	qemu_plugin_register_vcpu_idle_cb(id, on_halt);
	if (device->command == SIM_COMMAND_POWER_ON) {
		cache_reset();
		qemu_plugin_register_flush_cb(id, qemu_on_flush);
		qemu_plugin_register_vcpu_tb_trans_cb(id, hooks_translate);
	}
	for (unsigned int i = 0; i < SIM_MAX_CPUS; i++)
		pace_halt(i);
	switching = false;
	finish_command();
}

static void on_halt(uint64_t id, unsigned int vcpu)
{
	uint32_t command = __atomic_load_n(&device->command, __ATOMIC_ACQUIRE);

	pace_halt(vcpu);
	if (!command || vcpu != device->commander || switching)
		return;

	switch (command) {
	case SIM_COMMAND_POWER_ON:
	case SIM_COMMAND_POWER_OFF:
		switching = true;
		qemu_plugin_reset(id, on_reset);
		return;
	case SIM_COMMAND_CLEAR:
		exact_clear();
		break;
	case SIM_COMMAND_LIST:
		exact_list();
		break;
	}
	finish_command();
}

static bool map_device(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0)
		return false;
	device = MAP_FAILED;
	if (!ftruncate(fd, SIM_DEVICE_SIZE))
		device = mmap(NULL, SIM_DEVICE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	return device != MAP_FAILED;
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	static const char option[] = "device=";

	if (argc != 1 || strncmp(argv[0], option, strlen(option)) != 0) {
		fprintf(stderr, "coherence: the one option is %sFILE\n", option);
		return -1;
	}
	if (!qemu_can_raise_nmi()) {
		fprintf(stderr,
			"coherence: this QEMU does not export cpu_interrupt(); use one built with modules\n");
		return -1;
	}
	if (!map_device(argv[0] + strlen(option))) {
		perror(argv[0]);
		return -1;
	}
	device->magic = SIM_MAGIC;
	hooks_init();
	qemu_plugin_register_vcpu_idle_cb(id, on_halt);
	return 0;
}
