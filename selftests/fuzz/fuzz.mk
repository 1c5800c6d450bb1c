# SPDX-License-Identifier: GPL-2.0
#
# "make fuzz" runs each libFuzzer target under ASan and UBSan; "make fuzz-spe" runs one.
# The inputs that a run has found, and any that failed, stay in build/fuzz/.

FUZZ_SECONDS ?= 600
FUZZ_TARGETS := $(filter-out write_seeds,$(basename $(notdir $(wildcard selftests/fuzz/*.c))))
FUZZ_BUILD := $(B)/fuzz
FUZZ_SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

$(B)/selftests/fuzz/%: $(B)/selftests/fuzz/%.o $(TEST_LIB) $(LIB)
	$(call say,LD)
	$(Q)$(CC) $(KC2C_LDFLAGS) -o $@ $^ $(KC2C_LIBS) -ljson-c

$(B)/selftests/fuzz/perfdata: KC2C_LDFLAGS += -Wl,--wrap=local_create

.SECONDARY: $(call objects,$(wildcard selftests/fuzz/*.c))
.PHONY: fuzz fuzzers $(FUZZ_TARGETS:%=fuzz-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzers: | $(KSRC)
	$(Q)$(INSTALL_PACKAGES) build fuzz
	+$(Q)$(MAKE) B=$(FUZZ_BUILD) KSRC=$(KSRC) CC=clang \
		CFLAGS='-O1 -g $(FUZZ_SANITIZERS) -fsanitize=fuzzer-no-link' \
		LDFLAGS='$(FUZZ_SANITIZERS) -fsanitize=fuzzer' \
		$(FUZZ_TARGETS:%=$(FUZZ_BUILD)/selftests/fuzz/%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzers $(B)/selftests/fuzz/write_seeds
	$(Q)mkdir -p $(FUZZ_BUILD)/inputs/$*
	$(Q)$(B)/selftests/fuzz/write_seeds $* $(FUZZ_BUILD)/inputs/$*
	$(Q)$(FUZZ_BUILD)/selftests/fuzz/$* -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
		-max_len=16384 -print_funcs=0 -print_final_stats=1 \
		-artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/inputs/$*
