# SPDX-License-Identifier: GPL-2.0
#
# The long measurements of the software source. Each wants an otherwise idle machine.

.PHONY: soft-trials soft-slowdown soft-accuracy

soft-trials soft-slowdown: soft-%: $(B)/kc2c $(B)/selftests/workloads/sharing
	$(Q)KC2C_BUILD=$(B) selftests/soft/$*.sh

soft-accuracy:
	$(Q)selftests/vm/run --kernel 6.1 --pmu none --timeout 600 -- selftests/soft/accuracy.sh
