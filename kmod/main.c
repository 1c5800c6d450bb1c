// SPDX-License-Identifier: GPL-2.0
/*
 * kc2c: finds the cache lines that CPUs fight over.
 *
 * A sample goes from a perf counter (sampler.c) or from the controller
 * (submit.c), through translate.c, into a table of the collector (collector.c),
 * which merges the tables into one summary. A snapshot (snapshot.c) copies that
 * out for netlink.
 */
#include <linux/module.h>

#include "compat.h"
#include "netlink.h"
#include "recording.h"
#include "sampler.h"

static int __init kc2c_init(void)
{
	int err;

	err = kc2c_sampler_init();
	if (err)
		return err;
	err = kc2c_recording_init();
	if (err)
		goto err_sampler;
	err = kc2c_netlink_init();
	if (err)
		goto err_recording;
	return 0;

err_recording:
	kc2c_recording_exit();
err_sampler:
	kc2c_sampler_exit();
	return err;
}

static void __exit kc2c_exit(void)
{
	kc2c_netlink_exit();
	kc2c_recording_exit();
	kc2c_sampler_exit();
}

module_init(kc2c_init);
module_exit(kc2c_exit);

MODULE_DESCRIPTION("Cache-line contention profiler");
MODULE_LICENSE("GPL");
