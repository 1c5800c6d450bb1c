/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_RECORD_MODULE_H
#define KC2C_RECORD_MODULE_H

#include "util/base.h"

bool module_is_loaded(void);

/*
 * Loads kc2c.ko unless it is loaded: from $KC2C_MODULE if that is set, else
 * from beside or above the executable, else from where modprobe would. It stays
 * loaded, and costs nothing while idle.
 */
int module_load(void);

#endif
