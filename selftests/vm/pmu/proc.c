// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/simpmu: what tests see of the simulation.
 *
 * control takes one command for each write:
 *	start		zero the exact counts and begin a window
 *	stop		end it
 *	gate, ungate	whether samples are taken only inside a window. Profilers that
 *			are started before it, with equal events, then get equal samples.
 *	watch A [B]	charge the tasks whose names start so to "first" and "second"
 *	exempt		take no samples of those tasks. Emulated, a profiler takes such a
 *			share of the CPU that it would mostly be measuring itself.
 *	unwatch
 * lines lists the window's lines, most transfers first:
 *	phys virt transfers local_hitm remote_hitm sampled_hitm
 * totals has a name and a number on each line.
 */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "simpmu.h"

static struct proc_dir_entry *directory;

/* Guards the window, the watch and the list of lines. */
static DEFINE_MUTEX(control_lock);

static int stop_window(void)
{
	if (!sim_device->counting)
		return 0;
	WRITE_ONCE(sim_device->counting, 0);
	sim_device_put();
	return sim_device_command(SIM_COMMAND_LIST);
}

static int start_window(void)
{
	int err = stop_window() ?: sim_device_command(SIM_COMMAND_CLEAR) ?: sim_device_get();

	if (!err)
		WRITE_ONCE(sim_device->counting, 1);
	return err;
}

static int control(const char *command)
{
	size_t length = str_has_prefix(command, "watch ");

	if (length)
		return sim_watch_start(command + length);
	if (!strcmp(command, "start"))
		return start_window();
	if (!strcmp(command, "stop"))
		return stop_window();

	if (!strcmp(command, "gate"))
		WRITE_ONCE(sim_device->gated, 1);
	else if (!strcmp(command, "ungate"))
		WRITE_ONCE(sim_device->gated, 0);
	else if (!strcmp(command, "exempt"))
		WRITE_ONCE(sim_device->exempt, 1);
	else if (!strcmp(command, "unwatch"))
		sim_watch_stop();
	else
		return -EINVAL;
	return 0;
}

static ssize_t control_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	char command[32] = {};
	int err;

	if (size >= sizeof(command))
		return -EINVAL;
	if (copy_from_user(command, from, size))
		return -EFAULT;

	mutex_lock(&control_lock);
	err = control(strim(command));
	mutex_unlock(&control_lock);
	return err ?: size;
}

static const struct proc_ops control_ops = {
	.proc_write = control_write,
};

static void *line_at(loff_t pos)
{
	return pos < sim_device->nr_lines ? &sim_device->lines[pos] : NULL;
}

static void *lines_start(struct seq_file *seq, loff_t *pos)
{
	mutex_lock(&control_lock);
	return sim_device->counting ? ERR_PTR(-EBUSY) : line_at(*pos);
}

static void *lines_next(struct seq_file *seq, void *line, loff_t *pos)
{
	return line_at(++*pos);
}

static void lines_stop(struct seq_file *seq, void *line)
{
	mutex_unlock(&control_lock);
}

static int lines_show(struct seq_file *seq, void *item)
{
	const struct sim_line *line = item;

	seq_printf(seq, "0x%llx 0x%llx %u %u %u %u\n", line->phys, line->virt, line->transfers,
		   line->local_hitm, line->remote_hitm, line->sampled_hitm);
	return 0;
}

static const struct seq_operations lines_ops = {
	.start = lines_start,
	.next = lines_next,
	.stop = lines_stop,
	.show = lines_show,
};

#define SUM_OVER_CPUS(field)                                        \
	({                                                          \
		u64 sum = 0;                                        \
		for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) \
			sum += sim_device->cpus[cpu].field;         \
		sum;                                                \
	})

/* The line totals are those of the last window that ended; the rest is live. */
static int totals_show(struct seq_file *seq, void *unused)
{
	static const char *const accounts[SIM_ACCOUNTS] = {
		[SIM_ACCOUNT_OTHER] = "other",	 [SIM_ACCOUNT_FIRST] = "first",
		[SIM_ACCOUNT_SECOND] = "second", [SIM_ACCOUNT_DRIVER] = "driver",
		[SIM_ACCOUNT_UNWIND] = "unwind", [SIM_ACCOUNT_HANDLER] = "handler",
		[SIM_ACCOUNT_RING] = "ring",
	};
	const struct sim_line *total = &sim_device->total;

	seq_printf(seq, "transfers %u\nlocal_hitm %u\nremote_hitm %u\n", total->transfers,
		   total->local_hitm, total->remote_hitm);
	seq_printf(seq, "sampled_hitm %llu\n", SUM_OVER_CPUS(sampled_hitm));
	seq_printf(seq, "samples %llu\n", SUM_OVER_CPUS(samples));
	seq_printf(seq, "lost %llu\n", SUM_OVER_CPUS(lost));
	seq_printf(seq, "throttles %llu\n", SUM_OVER_CPUS(throttles));
	for (unsigned int i = 0; i < SIM_ACCOUNTS; i++) {
		seq_printf(seq, "%s_instructions %llu\n", accounts[i],
			   SUM_OVER_CPUS(costs[i].instructions));
		seq_printf(seq, "%s_transfers %llu\n", accounts[i],
			   SUM_OVER_CPUS(costs[i].transfers));
	}
	return 0;
}

int sim_proc_init(void)
{
	directory = proc_mkdir(KBUILD_MODNAME, NULL);
	if (directory && proc_create("control", 0200, directory, &control_ops) &&
	    proc_create_seq("lines", 0400, directory, &lines_ops) &&
	    proc_create_single("totals", 0400, directory, totals_show))
		return 0;
	proc_remove(directory);
	return -ENOMEM;
}

void sim_proc_exit(void)
{
	proc_remove(directory);
	stop_window();
}
