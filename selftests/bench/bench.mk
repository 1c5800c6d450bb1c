# SPDX-License-Identifier: GPL-2.0

$(B)/selftests/bench/tables: $(B)/selftests/bench/tables.o $(LIB)
	$(call say,LD)
	$(Q)$(CC) $(KC2C_LDFLAGS) -o $@ $^

# The tests build it too, so that it keeps up with the tables.
tests: $(B)/selftests/bench/tables

.PHONY: bench
bench:
	$(Q)$(INSTALL_PACKAGES) build guest bench
	+$(Q)$(MAKE) -s $(JOBS) $(B)/kc2c $(B)/selftests/bench/tables
	$(Q)selftests/bench/run $(STAGES)
