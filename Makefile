# SPDX-License-Identifier: GPL-2.0
#
# Builds the controller and the module. Sources are found by wildcard, and a
# directory adds rules of its own through a *.mk fragment. See "make help".

B	?= build
KDIR	?= /lib/modules/$(shell uname -r)/build
MODULE	:= kc2c.ko

PKG_CONFIG ?= pkg-config
PACKAGES := libnl-genl-3.0 libkmod libbpf libdw libelf ncursesw libzstd

# CPPFLAGS, CFLAGS and LDFLAGS stay the builder's own.
CFLAGS	?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	    -Wno-sign-compare -Wstrict-prototypes -Wmissing-prototypes -Wundef -Wvla \
	    $(if $(WERROR),-Werror)

# Asked on first use, so that "make test" can install the libraries beforehand.
pkg_cflags = $(eval pkg_cflags := $(patsubst -I%,-isystem %,$(filter -I%, \
	$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))))$(pkg_cflags)
pkg_libs = $(eval pkg_libs := $(shell $(PKG_CONFIG) --libs $(PACKAGES)))$(pkg_libs)

KC2C_CPPFLAGS = -D_GNU_SOURCE -Iinclude -Iuser $(pkg_cflags) $(CPPFLAGS)
KC2C_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(CFLAGS)
KC2C_LDFLAGS = -pthread -Wl,--as-needed $(LDFLAGS)
KC2C_LIBS = $(pkg_libs) $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),-lZydis) -liberty -lm

# $(call files,DIRECTORIES,PATTERNS): the matching files, at any depth.
files = $(sort $(foreach f,$(wildcard $(addsuffix /*,$1)),$(filter $2,$f) $(call files,$f,$2)))
objects = $(patsubst %.c,$(B)/%.o,$1)

# $(call say,VERB) prints one line for a step. V=1 prints the commands instead.
Q := $(if $(V),,@)
say = @mkdir -p $(@D)$(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),, \
	&& printf '  %-7s %s\n' $1 $@)

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all module no-module clean help FORCE

# A KDIR that the builder named has to work.
HAVE_HEADERS := $(wildcard $(KDIR)/Makefile)$(filter-out file,$(origin KDIR))

all: $(B)/kc2c $(if $(HAVE_HEADERS),module,no-module)

no-module: | $(B)/kc2c
	@echo "kc2c.ko was not built: there are no kernel headers in $(KDIR)."
	@echo "Install those of the running kernel, or name a built tree with KDIR=."

# The controller

LIB := $(B)/libkc2c.a
LIB_SOURCES := $(filter-out user/main.c,$(call files,user include/kc2c,%.c))

$(B)/%.o: %.c
	$(call say,CC)
	$(Q)$(CC) $(KC2C_CPPFLAGS) $(KC2C_CFLAGS) -MMD -MP -c -o $@ $<

# Changes when a source comes or goes, so that no stale object stays in the archive.
$(B)/sources: FORCE
	@mkdir -p $(@D) && echo $(LIB_SOURCES) | cmp -s - $@ || echo $(LIB_SOURCES) >$@

$(LIB): $(call objects,$(LIB_SOURCES)) $(B)/sources
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(B)/kc2c: $(B)/user/main.o $(LIB)
	$(call say,LD)
	$(Q)$(CC) $(KC2C_LDFLAGS) -o $@ $^ $(KC2C_LIBS)

# The module
#
# Kbuild writes its output beside the sources. So each kernel gets a tree of
# links to them, and several kernels coexist with a clean checkout.

ifndef MODDIR
MODDIR := $(B)/modules/$(firstword $(shell echo '$(realpath $(KDIR))' | cksum))
endif
RELEASE = $(shell cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h)
# A module needs its kernel's toolchain.
LLVM ?= $(if $(shell grep -s ^CONFIG_LD_IS_LLD=y $(KDIR)/.config),1)
MODULE_SOURCES := Kbuild $(call files,kmod include,%.c %.h)

# $(call kbuild,DIRECTORY): link the target's sources, then build the modules of DIRECTORY.
define kbuild
$(Q)test -f $(KDIR)/Makefile || { echo "There are no kernel headers in $(KDIR)." >&2; exit 1; }
$(Q)mkdir -p $(addprefix $(MODDIR)/,$(sort $(dir $(filter-out /% FORCE,$^))))
$(Q)for f in $(filter-out /% FORCE,$^); do \
	[ $$f -ef $(MODDIR)/$$f ] || ln -sfr $$f $(MODDIR)/$$f || exit; done
+$(Q)$(MAKE) -C $(KDIR) M=$(abspath $(MODDIR)/$1) LLVM=$(LLVM) \
	$(if $(WERROR),KCFLAGS=-Werror) modules
endef

# The rig's kernels never change, which spares it a slow call of Kbuild on each boot.
KERNEL_CHANGED ?= FORCE

$(MODDIR)/kc2c.ko: $(MODULE_SOURCES) $(KERNEL_CHANGED)
	$(call kbuild,.)
	$(Q)touch $@

# An unchanged module keeps the signature that was appended to it.
module: $(MODDIR)/kc2c.ko
	$(Q)cmp -s -n $$(wc -c <$<) $< $(MODULE) || cp $< $(MODULE)

clean:
	rm -rf $(B) $(MODULE)

help:
	@echo 'make              build/kc2c, and kc2c.ko for the kernel in KDIR= (LLVM=1 for clang)'
	@echo 'make install      both, and the manual; takes PREFIX= and DESTDIR='
	@echo 'make install-dkms the source of the module, for DKMS'
	@echo 'make sign         sign kc2c.ko with KEY= and CERT='
	@echo 'make demo         record a stock kernel in a guest, with a simulated PMU'
	@echo 'make test         run the tests; TESTS="a b" selects some'
	@echo 'make test-long    stress, fuzz and test-packages, which are targets too'
	@echo 'make bench        measure kc2c beside perf c2c'
	@echo 'make lint         run the linters; FILES="a.c b.h" selects files'
	@echo 'make format       reformat the sources, or FILES='

include $(wildcard selftests/*.mk)
include $(call files,.ci docs user $(patsubst %/,%,$(wildcard selftests/*/)),%.mk)
-include $(call files,$(addprefix $(B)/,user include selftests),%.d)
