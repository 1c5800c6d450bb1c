# SPDX-License-Identifier: GPL-2.0
#
# "make test" runs the short form of the stress test, and "make stress" the full one.

STRESS := $(B)/selftests/stress/stress
STRESS_OBJECTS := $(call objects,$(wildcard selftests/stress/*.c))
STRESS_GUEST := selftests/vm/run --cpus 3 --timeout 3600

$(STRESS_OBJECTS): | $(KSRC)

$(STRESS): $(STRESS_OBJECTS) $(TEST_LIB) $(LIB)
	$(call say,LD)
	$(Q)$(CC) $(KC2C_LDFLAGS) -o $@ $^ $(KC2C_LIBS) -ljson-c -lmnl

tests: $(STRESS)

# Lockdown cannot be undone, and would keep kmemleak from reporting: it gets a guest of its own.
.PHONY: stress
stress:
	$(Q)$(INSTALL_PACKAGES) build guest test
	+$(Q)$(MAKE) -s $(JOBS) $(STRESS)
	$(STRESS_GUEST) --debug -- $(STRESS) --full
	$(STRESS_GUEST) --kcsan -- $(STRESS) --races
	$(STRESS_GUEST) -- $(STRESS) lockdown

# Everything that is too long for CI, one part at a time: each needs the whole machine.
.PHONY: test-long
test-long:
	+$(Q)for part in stress fuzz test-packages; do $(MAKE) $$part || exit; done
