# SPDX-License-Identifier: GPL-2.0
#
# Programs for the tests of naming. Their flags are the point, so CFLAGS has no part in them.

SUBJECTS := $(addprefix $(B)/selftests/symbols/, \
	subject subject-fixed subject-split subject-stripped librelay-fp.so librelay-nofp.so \
	vmlinux relay.ko)
SUBJECT_CC = $(CC) -D_GNU_SOURCE -Iinclude -O2 -g -pthread $(WARNINGS)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

$(B)/selftests/symbols/subject: SUBJECT_FLAGS := -fPIE -pie -Wl,--build-id
$(B)/selftests/symbols/subject-fixed: SUBJECT_FLAGS := -fno-PIE -no-pie -Wl,--build-id=none
$(B)/selftests/symbols/subject $(B)/selftests/symbols/subject-fixed: selftests/symbols/subject.c
	$(call say,CC)
	$(Q)$(SUBJECT_CC) -fno-omit-frame-pointer $(SUBJECT_FLAGS) -o $@ $< -ldl

$(B)/selftests/symbols/subject-split: $(B)/selftests/symbols/subject
	$(call say,STRIP)
	$(Q)$(OBJCOPY) --only-keep-debug --compress-debug-sections $< $@.debug
	$(Q)$(OBJCOPY) --strip-all --add-gnu-debuglink=$@.debug $< $@

$(B)/selftests/symbols/subject-stripped: $(B)/selftests/symbols/subject
	$(call say,STRIP)
	$(Q)$(OBJCOPY) --strip-all $< $@

$(B)/selftests/symbols/librelay-fp.so: SUBJECT_FLAGS := -fno-omit-frame-pointer
$(B)/selftests/symbols/librelay-nofp.so: SUBJECT_FLAGS := -fomit-frame-pointer
$(B)/selftests/symbols/librelay-%.so: selftests/symbols/relay.c
	$(call say,CC)
	$(Q)$(SUBJECT_CC) $(SUBJECT_FLAGS) -fPIC -shared -Wl,--build-id -o $@ $<

# The library again, linked as a kernel and as a module would be.
$(B)/selftests/symbols/vmlinux: SUBJECT_FLAGS := -static -Wl,-e,relay_spin \
	-Wl,-Ttext-segment=0xffffffff81000000 -Wl,--defsym,_text=relay_call
$(B)/selftests/symbols/relay.ko: SUBJECT_FLAGS := -r
$(B)/selftests/symbols/vmlinux $(B)/selftests/symbols/relay.ko: selftests/symbols/relay.c
	$(call say,CC)
	$(Q)$(SUBJECT_CC) $(SUBJECT_FLAGS) -fPIE -nostdlib -Wl,--build-id -o $@ $<

workloads: $(SUBJECTS)
$(B)/selftests/unit/user_symbols_test $(B)/selftests/unit/kernel_symbols_test: | $(SUBJECTS)
