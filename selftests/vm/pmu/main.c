// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "simpmu.h"

static char *model = "intel";
module_param(model, charp, 0444);
MODULE_PARM_DESC(model, "intel, spr, hybrid, amd, or none for exact counts alone");

static int __init register_model(void)
{
	if (!strcmp(model, "intel"))
		return sim_skylake_register();
	if (!strcmp(model, "spr"))
		return sim_sapphire_rapids_register();
	if (!strcmp(model, "hybrid"))
		return sim_alder_lake_register();
	if (!strcmp(model, "amd"))
		return sim_zen4_register();
	return strcmp(model, "none") ? -EINVAL : 0;
}

static int __init simpmu_init(void)
{
	int err;

	err = sim_device_init();
	if (err)
		return err;
	err = sim_events_init();
	if (err)
		goto exit_device;
	err = register_model();
	if (err)
		goto exit_events;
	err = sim_probes_init();
	if (err)
		goto exit_events;
	err = sim_proc_init();
	if (err)
		goto exit_probes;
	return 0;

exit_probes:
	sim_probes_exit();
exit_events:
	sim_events_exit();
exit_device:
	sim_device_exit();
	return err;
}
module_init(simpmu_init);

static void __exit simpmu_exit(void)
{
	sim_proc_exit();
	sim_probes_exit();
	sim_events_exit();
	sim_device_exit();
}
module_exit(simpmu_exit);

MODULE_DESCRIPTION("Simulated memory-sampling PMU for kc2c's test guests");
MODULE_LICENSE("GPL");
