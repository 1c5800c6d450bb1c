# SPDX-License-Identifier: GPL-2.0

.PHONY: test-diff-noise
test-diff-noise:
	$(Q)$(INSTALL_PACKAGES) build guest
	$(Q)selftests/vm/run --kernel 6.1 --timeout 900 -- selftests/diff-trials
