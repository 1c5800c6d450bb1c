# SPDX-License-Identifier: GPL-2.0
#
# A small program, linked as a kernel is, in each form of debug information that kc2c reads.

PRETEND := $(addprefix $(B)/selftests/types/vmlinux-,gcc gcc-dwarf4 clang btf-only dwarf-only)
PRETEND_FLAGS := -O2 -g -ffreestanding -nostdlib -static -fno-pic -fno-stack-protector \
	-fcf-protection=none -mcmodel=kernel -mno-sse -Wall -Wl,--build-id -Wl,-e,_text \
	-Wl,-Ttext-segment=0xffffffff81000000
PAHOLE ?= pahole
OBJCOPY ?= objcopy

$(B)/selftests/types/vmlinux-dwarf-only: selftests/types/pretend.c
	$(call say,CC)
	$(Q)gcc $(PRETEND_FLAGS) -o $@ $<

# With ftrace, as in most kernels, gcc assumes that a call keeps no scratch register.
$(B)/selftests/types/vmlinux-gcc: PRETEND_CC := gcc -fno-ipa-ra -gdwarf-5
$(B)/selftests/types/vmlinux-gcc-dwarf4: PRETEND_CC := gcc -fno-ipa-ra -gdwarf-4
$(B)/selftests/types/vmlinux-clang: PRETEND_CC := clang -gdwarf-5
$(filter-out %-only,$(PRETEND)): selftests/types/pretend.c
	$(call say,CC)
	$(Q)$(PRETEND_CC) $(PRETEND_FLAGS) -o $@ $<
	$(Q)$(PAHOLE) --btf_encode_detached=$@.btf --skip_encoding_btf_vars $@
	$(Q)$(OBJCOPY) --add-section .BTF=$@.btf $@

$(B)/selftests/types/vmlinux-btf-only: $(B)/selftests/types/vmlinux-gcc
	$(call say,STRIP)
	$(Q)$(OBJCOPY) --strip-debug $< $@

$(B)/selftests/unit/types_test $(B)/selftests/unit/layout_test: | $(PRETEND)
