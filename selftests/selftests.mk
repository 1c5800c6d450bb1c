# SPDX-License-Identifier: GPL-2.0
#
# Builds the tests, the workloads and the test-only modules.

FETCH := selftests/vm/fetch

# The kselftest harness and checkpatch come in no binary package. KSRC names a
# kernel source tree to take them from; by default they are unpacked from Debian's.
KSRC ?= $(B)/ksrc

$(B)/ksrc:
	$(Q)mkdir -p $(@D) && tree=$$($(FETCH) tools) && ln -sfn "$$tree" $@

TEST_CPPFLAGS = -Iselftests -isystem $(KSRC)/tools/testing/selftests
TEST_SOURCES := $(wildcard selftests/unit/*_test.c selftests/guest/*_test.c)
TEST_PROGRAMS := $(patsubst %.c,$(B)/%,$(TEST_SOURCES))
TEST_LIB := $(B)/selftests/libtest.a
TEST_LIB_OBJECTS := $(call objects,$(wildcard selftests/lib/*.c))
WORKLOADS := $(patsubst %.c,$(B)/%,$(wildcard selftests/workloads/*.c))

$(B)/selftests/%.o: KC2C_CPPFLAGS += $(TEST_CPPFLAGS)
$(TEST_LIB_OBJECTS) $(TEST_PROGRAMS:=.o): | $(KSRC)

# Each of the harness's assertions expands to a great deal of code, which is slow to optimise.
$(TEST_PROGRAMS:=.o): KC2C_CFLAGS += -O0 -Wno-missing-prototypes

$(TEST_LIB): $(TEST_LIB_OBJECTS)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

# The ABI tests are a second client: they share no code with the controller.
$(foreach t,$(TEST_PROGRAMS),$(if $(filter abi%,$(notdir $t)),,$t)): $(LIB)

$(TEST_PROGRAMS): %: %.o $(TEST_LIB)
	$(call say,LD)
	$(Q)$(CC) $(KC2C_LDFLAGS) -o $@ $(filter %.o,$^) $(TEST_LIB) $(filter $(LIB),$^) \
		$(KC2C_LIBS) -ljson-c -lmnl

$(WORKLOADS): %: %.o
	$(call say,LD)
	$(Q)$(CC) $(KC2C_LDFLAGS) -o $@ $^ -lm

# Each directory with a Kbuild file holds test-only modules.
TEST_MODULE_DIRS := $(patsubst %/Kbuild,%,$(call files,selftests,%/Kbuild))
TEST_MODULES := $(patsubst %,$(MODDIR)/%/built,$(filter-out $(SKIP_MODULES),$(TEST_MODULE_DIRS)))

$(foreach d,$(TEST_MODULE_DIRS),$(eval $(MODDIR)/$d/built: $(call files,$d,%.c %.h %.S %/Kbuild)))

$(TEST_MODULES): $(MODDIR)/%/built: $(KERNEL_CHANGED)
	$(Q)mkdir -p $(MODDIR) && cp -rsf $(CURDIR)/include $(MODDIR)
	$(call kbuild,$*)
	$(Q)touch $@

.PHONY: tests workloads
tests: $(TEST_PROGRAMS)
workloads: $(WORKLOADS)

# What selftests/vm/run brings up to date before each boot.
.PHONY: guest
guest: $(B)/kc2c workloads $(MODDIR)/kc2c.ko $(TEST_MODULES)

INSTALL_PACKAGES := selftests/install-packages
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: test demo
test:
	$(Q)$(INSTALL_PACKAGES) build guest test cross
	+$(Q)$(MAKE) -s $(JOBS) $(B)/kc2c tests workloads
	$(Q)selftests/run-tests $(TESTS)

demo:
	$(Q)$(INSTALL_PACKAGES) build guest
	$(Q)selftests/vm/run --kernel 6.1 -- selftests/demo

.PHONY: test-packages
test-packages:
	$(Q)$(INSTALL_PACKAGES) build guest test package
	$(Q)selftests/test-packages
