#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# No guest emulates POWER's PMU, so the module is only compiled and linked for it.

# shellcheck source=selftests/tap.sh
. selftests/tap.sh

module_builds_for_ppc64le() {
	local kernel modules

	kernel=$(selftests/vm/fetch headers 6.12 powerpc64le)
	modules=build/modules/$(<"$kernel/release")
	make -s -j"$(nproc)" KDIR="$kernel/build" MODDIR="$modules" WERROR=1 "$modules/kc2c.ko"
	[[ $(readelf -h "$modules/kc2c.ko") == *'little endian'*PowerPC64* ]]
}

run_cases module_builds_for_ppc64le
