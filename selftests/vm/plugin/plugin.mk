# SPDX-License-Identifier: GPL-2.0
#
# QEMU loads the plugin, so it takes neither the builder's flags nor sanitizers.

$(B)/coherence.so: $(wildcard selftests/vm/plugin/*.[ch]) selftests/vm/pmu/registers.h
	$(call say,CC)
	$(Q)$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -O2 -g -flto -fPIC -fno-plt \
		-fvisibility=hidden -shared -o $@ $(filter %.c,$^) -ldl -lm
