# SPDX-License-Identifier: GPL-2.0
#
# The linters. Each file is checked by a rule of its own, so that they run in parallel.

FILES ?= $(call files,include kmod user selftests,%.c %.h) \
	 $(shell grep -rlE '^(.!/bin/(ba)?sh|. shellcheck shell=)' .ci selftests user)

LINT_C = $(filter %.c %.h,$(FILES))
LINT_SHELL = $(filter-out %.c %.h %.md %.mk %Kbuild %Makefile,$(FILES))
# Code that only Kbuild can compile is left to sparse.
LINT_TIDY = $(filter-out kmod/% $(TEST_MODULE_DIRS:=/%),$(filter %.c,$(FILES)))

# What checkpatch is not to report. kmod/ gets all of its advice, but for the compat header.
checkpatch/kmod/compat.h checkpatch/selftests/vm/%: IGNORE += LINUX_VERSION_CODE CONSTANT_COMPARISON
# It misreads __free, VEC() and the types of libraries; clang-format checks the spaces instead.
checkpatch/user/% checkpatch/selftests/%: IGNORE += LINE_SPACING SPACING
# Paragraphs of help and advice are too long for a line.
checkpatch/user/% checkpatch/selftests/%: IGNORE += SPLIT_STRING
# User space lacks the kernel's macros for attributes.
checkpatch/user/% checkpatch/selftests/% checkpatch/include/kc2c/port.h: \
	IGNORE += PREFER_DEFINED_ATTRIBUTE_MACRO
# Tests define the variables and the types that they profile, skip by returning, and name a
# helper after the command that it runs.
checkpatch/selftests/%: IGNORE += VOLATILE AVOID_EXTERNS USE_SPINLOCK_T MACRO_WITH_FLOW_CONTROL \
	EMBEDDED_FUNCTION_NAME

.PHONY: lint format shellcheck clang-format
lint:
	+$(Q)$(MAKE) -k $(if $(LINT_C),clang-format) $(if $(LINT_SHELL),shellcheck) \
		$(LINT_C:%=checkpatch/%) $(LINT_TIDY:%=clang-tidy/%)

format:
	$(Q)clang-format -i $(LINT_C)

clang-format:
	$(Q)clang-format --dry-run --Werror $(LINT_C)

shellcheck:
	$(Q)shellcheck -x $(LINT_SHELL)

checkpatch/%: FORCE | $(KSRC)
	$(Q)$(KSRC)/scripts/checkpatch.pl --no-tree --terse --no-summary --show-types \
		$(addprefix --ignore=,$(IGNORE)) -f $*

clang-tidy/%: FORCE | $(KSRC)
	$(Q)out=$$(clang-tidy --quiet $* -- -std=gnu11 $(KC2C_CPPFLAGS) $(TEST_CPPFLAGS) 2>&1) || \
		{ echo "$$out"; exit 1; }

# Debian 12's sparse is too old for newer headers. It reports without failing, and Kbuild drops a
# checker that it does not trust, so the log must show that it ran and nothing else.
.PHONY: sparse
sparse:
	+$(Q)kernel=$$($(FETCH) kernel 6.1 x86_64) && mkdir -p $(B) && \
	MAKEFLAGS= $(MAKE) KDIR=$$kernel/build MODDIR=$(B)/modules/sparse C=2 W=1 \
		$(B)/modules/sparse/kc2c.ko >$(B)/sparse.log 2>&1 || { cat $(B)/sparse.log; exit 1; }
	$(Q)grep -q ' CHECK .*/kmod/' $(B)/sparse.log || { echo "sparse did not run"; exit 1; }
	$(Q)! grep -E '(warning|error):' $(B)/sparse.log
