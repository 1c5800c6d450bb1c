// SPDX-License-Identifier: GPL-2.0
/* Finding the plugin's registers, and powering it on only while somebody needs it. */
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/pci.h>
#include <linux/workqueue.h>

#include "simpmu.h"

#define IVSHMEM_DEVICE_ID 0x1110
#define IVSHMEM_BAR 2
#define COMMAND_TIMEOUT (30 * HZ)

/* Each switch retranslates all guest code, so do not switch off between two recordings. */
#define POWER_OFF_DELAY (HZ / 4)

struct sim_device *sim_device;

/* Guards the command register and the two variables below. */
static DEFINE_MUTEX(command_lock);
static unsigned int users;
static bool powered;

static int run_command(enum sim_command command)
{
	unsigned long deadline = jiffies + COMMAND_TIMEOUT;

	lockdep_assert_held(&command_lock);

	migrate_disable();
	WRITE_ONCE(sim_device->commander, smp_processor_id());
	WRITE_ONCE(sim_device->command, command);
	/* The plugin listens when this CPU halts. The next tick wakes it. */
	while (READ_ONCE(sim_device->command) && time_before(jiffies, deadline)) {
		asm volatile("hlt" ::: "memory");
		cond_resched();
	}
	migrate_enable();

	return WARN_ON(READ_ONCE(sim_device->command)) ? -ETIMEDOUT : 0;
}

int sim_device_command(enum sim_command command)
{
	int err;

	mutex_lock(&command_lock);
	err = run_command(command);
	mutex_unlock(&command_lock);
	return err;
}

static int power_on(void)
{
	int err = run_command(SIM_COMMAND_POWER_ON);
	char byte;

	WRITE_ONCE(sim_device->probing, 1);
	for (unsigned int node = 0; !err && node < sim_device->nr_nodes; node++)
		if (sim_device->memory[node].size)
			err = copy_from_kernel_nofault(&byte, (void *)sim_device->memory[node].virt,
						       1);
	WRITE_ONCE(sim_device->probing, 0);
	powered = !err;
	return err;
}

static void power_off(struct work_struct *work)
{
	mutex_lock(&command_lock);
	if (powered && !users)
		powered = run_command(SIM_COMMAND_POWER_OFF);
	mutex_unlock(&command_lock);
}

static DECLARE_DELAYED_WORK(power_off_work, power_off);

int sim_device_get(void)
{
	int err = 0;

	mutex_lock(&command_lock);
	if (!powered)
		err = power_on();
	if (!err)
		users++;
	mutex_unlock(&command_lock);
	return err;
}

void sim_device_put(void)
{
	mutex_lock(&command_lock);
	if (!--users)
		schedule_delayed_work(&power_off_work, POWER_OFF_DELAY);
	mutex_unlock(&command_lock);
}

static int describe_machine(void)
{
	unsigned int cpu;
	int node;

	if (nr_cpu_ids > SIM_MAX_CPUS || nr_node_ids > SIM_MAX_NODES)
		return -E2BIG;

	for_each_possible_cpu(cpu) {
		sim_device->cpus[cpu].node = cpu_to_node(cpu);
		sim_device->cpus[cpu].nmi_account = SIM_ACCOUNT_DRIVER;
	}
	for_each_online_node(node) {
		struct sim_memory *memory = &sim_device->memory[node];

		memory->phys = PFN_PHYS(node_start_pfn(node));
		memory->size = PFN_PHYS(node_spanned_pages(node));
		memory->virt = (unsigned long)__va(memory->phys);
		if (memory->phys + memory->size > SIM_MAX_RAM)
			return -E2BIG;
	}
	sim_device->nr_nodes = nr_node_ids;
	sim_device->tick_ns = TICK_NSEC;
	return 0;
}

int sim_device_init(void)
{
	struct pci_dev *pci = pci_get_device(PCI_VENDOR_ID_REDHAT_QUMRANET, IVSHMEM_DEVICE_ID,
					     NULL);
	int err;

	if (!pci)
		return -ENODEV;
	if (pci_resource_len(pci, IVSHMEM_BAR) >= SIM_DEVICE_SIZE && !pci_enable_device_mem(pci))
		sim_device = memremap(pci_resource_start(pci, IVSHMEM_BAR), SIM_DEVICE_SIZE,
				      MEMREMAP_WB);
	pci_dev_put(pci);
	if (!sim_device)
		return -ENODEV;

	err = sim_device->magic == SIM_MAGIC ? describe_machine() : -ENODEV;
	if (err)
		memunmap(sim_device);
	return err;
}

void sim_device_exit(void)
{
	flush_delayed_work(&power_off_work);
	memunmap(sim_device);
}
